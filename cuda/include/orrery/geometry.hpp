// Small vectors, matrices and transforms, for host code and for kernels. They are plain arrays of numbers, with no
// padding and no constructors.
#pragma once

#ifdef __CUDACC__
/// A function that kernels and host code may both call.
#define ORRERY_HD __host__ __device__ inline
#else
#define ORRERY_HD inline
#endif

namespace orrery {

struct Vec2 {
  float x, y;

  friend ORRERY_HD Vec2 operator+(Vec2 a, Vec2 b) { return {a.x + b.x, a.y + b.y}; }
  friend ORRERY_HD Vec2 operator-(Vec2 a, Vec2 b) { return {a.x - b.x, a.y - b.y}; }
  friend ORRERY_HD Vec2 operator*(float s, Vec2 a) { return {s * a.x, s * a.y}; }
};

template <class T>
struct Vector3 {
  T x, y, z;

  ORRERY_HD T operator[](int i) const { return i == 0 ? x : (i == 1 ? y : z); }
  friend ORRERY_HD Vector3 operator+(Vector3 a, Vector3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
  friend ORRERY_HD Vector3 operator-(Vector3 a, Vector3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
  friend ORRERY_HD Vector3 operator-(Vector3 a) { return {-a.x, -a.y, -a.z}; }
  friend ORRERY_HD Vector3 operator*(T s, Vector3 a) { return {s * a.x, s * a.y, s * a.z}; }
};

using Vec3 = Vector3<float>;
using Vec3d = Vector3<double>;

template <class T>
ORRERY_HD T dot(Vector3<T> a, Vector3<T> b) {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}

template <class T>
ORRERY_HD Vector3<T> cross(Vector3<T> a, Vector3<T> b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

/// Stored as rows.
template <class T>
struct Matrix3 {
  Vector3<T> x, y, z;

  ORRERY_HD static Matrix3 identity() { return {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}; }
  ORRERY_HD Vector3<T> row(int i) const { return i == 0 ? x : (i == 1 ? y : z); }
  ORRERY_HD Vector3<T> column(int i) const { return {x[i], y[i], z[i]}; }

  friend ORRERY_HD Matrix3 operator+(const Matrix3& a, const Matrix3& b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
  friend ORRERY_HD Matrix3 operator*(T s, const Matrix3& m) { return {s * m.x, s * m.y, s * m.z}; }
  friend ORRERY_HD Vector3<T> operator*(const Matrix3& m, Vector3<T> v) {
    return {dot(m.x, v), dot(m.y, v), dot(m.z, v)};
  }
  friend ORRERY_HD Vector3<T> operator*(Vector3<T> v, const Matrix3& m) { return v.x * m.x + v.y * m.y + v.z * m.z; }
  friend ORRERY_HD Matrix3 operator*(const Matrix3& a, const Matrix3& b) { return {a.x * b, a.y * b, a.z * b}; }
};

using Mat3 = Matrix3<float>;
using Mat3d = Matrix3<double>;

template <class T>
ORRERY_HD Matrix3<T> transpose(const Matrix3<T>& m) {
  return {m.column(0), m.column(1), m.column(2)};
}

/// Takes p to rotation p + translation. It is named for what it maps, as in `camera_from_world`.
template <class T>
struct RigidTransform {
  Matrix3<T> rotation;
  Vector3<T> translation;

  friend ORRERY_HD Vector3<T> operator*(const RigidTransform& t, Vector3<T> point) {
    return t.rotation * point + t.translation;
  }
  friend ORRERY_HD RigidTransform operator*(const RigidTransform& a, const RigidTransform& b) {
    return {a.rotation * b.rotation, a * b.translation};
  }
};

using Rigid = RigidTransform<float>;
using Rigidd = RigidTransform<double>;

template <class T>
ORRERY_HD RigidTransform<T> inverse(const RigidTransform<T>& t) {
  return {transpose(t.rotation), -(t.translation * t.rotation)};
}

/// Between float and double. Map coordinates keep their precision as floats only once a nearby origin is taken off.
template <class To, class From>
ORRERY_HD Vector3<To> cast(Vector3<From> v) {
  return {static_cast<To>(v.x), static_cast<To>(v.y), static_cast<To>(v.z)};
}

template <class To, class From>
ORRERY_HD Matrix3<To> cast(const Matrix3<From>& m) {
  return {cast<To>(m.x), cast<To>(m.y), cast<To>(m.z)};
}

template <class To, class From>
ORRERY_HD RigidTransform<To> cast(const RigidTransform<From>& t) {
  return {cast<To>(t.rotation), cast<To>(t.translation)};
}

}  // namespace orrery
