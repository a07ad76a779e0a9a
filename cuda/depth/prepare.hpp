// Makes a frame ready for matching: its small image, its descriptors, and the geometry at the nodes.
#pragma once

#include "depth/depth_views.hpp"

namespace orrery {

/// A team for each row.
struct ShrinkFrame {
  static constexpr int kThreads = 256;

  DepthGrid grid;
  ColourImage frame;
  std::array<ColourImage, 2> shrunk;
  const int* parity;  ///< Which of those is written. Null for the first.

  template <class Team>
  ORRERY_TEAM void operator()(Team& team) const {
    const ColourImage to = shrunk[parity != nullptr ? *parity : 0];
    const int area = grid.factor * grid.factor;
    for_each_in(team, grid.whole(), [&](int x, int y) {
      Vector3<int> total{area / 2, area / 2, area / 2};
      for (int down = 0; down < grid.factor; ++down) {
        for (int across = 0; across < grid.factor; ++across) {
          const Rgba own = frame.clamped(grid.factor * x + across, grid.factor * y + down);
          total = total + Vector3<int>{channel(own, 0), channel(own, 1), channel(own, 2)};
        }
      }
      const Vector3<int> mean = cast<int>((1.0001F / static_cast<float>(area)) * cast<float>(total));
      to(x, y) = pack_rgba(mean.x, mean.y, mean.z);
    });
  }
};

/// A team for each row. Two pixels match if the four bytes of their descriptors are near: the gradient, whose length is
/// levelled so that faint texture counts and exposure does not, and a little of the colour.
struct DescribePixels {
  static constexpr int kThreads = 256;

  DepthGrid grid;
  std::array<ColourImage, 2> shrunk;
  const int* parity;
  Image<Rgba> descriptors;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team) const {
    constexpr float kLength = 24;
    constexpr float kFaint = 10;  // Levels over two pixels.
    const ColourImage from = shrunk[parity != nullptr ? *parity : 0];
    for_each_in(team, grid.whole(), [&](int x, int y) {
      const Rgba own = from(x, y);
      const int across = luma(from(x + 1, y)) - luma(from(x - 1, y));
      const int down = luma(from(x, lesser(y + 1, grid.height - 1))) - luma(from(x, greater(y - 1, 0)));
      const Vec2 slope = to_vec2(x > 0 && x < grid.width - 1 ? across : 0, down);
      const Vec2 levelled = (kLength / std::sqrt(squared_norm(slope) + square(kFaint))) * slope;
      descriptors(x, y) = pack_rgba(static_cast<int>(128.5F + levelled.x), static_cast<int>(128.5F + levelled.y),
                                    channel(own, 0) / 4, (channel(own, 1) + channel(own, 2)) / 8);
    });
  }
};

/// A team for each row. A view is stored at every half pixel, so that a sample of it is one load.
struct StoreView {
  static constexpr int kThreads = 256;

  DepthGrid grid;
  Image<Rgba> descriptors, stored;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team) const {
    for_each_in(team, grid.whole(), [&](int x, int y) {
      const auto pair = [&](int row) { return mix(descriptors(x, row), descriptors(x + 1, row), 128); };
      const int below = lesser(y + 1, grid.height - 1);
      stored(2 * x, 2 * y) = descriptors(x, y);
      stored(2 * x + 1, 2 * y) = pair(y);
      stored(2 * x, 2 * y + 1) = mix(descriptors(x, y), descriptors(x, below), 128);
      stored(2 * x + 1, 2 * y + 1) = mix(pair(y), pair(below), 128);
    });
  }
};

/// A team for each row of nodes.
struct TraceNodes {
  static constexpr int kThreads = 512;

  DepthViews views;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team) const {
    const DepthPlan& plan = *views.plan;
    const int row = team.index();
    const auto pixel = [&](int column) {
      return views.grid.to_frame(to_vec2(DepthGrid::kNodeStep * column, DepthGrid::kNodeStep * row));
    };
    team.for_each(views.rays.width, [&](int column) {
      views.rays(column, row) = plan.now.camera.ray(pixel(column));
      views.grounds(column, row) = ground_along(views.rays(column, row));
    });
    team.for_each(views.rays.width, DepthViews::kCurves, [&](int column, int curve) {
      if (curve < kSweptViews && curve >= plan.view_count()) return;
      const PosedCamera& other = curve < kSweptViews                ? plan.views[curve]
                                 : curve == DepthViews::kLastCurves ? plan.last.camera
                                                                    : plan.background.camera;
      const LineOfSight line = plan.now.camera.line_of_sight(pixel(column), views.rays(column, row));
      // Content is at about a third. A view that is ahead may have passed the nearest plane.
      constexpr float kStep = 0.35F;
      const auto at = [&](float share) { return views.grid.from_frame(other.pixel_of(line, share * plan.nearest)); };
      const Vec2 far = at(0);
      const Vec2 middle = at(kStep);
      const Vec2 bend = (0.5F / square(kStep)) * (at(2 * kStep) - 2 * middle + far);
      // Pixels become indices, so they must be numbers.
      const EpipolarCurve own{far, (1 / kStep) * (middle - far) - kStep * bend, bend};
      views.curves[curve](column, row) = norm(bend) < -kNoPixel ? own : EpipolarCurve{{kNoPixel, kNoPixel}, {}, {}};
    });
  }

  ORRERY_HD GroundNode ground_along(Vec3 ray) const {
    GroundNode found{0, 0, 1e9F};
    for (int i = 0; i < views.plan->ground_count; ++i) {
      const Ground& ground = views.plan->grounds[i];
      const Vec2 middle = 0.5F * (ground.low + ground.high);
      const Vec3 foot = ground.camera_from_target * Vec3{middle.x, middle.y, 0};
      const float aside = norm(norm(foot) * ray - foot) / ground.radius;
      if (!(aside < found.aside)) continue;
      const float inverse_distance = greater(ground.inverse_distance(ray), 1e-9F);
      const Vec3 hit = inverse(ground.camera_from_target) * ((1 / inverse_distance) * ray);
      const bool under = hit.x > ground.low.x && hit.x < ground.high.x && hit.y > ground.low.y && hit.y < ground.high.y;
      const bool before = !ground.on_target && inverse_distance * norm(foot) > 1;
      found = {inverse_distance / ground.unit, under || before ? 1.0F : 0.0F, aside};
    }
    return found;
  }
};

}  // namespace orrery
