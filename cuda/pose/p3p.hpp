// The pose of a calibrated camera from three points.
//
// With unit rays y_i and depths d_i, each pair of points gives |d_i y_i - d_j y_j|^2 = |x_i - x_j|^2. Two combinations
// of these three equations are homogeneous: conics that meet in the solutions. One member of their pencil is a pair of
// lines, found by a cubic, and each line meets a conic in a quadratic. (Persson and Nordberg, "Lambda Twist", 2018.)
#pragma once

#include <array>
#include <type_traits>

#include "math/rigid.hpp"

namespace orrery {

namespace p3p {

/// The real root of x^3 + a x^2 + b x + c that is farthest from the other two. It is found in floats, since a GeForce
/// is slow at the functions of doubles, and polished by Newton's method.
ORRERY_HD double lone_root(double a, double b, double c) {
  const float unit = 1 + std::abs(static_cast<float>(a)) + std::sqrt(std::abs(static_cast<float>(b)));
  const auto shrink = static_cast<double>(1 / unit);
  const double exact_q = (a * a - 3 * b) * (square(shrink) * (1.0 / 9));
  const double exact_r = (a * (2 * a * a - 9 * b) + 27 * c) * (square(shrink) * shrink * (1.0 / 54));
  const auto q = static_cast<float>(exact_q);
  const auto r = static_cast<float>(exact_r);
  const auto excess = static_cast<float>(square(exact_r) - square(exact_q) * exact_q);
  float size = 0;
  if (excess < 0) {
    size = 2 * std::sqrt(q) * std::cos(std::acos(lesser(1.0F, std::abs(r) / (q * std::sqrt(q)))) / 3);
  } else if (const float u = std::cbrt(std::abs(r) + std::sqrt(excess)); u > 0) {
    size = u + q / u;
  }
  double x = static_cast<double>(unit * (r < 0 ? size : -size)) - a * (1.0 / 3);
  for (int i = 0; i < 2 && size > 0; ++i)
    x -= (((x + a) * x + b) * x + c) * static_cast<double>(1 / static_cast<float>((3 * x + 2 * a) * x + b));
  return x;
}

ORRERY_HD Vec3d longest_row(const Mat3d& m) {
  const Vec3d longer = squared_norm(m.x) > squared_norm(m.y) ? m.x : m.y;
  return squared_norm(longer) > squared_norm(m.z) ? longer : m.z;
}

/// The three equations for the depths, of the pairs 01, 02 and 12: half_gradients(d) d = distances2.
struct DepthEquations {
  Vec3d b;  ///< Minus the cosines between the rays.
  Vec3d distances2;

  ORRERY_HD Mat3d half_gradients(Vec3d d) const {
    return {{d.x + b.x * d.y, d.y + b.x * d.x, 0},
            {d.x + b.y * d.z, 0, d.z + b.y * d.x},
            {0, d.y + b.z * d.z, d.z + b.z * d.y}};
  }

