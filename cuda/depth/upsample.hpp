// Enlarges the depth to the frame's size, with the frame's own edges.
#pragma once

#include "depth/edge_filters.hpp"
#include "interop/pixel_sink.hpp"
#include "layout.h"
#include "optim/least_squares.hpp"

namespace orrery {

/// A team for each row of the grid. The texels are as `layout::RealDepth` describes.
struct UpsampleDepth {
  static constexpr int kThreads = 1024;

  struct Scratch {
    std::array<bool, DepthGrid::kLongestSide> at_edge;
  };

  DepthViews views;
  DepthImage shown;
  ColourImage frame;
  PixelSink sink;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team, Scratch& s) const {
    const Region region = views.region();
    const int row = region.top + team.index();
    if (row >= region.bottom) return;
    for_each_in(team, region, [&](int x, int y) { s.at_edge[x] = is_at_edge(region, x, y); });
    const int factor = views.grid.factor;
    const int left = factor * region.left;
    const int top = factor * row;
    team.for_each(
        lesser(factor * region.right, frame.width) - left, lesser(factor, frame.height - top), [&](int i, int k) {
          const Vec2 place = views.grid.from_frame(to_vec2(left + i, top + k));
          const int column = static_cast<int>(place.x + 0.5F);
          sink.store(
              left + i, top + k,
              s.at_edge[column] ? at_edge(place, column, row, frame(left + i, top + k)) : within(place, column, row));
        });
  }

  ORRERY_HD bool is_at_edge(const Region& region, int x, int y) const {
    constexpr float kSmooth = 0.05F;
    const auto value = [&](int at_x, int at_y) {
      return DepthImage::opacity(shown.trust(at_x, at_y)) * shown.inverse_distance(at_x, at_y);
    };
    int rough = 0;
    ORRERY_UNROLL
    for (int i = 0; i < 9; ++i) {
      const int other_x = x + i % 3 - 1;
      const int other_y = y + i / 3 - 1;
      rough += std::abs(value(other_x, other_y) - value(x, y)) > kSmooth * value(x, y) ? 1 : 0;
      rough += region.holds(other_x, other_y) ? 0 : 1;
    }
    return rough > 0;
  }

  ORRERY_HD Rgba within(Vec2 place, int column, int row) const {
    const float opacity = DepthImage::opacity(shown.trust(column, row));
    return opacity > 0 ? pack(interpolate(shown.inverse_distance, place), shown.deviation(column, row), opacity) : 0;
  }

  /// A joint bilateral upsampling (Kopf et al., 2007) that chooses a surface, where a mean would invent one.
  ORRERY_HD Rgba at_edge(Vec2 place, int column, int row, Rgba colour) const {
    const Vec2 corner = place - to_vec2(column - 1, row - 1);
    const SurfaceVote vote =
        SurfaceVote::among<3>(shown, views.colour(), views.region(), column - 1, row - 1, 1, colour,
                              [&](int x, int y) { return robust_weight(squared_norm(to_vec2(x, y) - corner)); });
    // The edge is soft, unless what is behind it may hide content too.
    const bool far_hides = DepthImage::opacity(vote.far.mean_trust()) > 0 &&
                           vote.far.mean_inverse_distance() >
                               greater(1.1F * between_nodes(views.grounds, place).x, 0.25F * views.plan->nearest);
    const float coverage = vote.one_surface || far_hides ? 0 : ramp(vote.near_share(), 0.25F, 0.65F);
    const SurfaceVote::Side side = coverage > 0 ? vote.near : vote.winner();
    return pack(side.mean_inverse_distance(), side.mean_deviation(),
                (coverage > 0 ? coverage : 1) * DepthImage::opacity(side.mean_trust()));
  }

  ORRERY_HD Rgba pack(float inverse_distance, float deviation, float opacity) const {
    const float share = inverse_distance / views.plan->nearest;
    const int level =
        share > 1.5F ? layout::kInFront : static_cast<int>(lesser(share, 1.0F) * (layout::kInFront - 1) + 0.5F);
    const float doubt = deviation / (layout::kMostDoubt * views.plan->nearest);
    return pack_rgba(level & 255, level >> 8, static_cast<int>(255 * clamp(doubt, 0.0F, 1.0F) + 0.5F),
                     static_cast<int>(255 * opacity + 0.5F));
  }
};

}  // namespace orrery
