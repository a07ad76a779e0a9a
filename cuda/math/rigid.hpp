// Rotations and rigid transforms. A transform is named `to_from_from`, as in `camera_from_target`.
#pragma once

#include "math/vector.hpp"

namespace orrery {

/// Rodrigues' formula: the turn by |v| radians about v.
ORRERY_HD Mat3 rotation_from_vector(Vec3 v) {
  const float half = 0.5F * norm(v);
  const float sinc = half < 1e-4F ? 1.0F : std::sin(half) / half;
  const Mat3 k = cross_matrix(v);
  return Mat3::identity() + (sinc * std::cos(half)) * k + (0.5F * sinc * sinc) * (k * k);
}

struct Quaternion {
  Vec3 xyz;
  float w;
};

/// The unit quaternion with w >= 0. Shepperd's method: it starts from the largest component.
ORRERY_HD Quaternion to_quaternion(const Mat3& r) {
  const float trace = r.x.x + r.y.y + r.z.z;
  const Vec3 odd{r.z.y - r.y.z, r.x.z - r.z.x, r.y.x - r.x.y};
  Quaternion q{odd, 1 + trace};
  if (r.x.x > trace && r.x.x >= r.y.y && r.x.x >= r.z.z) {
    q = {{1 + 2 * r.x.x - trace, r.x.y + r.y.x, r.x.z + r.z.x}, odd.x};
  } else if (r.y.y > trace && r.y.y >= r.z.z) {
    q = {{r.x.y + r.y.x, 1 + 2 * r.y.y - trace, r.y.z + r.z.y}, odd.y};
  } else if (r.z.z > trace) {
    q = {{r.x.z + r.z.x, r.y.z + r.z.y, 1 + 2 * r.z.z - trace}, odd.z};
  }
  const float scale = (q.w < 0 ? -1.0F : 1.0F) / std::sqrt(squared_norm(q.xyz) + q.w * q.w);
  return {scale * q.xyz, scale * q.w};
}

ORRERY_HD Vec3 rotation_to_vector(const Mat3& rotation) {
  const Quaternion q = to_quaternion(rotation);
  const float sine = norm(q.xyz);
  return (sine < 1e-6F ? 2.0F : 2 * std::atan2(sine, q.w) / sine) * q.xyz;
}

/// The rotation whose first row lies along `a`, and whose second is in the plane of `a` and `b`.
template <class T>
ORRERY_HD Matrix3<T> frame_from(Vector3<T> a, Vector3<T> b) {
  const Vector3<T> x = normalized(a);
  const Vector3<T> z = normalized(cross(a, b));
  return {x, cross(z, x), z};
}

/// Removes the rounding errors that a long product of rotations gathers.
ORRERY_HD Mat3 orthonormalized(const Mat3& rotation) { return frame_from(rotation.x, rotation.y); }

struct Rigid {
  Mat3 rotation;
  Vec3 translation;

  friend ORRERY_HD Vec3 operator*(const Rigid& t, Vec3 point) { return t.rotation * point + t.translation; }
  friend ORRERY_HD Rigid operator*(const Rigid& a, const Rigid& b) {
    return {a.rotation * b.rotation, a * b.translation};
  }
};

ORRERY_HD Rigid inverse(const Rigid& t) { return {transpose(t.rotation), -(t.translation * t.rotation)}; }

}  // namespace orrery
