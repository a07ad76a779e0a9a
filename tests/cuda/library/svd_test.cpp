#include <doctest/doctest.h>

#include <algorithm>

#include "support/library.hpp"

namespace orrery::test {
namespace {

using app::gaussian;
using Wide = long double;

template <class T>
constexpr Wide kLimit = sizeof(T) == sizeof(float) ? 5e-6L : 1e-13L;

Wide frobenius(const Matrix3<Wide>& m) { return std::sqrt(inner(m, m)); }

template <class T>
Matrix3<T> diagonal(Vector3<T> s) {
  return {{s.x, 0, 0}, {0, s.y, 0}, {0, 0, s.z}};
}

struct Worst {
  Wide reconstruction = 0;
  int wrong = 0;
};

/// Counts the decompositions that break any part of their contract.
template <class T>
void check_all(Context& context, const std::vector<Matrix3<T>>& matrices, Worst& worst) {
  std::vector<Svd3<T>> decompositions(matrices.size());
  svd3x3(context, matrices, decompositions);
  for (std::size_t i = 0; i < matrices.size(); ++i) {
    const auto& [u, s, v] = decompositions[i];
    const Matrix3<Wide> a = cast<Wide>(matrices[i]);
    const Matrix3<Wide> product = cast<Wide>(u) * diagonal(cast<Wide>(s)) * transpose(cast<Wide>(v));
    const Wide error = frobenius(product + -1.0L * a) / greater(frobenius(a), 1e-1000L);
    const auto rotation = [](const Matrix3<T>& m) {
      const Matrix3<Wide> miss = cast<Wide>(m * transpose(m) + T{-1} * Matrix3<T>::identity());
      return frobenius(miss) < 2 * kLimit<T> && determinant(m) > 0;
    };
    worst.reconstruction = greater(worst.reconstruction, error);
    worst.wrong += error <= kLimit<T> && rotation(u) && rotation(v) && s.x >= s.y && s.y >= std::abs(s.z) ? 0 : 1;
  }
}

}  // namespace

TEST_SUITE_BEGIN("library");

TEST_CASE_TEMPLATE("SVD of four million Gaussian matrices", T, float, double) {
  Context context = make_context();
  Random random(8, 0);
  const auto row = [&] { return cast<T>(Vec3d{gaussian(random), gaussian(random), gaussian(random)}); };
  std::vector<Matrix3<T>> matrices(250'000);
  Worst worst;
  for (int batch = 0; batch < 16; ++batch) {
    std::ranges::generate(matrices, [&] { return Matrix3<T>{row(), row(), row()}; });
    check_all(context, matrices, worst);
  }
  CHECK(worst.wrong == 0);
  MESSAGE("worst relative reconstruction error: ", static_cast<double>(worst.reconstruction));
}

TEST_CASE_TEMPLATE("SVD of low rank, repeated values and reflections, at any scale", T, float, double) {
  Context context = make_context();
  Random random(9, 0);
  std::vector<Vec3d> spectra{{0, 0, 0}, {1, 0, 0}, {2, 1, 0},  {1, 1, 0},  {1, 1, 1},
                             {2, 1, 1}, {2, 2, 1}, {1, 1, -1}, {3, 2, -1}, {2, 1, -1}};
  for (int digits = 1; digits < 20; ++digits) {
    const double gap = std::pow(10.0, -digits);
    spectra.insert(
        spectra.end(),
        {{1 + 2 * gap, 1 + gap, 1}, {1 + gap, 1, 0.5}, {2, 1 + gap, -1}, {1, gap, gap}, {1, gap, gap * gap}});
  }
  for (const Vec3d& spectrum : spectra) {
    CAPTURE(spectrum.x);
    CAPTURE(spectrum.y);
    CAPTURE(spectrum.z);
    std::vector<Matrix3<T>> matrices;
    for (int i = 0; i < 3100; ++i) {
      const double scale = std::pow(10.0, i % 31 - 15);
      // The first few have exact zeros, on the diagonal and off it.
      const auto turn = [&] {
        if (i < 62) return i < 31 ? Mat3d::identity() : Mat3d{{0, 1, 0}, {0, 0, 1}, {1, 0, 0}};
        return app::random_rotation(random);
      };
      const Mat3d left = turn() * diagonal(scale * spectrum);
      matrices.push_back(cast<T>(left * turn()));
      const Vec3d s = (1 / scale) * cast<double>(svd3x3(matrices.back()).s);
      REQUIRE(norm(s - spectrum) <= static_cast<double>(kLimit<T>) * spectrum.x);
    }
    Worst worst;
    check_all(context, matrices, worst);
    CHECK(worst.wrong == 0);
  }
}

TEST_CASE_TEMPLATE("SVD of every matrix of -1, 0 and 1", T, float, double) {
  Context context = make_context();
  std::vector<Matrix3<T>> matrices;
  const auto row = [](int code) { return cast<T>(Vector3<int>{code % 3 - 1, code / 3 % 3 - 1, code / 9 % 3 - 1}); };
  matrices.reserve(19683);
  for (int code = 0; code < 19683; ++code) matrices.push_back({row(code), row(code / 27), row(code / 729)});
  Worst worst;
  check_all(context, matrices, worst);
  CHECK(worst.wrong == 0);
}

TEST_CASE_TEMPLATE("the least-squares solution is the shortest, at every rank", T, float, double) {
  Workbench bench;
  Random random(10, 0);
  std::vector<Matrix3<T>> a;
  std::vector<Vector3<T>> b;
  std::vector<Vec3d> expected;
  for (int i = 0; i < 4000; ++i) {
    const Mat3d u = app::random_rotation(random);
    const Mat3d v = app::random_rotation(random);
    const Vec3d kept = cast<double>(Vector3<bool>{i % 4 > 0, i % 4 > 1, i % 4 > 2});
    const double scale = std::pow(10.0, i % 31 - 15);
    a.push_back(cast<T>(u * diagonal(scale * Vec3d{4 * kept.x, 2 * kept.y, -kept.z}) * transpose(v)));
    b.push_back(cast<T>(u * (scale * Vec3d{4, 4, 4})));
    expected.push_back(v * Vec3d{kept.x, 2 * kept.y, -4 * kept.z});
  }
  std::vector<Vector3<T>> x(a.size());
  solve3x3(bench.context, bench.upload(a), b, x);
  for (std::size_t i = 0; i < x.size(); ++i) {
    REQUIRE(norm(cast<double>(x[i]) - expected[i]) < 10 * static_cast<double>(kLimit<T>));
    REQUIRE(norm(cast<double>(solve3x3(a[i], b[i])) - expected[i]) < 10 * static_cast<double>(kLimit<T>));
  }
  CHECK(solve3x3(diagonal<T>({100, 10, 1}), Vector3<T>{1, 1, 1}, T{0.0625}).z == 0);
}

TEST_CASE("a matrix with a NaN gives NaN, not a plausible answer") {
  for (int i = 0; i < 9; ++i) {
    std::array<float, 9> entries{1, 0, 0, 0, 2, 0, 0, 0, 3};
    entries[i] = std::nanf("");
    const auto matrix = std::bit_cast<Mat3>(entries);
    CHECK(std::isnan(svd3x3(matrix).s.x));
    CHECK(std::isnan(solve3x3(matrix, {1, 1, 1}).x));
  }
}

TEST_SUITE_END();

}  // namespace orrery::test
