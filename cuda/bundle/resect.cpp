#include "bundle/resect.hpp"

#include "bundle/reprojection.hpp"
#include "math/samples.hpp"
#include "optim/least_squares.hpp"

namespace orrery {
namespace {

/// The N columns from `first` on.
template <int N>
void add_rows(const std::array<GradientRow, 2>& rows, int first, NormalEquations<N>& equations) {
  for (const GradientRow& row : rows) {
    std::array<float, N> gradient{};
    std::copy_n(row.values.begin() + first, N, gradient.begin());
    equations.add(gradient, row.values[GradientRow::kMiss], 1);
  }
}

template <int N>
std::optional<std::array<float, N>> damped_step(NormalEquations<N> equations) {
  for (int k = 0; k < N; ++k) {
    float& diagonal = equations.lower[NormalEquations<N>::at(k, k)];
    diagonal = diagonal * (1 + 1e-5F) + 1e-9F;
  }
  const Factorisation<N> factors(equations);
  return factors.regular() ? std::optional(factors.solve(equations.right)) : std::nullopt;
}

}  // namespace

// Both are inlined whole, so that no gradient is worked out that they do not use.
[[gnu::flatten]] BundleView resect(const BundleLens& lens, BundleView view, std::span<const Correspondence> matches,
                                   BundleFreedom freedom, int max_steps) {
  constexpr int kTerms = BundleFreedom::kMostViewTerms;
  constexpr float kSettled = 0.1F;  // A step that gains less of the cost is far smaller than the pose's own error.
  const float start_zoom = view.zoom;
  std::vector<float> misses;
  for (int count = 0; count < max_steps && !matches.empty(); ++count) {
    misses.clear();
    for (std::size_t i = 0; i < matches.size(); i += 1 + matches.size() / 64) {
      const auto& [point, seen] = matches[i];
      misses.push_back(Reprojection(lens, view, point, seen).error());
    }
    const float reach = median(misses);
    NormalEquations<kTerms> equations{};
    for (auto [point, seen] : matches) {
      seen.reach = std::max(seen.reach, reach);
      add_rows(Reprojection(lens, view, point, seen).linearise(freedom), 0, equations);
    }
    std::array<float, kTerms> of_zoom{};
    of_zoom.at(freedom.view_terms() - 1) = view.zoom_stiffness;
    if (freedom.zooms) equations.add(of_zoom, view.zoom_stiffness * std::log(start_zoom / view.zoom), 1);
    const std::optional<std::array<float, kTerms>> step = damped_step(equations);
    if (!step) break;
    float gain = 0;
    for (int k = 0; k < kTerms; ++k) gain += step->at(k) * equations.right[k];
    if (!std::isfinite(gain)) break;
    view = stepped(view, step->data(), freedom);
    if (gain < kSettled) break;
  }
  return view;
}

[[gnu::flatten]] float intersect(const BundleLens& lens, BundlePoint& point, std::span<const Sight> sights, int steps) {
  for (int count = 0; count < steps; ++count) {
    NormalEquations<3> equations{};
    for (const auto& [view, seen] : sights)
      add_rows(Reprojection(lens, *view, point, seen).linearise({}), GradientRow::kPoint, equations);
    equations.add({0, 0, point.depth_weight}, point.depth_weight * (point.likely_inverse_depth - point.inverse_depth),
                  1);
    std::optional<std::array<float, 3>> step = damped_step(equations);
    if (step && point.inverse_depth + step->at(2) < 0) {
      equations.add({0, 0, BundlePoint::kHoldingWeight}, -BundlePoint::kHoldingWeight * point.inverse_depth, 1);
      step = damped_step(equations);
    }
    if (!step) break;
    point = stepped(point, {step->at(0), step->at(1), step->at(2)});
  }
  float cost = 0;
  for (const auto& [view, seen] : sights) cost += Reprojection(lens, *view, point, seen).cost();
  return cost;
}

}  // namespace orrery
