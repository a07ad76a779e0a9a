// The pinhole camera with OpenCV's rational lens model. The centre of the first pixel is (0, 0).
#pragma once

#include <optional>

#include "math/vector.hpp"

namespace orrery {

struct Lens {
  float k1 = 0, k2 = 0, p1 = 0, p2 = 0, k3 = 0, k4 = 0, k5 = 0, k6 = 0;
  /// Past this squared radius the polynomial folds back, and would show things that are far out of view.
  float max_radius2 = 1e8F;

  ORRERY_HD bool distorts() const {
    return k1 != 0 || k2 != 0 || p1 != 0 || p2 != 0 || k3 != 0 || k4 != 0 || k5 != 0 || k6 != 0;
  }
  ORRERY_HD float denominator(float r2) const { return 1 + r2 * (k4 + r2 * (k5 + r2 * k6)); }
  ORRERY_HD float radial(float r2) const {
    return (1 + r2 * (k1 + r2 * (k2 + r2 * k3))) * quick_inverse(denominator(r2));
  }
  ORRERY_HD float d_radial_d_r2(float r2) const {
    return (k1 + r2 * (2 * k2 + 3 * r2 * k3) - radial(r2) * (k4 + r2 * (2 * k5 + 3 * r2 * k6))) *
           quick_inverse(denominator(r2));
  }

  ORRERY_HD Vec2 distort(Vec2 p) const {
    const float r2 = squared_norm(p);
    const float xy = 2 * p.x * p.y;
    return radial(r2) * p + Vec2{p1 * xy + p2 * (r2 + 2 * p.x * p.x), p2 * xy + p1 * (r2 + 2 * p.y * p.y)};
  }

  ORRERY_HD Mat2 d_distorted_d_point(Vec2 p) const {
    const float r2 = squared_norm(p);
    const float gain = radial(r2);
    const float slope = 2 * d_radial_d_r2(r2);
    const float mixed = slope * p.x * p.y + 2 * (p1 * p.x + p2 * p.y);
    return {{gain + slope * p.x * p.x + 2 * p1 * p.y + 6 * p2 * p.x, mixed},
            {mixed, gain + slope * p.y * p.y + 2 * p2 * p.x + 6 * p1 * p.y}};
  }

  /// Newton's method, kept inside the fold.
  ORRERY_HD Vec2 undistort(Vec2 distorted) const {
    const auto inside = [&](Vec2 p) { return std::sqrt(lesser(1.0F, 0.98F * max_radius2 / squared_norm(p))) * p; };
    Vec2 p = inside(distorted);
    for (int i = 0; i < 12; ++i) {
      const Vec2 miss = distorted - distort(p);
      if (squared_norm(miss) < 1e-13F) break;
      p = inside(p + inverse(d_distorted_d_point(p)) * miss);
    }
    return p;
  }

  /// This lens, with `max_radius2` set where the distorted radius stops growing.
  Lens with_fold() const {
    Lens lens = *this;
    for (int step = 1; step <= 2000 && distorts(); ++step) {
      const float r2 = square(0.005F * static_cast<float>(step));
      if (denominator(r2) <= 0 || radial(r2) + 2 * r2 * d_radial_d_r2(r2) <= 0) break;
      lens.max_radius2 = r2;
    }
    return lens;
  }
};

/// A camera without its lens.
struct Pinhole {
  float fx, fy, cx, cy, skew;

  ORRERY_HD Vec2 to_pixel(Vec2 point) const { return {fx * point.x + (skew * point.y + cx), fy * point.y + cy}; }
  ORRERY_HD Mat2 d_pixel_d_plane(Vec2 /*point*/) const { return {{fx, skew}, {0, fy}}; }
  ORRERY_HD static bool faces(Vec3 p) { return p.z > 0; }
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

  /// From a point of the plane z = 1 to its pixel.
  ORRERY_HD Vec2 to_pixel(Vec2 point) const { return pinhole().to_pixel(lens.distort(point)); }

  ORRERY_HD Mat2 d_pixel_d_plane(Vec2 point) const {
    const Mat2 d = lens.d_distorted_d_point(point);
    return {fx * d.x + skew * d.y, fy * d.y};
  }

  /// From a pixel to its point of the plane z = 1.
  ORRERY_HD Vec2 from_pixel(Vec2 pixel) const {
    const float y = (pixel.y - cy) / fy;
    return lens.undistort({(pixel.x - cx - skew * y) / fx, y});
  }

  ORRERY_HD bool shows(Vec2 pixel) const {
    const Vec2 end = to_vec2(width, height) - Vec2{0.5F, 0.5F};
    return pixel.x >= -0.5F && pixel.y >= -0.5F && pixel.x <= end.x && pixel.y <= end.y;
  }

  /// Whether a point in the camera's frame has a pixel, be it outside the image.
  ORRERY_HD bool faces(Vec3 p) const { return p.x * p.x + p.y * p.y < lens.max_radius2 * p.z * std::abs(p.z); }
};

/// Pixel at which the camera sees a point, or nothing if the point is behind it or past the lens's fold.
ORRERY_HD std::optional<Vec2> project(const Camera& camera, Vec3 point_in_camera) {
  if (!camera.faces(point_in_camera)) return std::nullopt;
  return camera.to_pixel(to_plane(point_in_camera));
}

/// As `project`, without a branch, for a Camera or a Pinhole. A point that has no pixel gets (`none`, `none`).
template <class Model>
ORRERY_HD Vec2 project_or(const Model& model, Vec3 point_in_camera, float none) {
  const Vec2 pixel = model.to_pixel(quick_inverse(point_in_camera.z) * Vec2{point_in_camera.x, point_in_camera.y});
  const bool seen = model.faces(point_in_camera);
  return {seen ? pixel.x : none, seen ? pixel.y : none};
}

/// Calls `use` with the camera, or with its Pinhole if that is the same, so that a hot loop pays only for a real lens.
template <class Use>
ORRERY_TEAM void with_simplest_model(const Camera& camera, Use use) {
  if (camera.lens.distorts()) {
    use(camera);
  } else {
    use(camera.pinhole());
  }
}

/// As `project`, but a point that has no pixel gets one far out in its direction.
ORRERY_HD Vec2 project_anyway(const Camera& camera, Vec3 point_in_camera) {
  const Vec2 sideways{point_in_camera.x, point_in_camera.y};
  const float least_depth = norm(sideways) / std::sqrt(lesser(camera.lens.max_radius2, 1e4F));
  return camera.to_pixel((1 / greater(point_in_camera.z, greater(least_depth, 1e-9F))) * sideways);
}

/// The gradients of a pixel's two coordinates.
struct PixelGradients {
  Vec3 x, y;

  friend ORRERY_HD Vec2 operator*(const PixelGradients& g, Vec3 step) { return {dot(g.x, step), dot(g.y, step)}; }
};

template <class Model>
ORRERY_HD PixelGradients d_pixel_d_point(const Model& camera, Vec3 point_in_camera) {
  const float nearness = quick_inverse(point_in_camera.z);
  const Vec2 p = nearness * Vec2{point_in_camera.x, point_in_camera.y};
  const Mat2 d = camera.d_pixel_d_plane(p);
  const auto through_division = [&](Vec2 row) { return nearness * Vec3{row.x, row.y, -dot(row, p)}; };
  return {through_division(d.x), through_division(d.y)};
}

}  // namespace orrery
