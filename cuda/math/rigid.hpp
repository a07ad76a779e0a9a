// Rotations and rigid transforms.
#pragma once

#include "math/vector.hpp"
#include "orrery/svd.hpp"

namespace orrery {

/// Rodrigues' formula: the turn by |v| radians about v.
ORRERY_HD Mat3 rotation_from_vector(Vec3 v) {
  const float half = 0.5F * norm(v);
  const float sinc = half < 1e-4F ? 1.0F : std::sin(half) / half;
  const Mat3 k = cross_matrix(v);
  return Mat3::identity() + (sinc * std::cos(half)) * k + (0.5F * sinc * sinc) * (k * k);
}

template <class T>
struct Quaternion {
  Vector3<T> xyz;
  T w;
};

/// The unit quaternion with w >= 0. Shepperd's method: it starts from the largest component.
template <class T>
ORRERY_HD Quaternion<T> to_quaternion(const Matrix3<T>& r) {
  const T trace = r.x.x + r.y.y + r.z.z;
  const Vector3<T> odd{r.z.y - r.y.z, r.x.z - r.z.x, r.y.x - r.x.y};
  Quaternion<T> q{odd, 1 + trace};
  if (r.x.x > trace && r.x.x >= r.y.y && r.x.x >= r.z.z) {
    q = {{1 + 2 * r.x.x - trace, r.x.y + r.y.x, r.x.z + r.z.x}, odd.x};
  } else if (r.y.y > trace && r.y.y >= r.z.z) {
    q = {{r.x.y + r.y.x, 1 + 2 * r.y.y - trace, r.y.z + r.z.y}, odd.y};
  } else if (r.z.z > trace) {
    q = {{r.x.z + r.z.x, r.y.z + r.z.y, 1 + 2 * r.z.z - trace}, odd.z};
  }
  const T scale = (q.w < 0 ? T{-1} : T{1}) / std::sqrt(squared_norm(q.xyz) + q.w * q.w);
  return {scale * q.xyz, scale * q.w};
}

ORRERY_HD Vec3 rotation_to_vector(const Mat3& rotation) {
  const Quaternion<float> q = to_quaternion(rotation);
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

/// The nearest rotation.
template <class T>
ORRERY_HD Matrix3<T> orthonormalized(const Matrix3<T>& matrix) {
  const Svd3<T> svd = svd3x3(matrix);
  return svd.u * transpose(svd.v);
}

}  // namespace orrery