  /// Depths along `direction` that solve the equations, polished by Newton's method for a pose in `T`.
  template <class T>
  ORRERY_HD Vec3d solve_along(Vec3d direction) const {
    constexpr double kExact2 = std::is_same_v<T, float> ? 1e-11 : 1e-26;
    const Vec3d ones{1, 1, 1};
    const double scale = std::sqrt(dot(distances2, ones) / dot(half_gradients(direction) * direction, ones));
    Vec3d d = (direction.x < 0 ? -scale : scale) * direction;
    for (int i = 0; i < 2; ++i) {
      const Mat3d half = half_gradients(d);
      const Vec3d miss = distances2 - half * d;
      if (squared_norm(miss) < kExact2 * squared_norm(distances2)) break;
      const Vec3d next = d + 0.5 * (inverse(half) * miss);
      if (!(squared_norm(distances2 - half_gradients(next) * next) < squared_norm(miss))) break;
      d = next;
    }
    return d;
  }
};

}  // namespace p3p

/// Calls `found(camera_from_world)` for up to four poses that put each point on its ray, in front of the camera. There
/// are none for collinear points. The depths are found in doubles, since rays may be nearly parallel, and the poses in
/// `T`.
template <class T = double, class Found>
ORRERY_HD void solve_p3p(const std::array<Vec3d, 3>& rays, const std::array<Vec3d, 3>& points, Found found) {
  const Vec3d side01 = points[1] - points[0];
  const Vec3d side02 = points[2] - points[0];
  const Vec3d a{squared_norm(side01), squared_norm(side02), squared_norm(points[2] - points[1])};
  if (!(squared_norm(cross(side01, side02)) > 1e-12 * a.x * a.y)) return;

  const std::array<Vec3d, 3> y{normalized(rays[0]), normalized(rays[1]), normalized(rays[2])};
  const Vec3d b{-dot(y[0], y[1]), -dot(y[0], y[2]), -dot(y[1], y[2])};
  const p3p::DepthEquations equations{b, a};
  // The first two equations, each less the multiple of the third that cancels its right side.
  const double per_third = 1 / a.z;
  const double m = a.x * per_third;
  const double n = a.y * per_third;
  const Mat3d one{{1, b.x, 0}, {b.x, 1 - m, -m * b.z}, {0, -m * b.z, -m}};
  const Mat3d other{{1, 0, b.y}, {0, -n, -n * b.z}, {b.y, -n * b.z, 1 - n}};

  // det(base + g added) = 0, with the larger determinant as the leading coefficient.
  const bool swap = std::abs(determinant(one)) > std::abs(determinant(other));
  const Mat3d base = swap ? other : one;
  const Mat3d added = swap ? one : other;
  const double leading = determinant(added);
  const double monic = 1 / leading;
  const double g = std::abs(leading) < 1e-14
                       ? 0.0
                       : p3p::lone_root(inner(cofactors(added), base) * monic, inner(cofactors(base), added) * monic,
                                        determinant(base) * monic);
  const Mat3d pair = base + g * added;
  const Mat3d conic = std::abs(g) > 1 ? base : added;

  // For pair = l m^T + m l^T the cofactors are -p p^T with p = l x m, and adding [p]x leaves a matrix of rank one.
  const Mat3d minors = cofactors(pair);
  const double meet2 = -(minors.x.x + minors.y.y + minors.z.z);
  if (!(meet2 > 0)) return;
  const Vec3d meet = normalized(p3p::longest_row(minors));
  const Mat3d product = pair + cross_matrix(std::sqrt(meet2) * meet);
  const Matrix3<T> triangle_from_world = frame_from(cast<T>(side01), cast<T>(side02));

  for (int line = 0; line < 2; ++line) {
    const Vec3d along = normalized(cross(p3p::longest_row(line == 0 ? product : transpose(product)), meet));
    // The line's points s meet + t along lie on the conic where ss s^2 + 2 st s t + tt t^2 = 0.
    const double ss = dot(meet, conic * meet);
    const double st = dot(meet, conic * along);
    const double tt = dot(along, conic * along);
    const double discriminant = st * st - ss * tt;
    if (discriminant < -1e-12 * (ss * ss + tt * tt)) continue;
    const double q = -(st + std::copysign(std::sqrt(greater(discriminant, 0.0)), st));
    for (int root = 0; root < 2; ++root) {
      const Vec3d direction = root == 0 ? q * meet + ss * along : tt * meet + q * along;
      if (!(direction.x * direction.y > 0 && direction.x * direction.z > 0)) continue;
      const Vec3d d = equations.solve_along<T>(direction);
      if (!(d.x > 0 && d.y > 0 && d.z > 0)) continue;
      const Vec3d first = d.x * y[0];
      const Matrix3<T> rotation =
          transpose(frame_from(cast<T>(d.y * y[1] - first), cast<T>(d.z * y[2] - first))) * triangle_from_world;
      found(RigidTransform<T>{rotation, cast<T>(first) - rotation * cast<T>(points[0])});
    }
  }
}

}  // namespace orrery
