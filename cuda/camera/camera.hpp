// A camera with its lens. The centre of the first pixel is (0, 0).
#pragma once

#include <optional>

#include "camera/lens.hpp"

namespace orrery {

/// A camera without its lens.
struct Pinhole {
  float fx, fy, cx, cy, skew;

  ORRERY_HD Vec2 to_pixel(Vec2 point) const { return {fx * point.x + (skew * point.y + cx), fy * point.y + cy}; }
  ORRERY_HD Mat2 d_pixel_d_plane(Vec2 /*point*/) const { return {{fx, skew}, {0, fy}}; }
  ORRERY_HD static bool faces(Vec3 p) { return p.z > 0; }

  ORRERY_HD Vec2 from_pixel(Vec2 pixel) const {
    const float y = (pixel.y - cy) / fy;
    return {(pixel.x - cx - skew * y) / fx, y};
  }
};

/// A camera with a Lens, or one of its models.
template <class Model>
struct ThroughLens {
  float fx, fy, cx, cy, skew;
  Model lens;
  float max_radius2;

  ORRERY_HD Vec2 to_pixel(Vec2 point) const { return Pinhole{fx, fy, cx, cy, skew}.to_pixel(lens.distort(point)); }

  ORRERY_HD Mat2 d_pixel_d_plane(Vec2 point) const {
    const Mat2 d = lens.d_distorted_d_point(point);
    return {fx * d.x + skew * d.y, fy * d.y};
  }

  ORRERY_HD bool faces(Vec3 p) const { return p.x * p.x + p.y * p.y < max_radius2 * p.z * std::abs(p.z); }
};

struct Camera {
  int width = 0, height = 0;
  float fx = 1, fy = 1, cx = 0, cy = 0, skew = 0;
  Lens lens;

  /// An ideal camera with the given horizontal field of view.
  static Camera from_field_of_view(int width, int height, float radians) {
    const Vec2 size = to_vec2(width, height);
    const float focal = 0.5F * size.x / std::tan(0.5F * radians);
    return {width, height, focal, focal, 0.5F * (size.x - 1), 0.5F * (size.y - 1), 0, {}};
  }

  ORRERY_HD Pinhole pinhole() const { return {fx, fy, cx, cy, skew}; }

  template <class Model>
  ORRERY_HD ThroughLens<Model> through(const Model& model) const {
    return {fx, fy, cx, cy, skew, model, lens.max_radius2};
  }

  /// From a point of the plane z = 1 to its pixel.
  ORRERY_HD Vec2 to_pixel(Vec2 point) const { return through(lens).to_pixel(point); }
  ORRERY_HD Mat2 d_pixel_d_plane(Vec2 point) const { return through(lens).d_pixel_d_plane(point); }

  /// From a pixel to its point of the plane z = 1. One beyond the lens's fold gets a point just inside it.
  ORRERY_HD Vec2 from_pixel(Vec2 pixel) const { return lens.undistort(pinhole().from_pixel(pixel)); }

  ORRERY_HD bool shows(Vec2 pixel) const {
    const Vec2 end = to_vec2(width, height) - Vec2{0.5F, 0.5F};
    return pixel.x >= -0.5F && pixel.y >= -0.5F && pixel.x <= end.x && pixel.y <= end.y;
  }

