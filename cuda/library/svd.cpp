#include "library/arguments.hpp"
#include "library/backend.hpp"

namespace orrery {
namespace {

template <class T>
void decompose(Context& context, std::span<const Matrix3<T>> matrices, std::span<Svd3<T>> decompositions) {
  const Arguments check("svd3x3");
  check.same_size("decompositions", decompositions.size(), matrices.size());
  const int count = check.count(matrices.size());
  Backend& backend = Backend::of(context);
  Staging staging = backend.stage();
  backend.decompose(staging.place(matrices), staging.place(decompositions), count);
  staging.finish();
}

template <class T>
void solve(Context& context, std::span<const Matrix3<T>> a, std::span<const Vector3<T>> b, std::span<Vector3<T>> x,
           T tolerance) {
  const Arguments check("solve3x3");
  check.same_size("b", b.size(), a.size());
  check.same_size("x", x.size(), a.size());
  check.require(tolerance >= 0 && tolerance < 1, "the tolerance must be at least 0 and below 1");
  const int count = check.count(a.size());
  Backend& backend = Backend::of(context);
  Staging staging = backend.stage();
  backend.solve(staging.place(a), staging.place(b), staging.place(x), tolerance, count);
  staging.finish();
}

}  // namespace

void svd3x3(Context& context, std::span<const Mat3> matrices, std::span<Svd3<float>> decompositions) {
  decompose(context, matrices, decompositions);
}

void svd3x3(Context& context, std::span<const Mat3d> matrices, std::span<Svd3<double>> decompositions) {
  decompose(context, matrices, decompositions);
}

void solve3x3(Context& context, std::span<const Mat3> a, std::span<const Vec3> b, std::span<Vec3> x, float tolerance) {
  solve(context, a, b, x, tolerance);
}

void solve3x3(Context& context, std::span<const Mat3d> a, std::span<const Vec3d> b, std::span<Vec3d> x,
              double tolerance) {
  solve(context, a, b, x, tolerance);
}

}  // namespace orrery
