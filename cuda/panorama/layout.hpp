// Where views lie in a panorama.
#pragma once

#include "math/rigid.hpp"
#include "orrery/panorama.hpp"
#include "warp/warp_maps.hpp"

namespace orrery {

/// A camera at the scene's origin, or else over the plane z = 1. The scene's rays lead from the origin, so a mosaic is
/// the panorama that would be seen from there.
struct PlacedCamera {
  Camera camera;
  Rigid pose;  ///< The scene from the camera.

  /// For rays. Over a plane these are homographies.
  Mat3 camera_from_scene() const {
    return transpose(pose.rotation) * (Mat3::identity() - outer(pose.translation, Vec3{0, 0, 1}));
  }
  Mat3 scene_from_camera() const {
    const Vec3 t = pose.translation;
    return (Mat3::identity() + (1 / (1 - t.z)) * outer(t, Vec3{0, 0, 1})) * pose.rotation;
  }

  /// At its middle: its pixels in a radian, or in a unit of the plane.
  float scale() const {
    if (squared_norm(pose.translation) == 0) return camera.fx;
    const float facing = greater(pose.rotation.z.z, 0.2F);
    return camera.fx * facing * std::sqrt(facing) / (1 - pose.translation.z);
  }
};

/// How the keyframes lie.
struct Overview {
  Mat3 panorama_from_scene = Mat3::identity();
  std::array<Extent, 3> extents{Extent::nothing(), Extent::nothing(), Extent::nothing()};  ///< By projection.
};

/// Whole pixels of a panorama in which a turn is `turn_width` wide. Column 0 is just right of straight ahead; row 0 is
/// at the top of a sphere, and just below the horizon of a cylinder or a plane.
struct PixelRange {
  int left, top, width, height;

  ORRERY_HD static float scale(int turn_width) { return static_cast<float>(turn_width) / (2 * kPi); }

  /// The pixels whose centres lie in `extent`, and `margin` more on each side.
  ORRERY_HD static PixelRange covering(Projection projection, const Extent& extent, int turn_width, int margin) {
    const Vec2 low = scale(turn_width) * extent.low;
    const Vec2 high = scale(turn_width) * extent.high;
    const int left = round_to_int(low.x) - margin;
    int top = round_to_int(low.y) - margin;
    int bottom = round_to_int(high.y) + margin;
    if (projection == Projection::kSphere) {
      top = greater(top, 0);
      bottom = lesser(bottom, turn_width / 2);
    }
    return {left, top, lesser(round_to_int(high.x) + margin - left, turn_width), bottom - top};
  }

  bool empty() const { return width <= 0 || height <= 0; }

  /// What both hold.
  friend PixelRange operator&(const PixelRange& a, const PixelRange& b) {
    const int x = greater(a.left, b.left);
    const int y = greater(a.top, b.top);
    return {x, y, lesser(a.left + a.width, b.left + b.width) - x, lesser(a.top + a.height, b.top + b.height) - y};
  }

  ORRERY_HD WarpGrid grid(Projection projection, int turn_width) const {
    return {{projection, scale(turn_width)}, to_vec2(left, top) + Vec2{0.5F, 0.5F}, width, height};
  }
};

/// The remainder that is never negative.
ORRERY_HD int wrap_column(int column, int turn_width) { return (column + 4 * turn_width) % turn_width; }

}  // namespace orrery
