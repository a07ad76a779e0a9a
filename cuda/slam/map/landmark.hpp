// Where a landmark is and what it looks like, for the map and for the kernels that track it.
#pragma once

#include "camera/camera.hpp"
#include "features/feature.hpp"
#include "math/image.hpp"
#include "math/sim3.hpp"
#include "optim/least_squares.hpp"
#include "orrery/saved_map.hpp"
#include "reconstruction/track_point.hpp"

namespace orrery {

/// The scale of the Cauchy loss, in units of the noise.
constexpr float kLossScale = 2.5F;

/// Zero is none. The points of a saved map come first, and each is its own track.
using LandmarkId = std::uint32_t;

/// The inverse depth form of Civera, Davison and Montiel (2008): a point on a ray, at one over `inverse_depth` from its
/// origin. So it can be at infinity, and has a use before any parallax tells its depth: until then the inverse depth is
/// a guess.
struct InverseDepthPoint {
  static constexpr float kKnownParallax = 0.01F;  // Radians.

  Vec3 origin, direction;  ///< The direction has unit length.
  Vec3 across, down;       ///< What one pixel of its patch adds to the direction.
  float inverse_depth;
  float baseline;  ///< The widest, across the ray, over which the inverse depth was measured.
  bool known;      ///< The inverse depth is no guess.

  /// From a camera's centre to the point, times the inverse depth.
  ORRERY_HD Vec3 seen_from(Vec3 centre) const { return direction + inverse_depth * (origin - centre); }
  ORRERY_HD Vec3 in_camera(const Rigid& map_from_camera) const {
    return seen_from(map_from_camera.translation) * map_from_camera.rotation;
  }
  ORRERY_HD float inverse_depth_to(Vec3 centre) const { return inverse_depth / norm(seen_from(centre)); }
  ORRERY_HD float baseline_to(Vec3 centre) const { return norm(cross(direction, centre - origin)); }
  ORRERY_HD bool has_parallax() const { return baseline * inverse_depth > kKnownParallax; }
  /// Only if it is known.
  ORRERY_HD Vec3 position() const { return origin + (1 / inverse_depth) * direction; }

  /// The inverse depth that best suits a second view along the unit `ray`. The present one counts like a view from
  /// `held` aside.
  ORRERY_HD float inverse_depth_along(Vec3 centre, Vec3 ray, float held) const {
    const Vec3 lever = cross(ray, centre - origin);
    return (dot(lever, cross(ray, direction)) + square(held) * inverse_depth) / (squared_norm(lever) + square(held));
  }

  /// Puts it on the ray of that pixel, with a patch of this shape.
  ORRERY_HD void set_patch(const Camera& camera, const Mat3& map_from_camera, Vec2 pixel, const Mat2& shape) {
    const auto ray = [&](Vec2 offset) { return map_from_camera * to_ray(camera.from_pixel(pixel + offset)); };
    const Vec3 middle = ray({});
    const float shrink = 1 / norm(middle);
    direction = shrink * middle;
    across = shrink * (ray(shape * Vec2{1, 0}) - middle);
    down = shrink * (ray(shape * Vec2{0, 1}) - middle);
  }

  /// The same point, given from another origin.
  ORRERY_HD InverseDepthPoint from(Vec3 centre) const {
    const float shrink = 1 / norm(seen_from(centre));
    return {centre, shrink * seen_from(centre), shrink * across, shrink * down, shrink * inverse_depth, baseline,
            known};
  }

  friend ORRERY_HD InverseDepthPoint operator*(const Sim3& s, const InverseDepthPoint& p) {
    return {s * p.origin,
            s.rotation * p.direction,
            s.rotation * p.across,
            s.rotation * p.down,
            p.inverse_depth / s.scale,
            p.baseline * s.scale,
            p.known};
  }
};

inline InverseDepthPoint place_of(const SavedMap::Point& point) {
  return {point.origin, point.direction, point.across, point.down, point.inverse_depth, point.baseline, true};
}

/// A landmark as it first appeared. Every later frame is aligned with this patch, so a track does not drift.
struct LandmarkPatch {
  static constexpr int kSide = 16;
  static constexpr int kInner = kSide - 2;  // Has gradients.
  static constexpr int kPixels = kInner * kInner;
  /// A shift, four of the shape, the gain and the offset of brightness.
  static constexpr int kParameters = 8;

  Descriptor descriptor;
  std::array<std::uint8_t, std::size_t{kSide} * kSide + 4> grey;  ///< Loops over whole rows read just past the last.
  float mean;
  float size;  ///< Of its pixels, in those of the frame that it was cut from.
  Rgba colour;
  TrackId track;
  NormalEquations<kParameters> equations;  ///< Of `basis`, with no right side.

  /// Of an inner pixel, from the centre.
  ORRERY_HD static Vec2 offset(int x, int y) { return to_vec2(x, y) - Vec2{0.5F * (kInner - 1), 0.5F * (kInner - 1)}; }

  /// How each parameter changes an inner pixel.
  ORRERY_HD std::array<float, kParameters> basis(int i) const {
    const std::uint8_t* g = &grey[(i / kInner + 1) * kSide + i % kInner + 1];
    const Vec2 slope = 0.5F * to_vec2(g[1] - g[-1], g[kSide] - g[-kSide]);
    const Vec2 p = offset(i % kInner, i / kInner);
    return {
        slope.x, slope.y, slope.x * p.x, slope.x * p.y, slope.y * p.x, slope.y * p.y, static_cast<float>(g[0]) - mean,
        1};
  }
};

}  // namespace orrery
