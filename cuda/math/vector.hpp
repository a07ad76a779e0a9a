// What our own code needs of small vectors and matrices, beyond orrery/geometry.hpp.
#pragma once

#include <cmath>

#include "exec/portable.hpp"
#include "orrery/svd.hpp"

namespace orrery {

constexpr float kPi = 3.14159265358979F;

// By value, unlike the standard ones: device code cannot take the address of a host constant.
template <class T>
ORRERY_HD constexpr T lesser(T a, T b) {
  return b < a ? b : a;
}
template <class T>
ORRERY_HD constexpr T greater(T a, T b) {
  return a < b ? b : a;
}
template <class T>
ORRERY_HD constexpr T clamp(T value, T low, T high) {
  return lesser(greater(value, low), high);
}
template <class T>
ORRERY_HD constexpr T square(T value) {
  return value * value;
}

ORRERY_HD int floor_to_int(float value) { return static_cast<int>(std::floor(value)); }
ORRERY_HD int round_to_int(float value) { return floor_to_int(value + 0.5F); }

ORRERY_HD Vec2 to_vec2(int x, int y) { return {static_cast<float>(x), static_cast<float>(y)}; }
ORRERY_HD float dot(Vec2 a, Vec2 b) { return a.x * b.x + a.y * b.y; }
ORRERY_HD float squared_norm(Vec2 a) { return dot(a, a); }
ORRERY_HD float norm(Vec2 a) { return std::sqrt(dot(a, a)); }

/// Stored as rows.
struct Mat2 {
  Vec2 x, y;

  friend ORRERY_HD Vec2 operator*(const Mat2& m, Vec2 v) { return {dot(m.x, v), dot(m.y, v)}; }
  friend ORRERY_HD Mat2 operator*(const Mat2& a, const Mat2& b) {
    return {a.x.x * b.x + a.x.y * b.y, a.y.x * b.x + a.y.y * b.y};
  }
};

ORRERY_HD float determinant(const Mat2& m) { return m.x.x * m.y.y - m.x.y * m.y.x; }

ORRERY_HD Mat2 inverse(const Mat2& m) {
  const float s = 1 / determinant(m);
  return {{s * m.y.y, -s * m.x.y}, {-s * m.y.x, s * m.x.x}};
}

/// The smaller eigenvalue of the symmetric matrix [xx xy; xy yy].
ORRERY_HD float least_eigenvalue(float xx, float xy, float yy) {
  return 0.5F * (xx + yy) - std::sqrt(square(0.5F * (xx - yy)) + xy * xy);
}

/// A covariance as a deviation in every direction, and a further one along an axis.
struct Spread {
  float round;
  Vec2 along;

  /// Over all directions.
  ORRERY_HD float rms() const { return std::sqrt(round * round + 0.5F * squared_norm(along)); }

  ORRERY_HD static Spread of(const Mat2& covariance) {
    const float least = least_eigenvalue(covariance.x.x, covariance.x.y, covariance.y.y);
    const auto root = [](float variance) { return std::sqrt(greater(variance, 0.0F)); };
    return {root(least), {root(covariance.x.x - least), std::copysign(root(covariance.y.y - least), covariance.x.y)}};
  }
};

template <class T>
ORRERY_HD T squared_norm(Vector3<T> a) {
  return dot(a, a);
}
template <class T>
ORRERY_HD T norm(Vector3<T> a) {
  return std::sqrt(dot(a, a));
}
template <class T>
ORRERY_HD Vector3<T> normalized(Vector3<T> a) {
  return detail::inverse_sqrt(squared_norm(a)) * a;
}

/// The ray through a point of the plane z = 1, and back.
ORRERY_HD Vec3 to_ray(Vec2 point) { return {point.x, point.y, 1}; }
ORRERY_HD Vec2 to_plane(Vec3 ray) { return (1 / ray.z) * Vec2{ray.x, ray.y}; }

template <class T>
ORRERY_HD Matrix3<T> operator-(const Matrix3<T>& a, const Matrix3<T>& b) {
  return {a.x - b.x, a.y - b.y, a.z - b.z};
}

/// The sum of the entries' products.
template <class T>
ORRERY_HD T inner(const Matrix3<T>& a, const Matrix3<T>& b) {
  return dot(a.x, b.x) + dot(a.y, b.y) + dot(a.z, b.z);
}
template <class T>
ORRERY_HD T determinant(const Matrix3<T>& m) {
  return dot(m.x, cross(m.y, m.z));
}
template <class T>
ORRERY_HD Matrix3<T> cofactors(const Matrix3<T>& m) {
  return {cross(m.y, m.z), cross(m.z, m.x), cross(m.x, m.y)};
}
template <class T>
ORRERY_HD Matrix3<T> inverse(const Matrix3<T>& m) {
  return (1 / determinant(m)) * transpose(cofactors(m));
}
template <class T>
ORRERY_HD Matrix3<T> outer(Vector3<T> a, Vector3<T> b) {
  return {a.x * b, a.y * b, a.z * b};
}

/// The matrix that takes b to cross(a, b).
template <class T>
ORRERY_HD Matrix3<T> cross_matrix(Vector3<T> a) {
  return {{0, -a.z, a.y}, {a.z, 0, -a.x}, {-a.y, a.x, 0}};
}

/// Frames of one time count as a thirtieth of a second apart.
ORRERY_HD float seconds_between(double before, double now) {
  const auto seconds = static_cast<float>(now - before);
  return seconds > 1e-4F ? seconds : 1.0F / 30;
}

/// Of a rectangle about the origin in the plane z = 0: top left, top right, bottom right, bottom left, and round again.
ORRERY_HD Vec3 corner_of(Vec2 half_size, int index) {
  return {(index + 1) % 4 < 2 ? -half_size.x : half_size.x, index % 4 < 2 ? -half_size.y : half_size.y, 0};
}

/// Into [-pi, pi).
ORRERY_HD float wrap_angle(float angle) { return angle - 2 * kPi * std::floor(angle / (2 * kPi) + 0.5F); }

}  // namespace orrery
