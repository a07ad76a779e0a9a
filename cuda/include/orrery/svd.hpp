// The singular value decomposition of a 3x3 matrix, in float or double: for one thread, and for a batch.
//
// One-sided Jacobi sweeps (Hestenes, 1958) turn A's columns until they are orthogonal, which gives V. They are then
// sorted, and a Givens QR gives U and s, as in McAdams et al. (2011). Nothing branches on the data or touches memory.
#pragma once

#include <cmath>
#include <span>
#include <type_traits>

#include "orrery/context.hpp"
#include "orrery/geometry.hpp"

namespace orrery {

/// A = u diag(s) v^T. u and v are rotations, s.x >= s.y >= |s.z|, and s.z has the sign of A's determinant.
template <class T>
struct Svd3 {
  Matrix3<T> u;
  Vector3<T> s;
  Matrix3<T> v;
};

namespace detail {

template <class T>
struct SvdLimits;

template <>
struct SvdLimits<float> {
  static constexpr int kSweeps = 4;
  static constexpr float kTiny = 2e-38F;  ///< Just above the least normal number.
  static constexpr float kRankTolerance = 1e-6F;
};

template <>
struct SvdLimits<double> {
  static constexpr int kSweeps = 5;
  static constexpr double kTiny = 1e-300;
  static constexpr double kRankTolerance = 2e-15;
};

/// `value` is a normal number.
template <class T>
ORRERY_HD T inverse_sqrt(T value) {
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(T) == sizeof(float)) {
    asm("rsqrt.approx.ftz.f32 %0, %0;" : "+f"(value));  // rsqrtf would first check for a subnormal.
    return value;
  } else {
    return rsqrt(value);
  }
#else
  return 1 / std::sqrt(value);
#endif
}

/// A turn in a plane.
template <class T>
struct Givens {
  T cosine, sine;

  ORRERY_HD static Givens along(T x, T y) {
    const T scale = inverse_sqrt(x * x + y * y);
    return {scale * x, scale * y};
  }

  /// The one that takes (x, y) to (its length, 0).
  ORRERY_HD static Givens zeroing(T x, T y) { return along(x * x + y * y < SvdLimits<T>::kTiny ? 1 : x, y); }

  /// The smallest that makes p and q orthogonal.
  ORRERY_HD static Givens orthogonalising(Vector3<T> p, Vector3<T> q) {
    const T difference = dot(p, p) - dot(q, q);
    const T twice = 2 * dot(p, q);
    const T length2 = difference * difference + twice * twice + SvdLimits<T>::kTiny;
    return along(std::fabs(difference) + length2 * inverse_sqrt(length2), difference < 0 ? -twice : twice);
  }

  ORRERY_HD void apply(Vector3<T>& p, Vector3<T>& q) const {
    const Vector3<T> old = p;
    p = cosine * p + sine * q;
    q = cosine * q - sine * old;
  }
};

/// A column of V, and the same column of A V.
template <class T>
struct SvdColumn {
  Vector3<T> v, av;
};

template <class T>
ORRERY_HD void orthogonalise(SvdColumn<T>& p, SvdColumn<T>& q) {
  const auto turn = Givens<T>::orthogonalising(p.av, q.av);
  turn.apply(p.v, q.v);
  turn.apply(p.av, q.av);
}

template <int kCount, class T>
ORRERY_HD void sweep(SvdColumn<T>& p, SvdColumn<T>& q, SvdColumn<T>& r) {
  orthogonalise(p, q);
  orthogonalise(p, r);
  orthogonalise(q, r);
  if constexpr (kCount > 1) sweep<kCount - 1>(p, q, r);
}

/// Puts the longer first, by a quarter turn, so that V stays a rotation.
template <class T>
ORRERY_HD void order(SvdColumn<T>& p, SvdColumn<T>& q) {
  const bool swap = dot(p.av, p.av) < dot(q.av, q.av);
  const auto choose = [swap](Vector3<T> a, Vector3<T> b) {
    return Vector3<T>{swap ? a.x : b.x, swap ? a.y : b.y, swap ? a.z : b.z};
  };
  const SvdColumn<T> old = p;
  p = {choose(q.v, p.v), choose(q.av, p.av)};
  q = {choose(-old.v, q.v), choose(-old.av, q.av)};
}

template <class T>
ORRERY_HD T at_least(T floor, T value) {
  return value < floor ? floor : value;
}

template <class T>
ORRERY_HD T at_most(T ceiling, T value) {
  return ceiling < value ? ceiling : value;
}

template <class T>
ORRERY_HD T largest_size(Vector3<T> v) {
  return at_least(std::fabs(v.x), at_least(std::fabs(v.y), std::fabs(v.z)));
}

}  // namespace detail

