// Writes what the shaders need to draw content over a frame: the picture, the poses and the lens.
#pragma once

#include "display/content_frame.hpp"
#include "display/display_views.hpp"
#include "exec/team.hpp"
#include "interop/pixel_sink.hpp"
#include "orrery/display.hpp"
#include "warp/projection.hpp"

namespace orrery {

struct WriteCameraImage {
  static constexpr int kThreads = 256;

  ColourImage frame;
  PixelSink sink;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team) const {
    for_each_pixel(team, frame.width, frame.height, [&](int x, int y) { sink.store(x, y, frame(x, y)); });
  }
};

ORRERY_HD layout::mat4 to_columns(const Rigid& transform) {
  const auto column = [](Vec3 v, float w) { return layout::vec4{v.x, v.y, v.z, w}; };
  const Mat3& r = transform.rotation;
  return {column(r.column(0), 0), column(r.column(1), 0), column(r.column(2), 0), column(transform.translation, 1)};
}

/// The stereographic point of the ray that a pixel shows. Past a fisheye's reach the angle goes on growing evenly, so
/// that the grid's cells across that rim stay true.
ORRERY_HD Vec2 stereographic_point(const Camera& camera, Vec2 pixel) {
  if (!camera.lens.is_fisheye) {
    const Vec2 point = camera.from_pixel(pixel);
    return (1 / (1 + norm(to_ray(point)))) * point;
  }
  const FisheyeLens lens = camera.lens.fisheye();
  const Vec2 distorted = camera.pinhole().from_pixel(pixel);
  const float radius = greater(norm(distorted), 1e-10F);
  const float reached = lens.angle_at(radius, camera.lens.reach2());
  const float beyond = (radius - lens.radius_at(reached)) / lens.slope_beyond(reached);
  return (std::tan(0.5F * lesser(reached + beyond, 0.75F * kPi)) / radius) * distorted;
}

/// What a fisheye's layer must span to hold a stereographic point. The pyramid's tip stays in the middle.
ORRERY_HD Extent pyramid_extent(Vec2 point) {
  constexpr float kBetweenNodes = 1.02F;
  const Vec2 side = 2 * Vec2{std::abs(point.x), std::abs(point.y)};
  const Vec2 far =
      (kBetweenNodes / (greater(1 - squared_norm(point), 0.0F) + layout::kLean * (side.x + side.y))) * side;
  return {-1.0F * far, far};
}

/// One team.
struct WritePlacement {
  static constexpr int kThreads = 512;

  // Read.
  const ContentFrame* placed;
  const LayerShape* layer;
  // Written.
  layout::SharedFrame* shared;
  ContentPose* contents;  ///< For the host.

  template <class Team>
  ORRERY_TEAM void operator()(Team& team) const {
    const Camera camera = placed->lens().camera;
    const bool pyramid = *layer == LayerShape::kPyramid;
    // A rolling shutter shears the picture as the most central content moves. The others are then put on their pixels.
    const int central = placed->most_central();
    const bool rolls = central >= 0 && *layer != LayerShape::kFlat && squared_norm(placed->lens().readout) > 0;
    const Vec2 velocity = rolls ? placed->contents[central].velocity : Vec2{};
    const auto instant = [&](Vec2 pixel) { return pixel - placed->lens().delay_of(pixel) * velocity; };
    const Vec2 cell{static_cast<float>(camera.width) / (layout::kLensColumns - 1),
                    static_cast<float>(camera.height) / (layout::kLensRows - 1)};
    const Extent bounds = team.reduce(
        layout::kLensNodes, Extent::nothing(),
        [&](int i, Extent& all) {
          const Vec2 node = to_vec2(i % layout::kLensColumns, i / layout::kLensColumns);
          const Vec2 pixel = instant({node.x * cell.x - 0.5F, node.y * cell.y - 0.5F});
          const Vec2 point = pyramid ? stereographic_point(camera, pixel) : camera.from_pixel(pixel);
          shared->lens_grid[i] = {point.x, point.y};
          if (pyramid) {
            // The pyramid reaches furthest along its edges, which run between the nodes.
            all = all | pyramid_extent(point);
            if (std::abs(pixel.y - camera.cy) < cell.y) all = all | pyramid_extent({point.x, 0});
            if (std::abs(pixel.x - camera.cx) < cell.x) all = all | pyramid_extent({0, point.y});
          } else {
            all = all | Extent{point, point};
          }
        },
        Extent::Unite{});
    team.once([&] { shared->view_bounds = {bounds.low.x, bounds.low.y, bounds.high.x, bounds.high.y}; });
    team.for_each(*layer != LayerShape::kFlat ? layout::kLensNodes : 0, [&](int i) {
      const Vec2 span = bounds.high - bounds.low;
      const Vec2 node = to_vec2(i % layout::kLensColumns, i / layout::kLensColumns);
      const Vec2 point =
          bounds.low + Vec2{node.x * span.x / (layout::kLensColumns - 1), node.y * span.y / (layout::kLensRows - 1)};
      const Vec3 ray{point.x, point.y, pyramid ? 1 - layout::kLean * (std::abs(point.x) + std::abs(point.y)) : 1};
      const Vec2 pixel = rolled_pixel(placed->lens(), project_anyway(camera, ray), velocity);
      shared->frame_grid[i] = {pixel.x + 0.5F, pixel.y + 0.5F};
    });
    team.for_each(kMaxContents, [&](int i) {
      const ContentPose pose = contents[i] = placed->contents[i];
      Rigid drawn = pose.camera_from_target;
      if (rolls && pose.shown && camera.shows(placed->origin_pixel(i))) {
        const Vec2 pixel = instant(rolled_pixel(placed->lens(), placed->origin_pixel(i), pose.velocity));
        drawn.translation = norm(drawn.translation) * normalized(to_ray(camera.from_pixel(pixel)));
      }
      shared->camera_from_target[i] = pose.shown ? to_columns(drawn) : layout::mat4{};
    });
  }
};

}  // namespace orrery