  /// Whether a point in the camera's frame has a pixel, be it outside the image.
  ORRERY_HD bool faces(Vec3 p) const { return through(lens).faces(p); }
};

ORRERY_HD float diagonal(const Camera& camera) { return norm(to_vec2(camera.width, camera.height)); }

ORRERY_HD Vec2 middle_of(const Camera& camera) { return 0.5F * to_vec2(camera.width - 1, camera.height - 1); }

/// From the frame's middle to the principal point.
ORRERY_HD Vec2 lens_shift(const Camera& camera) { return Vec2{camera.cx, camera.cy} - middle_of(camera); }

/// Whether the lens's polynomial turns back before this pixel, so that no ray lands within `tolerance_px` of it.
ORRERY_HD bool folds_before(const Camera& camera, Vec2 pixel, float tolerance_px) {
  return !(norm(camera.to_pixel(camera.from_pixel(pixel)) - pixel) < tolerance_px);
}

/// Whether it does so before any corner.
inline bool folds_in_frame(const Camera& camera, float tolerance_px) {
  const Vec2 last = to_vec2(camera.width - 1, camera.height - 1);
  const auto missed = [&](Vec2 pixel) { return folds_before(camera, pixel, tolerance_px); };
  return missed({0, 0}) || missed({last.x, 0}) || missed({0, last.y}) || missed(last);
}
inline bool folds_in_frame(const Camera& camera) { return folds_in_frame(camera, 1e-3F * camera.fx); }

/// Pixel at which the camera sees a point, or nothing if the point is behind it or past the lens's fold.
ORRERY_HD std::optional<Vec2> project(const Camera& camera, Vec3 point_in_camera) {
  if (!camera.faces(point_in_camera)) return std::nullopt;
  return camera.to_pixel(to_plane(point_in_camera));
}

/// A `none` for `project_or` that is far from every frame.
constexpr float kNoPixel = -1e6F;

/// As `project`, without a branch, for any of the models above. A point that has no pixel gets (`none`, `none`).
template <class Model>
ORRERY_HD Vec2 project_or(const Model& model, Vec3 point_in_camera, float none) {
  const Vec2 pixel = model.to_pixel(quick_inverse(point_in_camera.z) * Vec2{point_in_camera.x, point_in_camera.y});
  const bool seen = model.faces(point_in_camera);
  return {seen ? pixel.x : none, seen ? pixel.y : none};
}

/// Calls `use` with the simplest model that equals the camera, so that a hot loop pays only for the lens that it has.
template <class Use>
ORRERY_TEAM void with_simplest_model(const Camera& camera, Use use) {
  if (camera.lens.is_fisheye) {
    use(camera.through(camera.lens.fisheye()));
  } else if (camera.lens.is_tilted) {
    use(camera.through(camera.lens.tilted()));
  } else if (camera.lens.distorts()) {
    use(camera.through(camera.lens.rational()));
  } else {
    use(camera.pinhole());
  }
}

/// As `project`, but a point that has no pixel gets one far out in its direction. A fisheye's picture goes on evenly.
ORRERY_HD Vec2 project_anyway(const Camera& camera, Vec3 point_in_camera) {
  const Vec2 sideways{point_in_camera.x, point_in_camera.y};
  const float least_depth = norm(sideways) / std::sqrt(lesser(camera.lens.max_radius2, 1e4F));
  if (camera.lens.is_fisheye && point_in_camera.z < least_depth) {
    const FisheyeLens lens = camera.lens.fisheye();
    const float reached = std::atan2(norm(sideways), least_depth);
    const float beyond = std::atan2(norm(sideways), point_in_camera.z) - reached;
    const float radius = lens.radius_at(reached) + beyond * lens.slope_beyond(reached);
    return camera.pinhole().to_pixel((radius / greater(norm(sideways), 1e-30F)) * sideways);
  }
  return camera.to_pixel((1 / greater(point_in_camera.z, greater(least_depth, 1e-9F))) * sideways);
}

/// The gradients of a pixel's two coordinates.
struct PixelGradients {
  Vec3 x, y;

  friend ORRERY_HD Vec2 operator*(const PixelGradients& g, Vec3 step) { return {dot(g.x, step), dot(g.y, step)}; }
};

template <class Model>
ORRERY_HD PixelGradients d_pixel_d_point(const Model& camera, Vec3 point_in_camera) {
  const float inverse_depth = quick_inverse(point_in_camera.z);
  const Vec2 p = inverse_depth * Vec2{point_in_camera.x, point_in_camera.y};
  const Mat2 d = camera.d_pixel_d_plane(p);
  const auto through_division = [&](Vec2 row) { return inverse_depth * Vec3{row.x, row.y, -dot(row, p)}; };
  return {through_division(d.x), through_division(d.y)};
}

}  // namespace orrery