template <class T>
ORRERY_HD Svd3<T> svd3x3(const Matrix3<T>& a) {
  using namespace detail;
  // Scaled to about one, so that fourth powers neither overflow nor vanish.
  const T size =
      at_least(SvdLimits<T>::kTiny, largest_size(Vector3<T>{largest_size(a.x), largest_size(a.y), largest_size(a.z)}));
  const Matrix3<T> columns = transpose((1 / size) * a);
  SvdColumn<T> p{{1, 0, 0}, columns.x};
  SvdColumn<T> q{{0, 1, 0}, columns.y};
  SvdColumn<T> r{{0, 0, 1}, columns.z};
  sweep<SvdLimits<T>::kSweeps>(p, q, r);
  order(p, q);
  order(p, r);
  order(q, r);

  Matrix3<T> rest = transpose(Matrix3<T>{p.av, q.av, r.av});
  Matrix3<T> turns = Matrix3<T>::identity();
  const auto first = Givens<T>::zeroing(rest.x.x, rest.y.x);
  first.apply(rest.x, rest.y);
  first.apply(turns.x, turns.y);
  const auto second = Givens<T>::zeroing(rest.x.x, rest.z.x);
  second.apply(rest.x, rest.z);
  second.apply(turns.x, turns.z);
  const auto third = Givens<T>::zeroing(rest.y.y, rest.z.y);
  third.apply(rest.y, rest.z);
  third.apply(turns.y, turns.z);

  // Rounding may have put equal values out of order.
  const T middle = at_most(rest.x.x, std::fabs(rest.y.y));
  const Vector3<T> s{rest.x.x, middle, at_least(-middle, at_most(middle, rest.z.z))};
  return {transpose(turns), size * s, transpose(Matrix3<T>{p.v, q.v, r.v})};
}

/// The shortest x that makes |a x - b| least. Singular values of at most `tolerance` times the largest count as zero.
template <class T>
ORRERY_HD Vector3<T> solve3x3(const Matrix3<T>& a, Vector3<T> b,
                              std::type_identity_t<T> tolerance = detail::SvdLimits<T>::kRankTolerance) {
  const Svd3<T> svd = svd3x3(a);
  const Vector3<T> along = b * svd.u;
  const T least = tolerance * svd.s.x;
  const auto divide = [least](T value, T s) { return std::fabs(s) <= least ? T{0} : value / s; };
  return svd.v * Vector3<T>{divide(along.x, svd.s.x), divide(along.y, svd.s.y), divide(along.z, svd.s.z)};
}

void svd3x3(Context& context, std::span<const Mat3> matrices, std::span<Svd3<float>> decompositions);
void svd3x3(Context& context, std::span<const Mat3d> matrices, std::span<Svd3<double>> decompositions);

void solve3x3(Context& context, std::span<const Mat3> a, std::span<const Vec3> b, std::span<Vec3> x,
              float tolerance = detail::SvdLimits<float>::kRankTolerance);
void solve3x3(Context& context, std::span<const Mat3d> a, std::span<const Vec3d> b, std::span<Vec3d> x,
              double tolerance = detail::SvdLimits<double>::kRankTolerance);

}  // namespace orrery
