// The kernels that linearise a bundle, and eliminate its points.
#pragma once

#include "bundle/outer_products.hpp"
#include "bundle/tiles.hpp"
#include "exec/team.hpp"

namespace orrery {

using RowPair = std::array<GradientRow, 2>;
/// The products of a view's gradient rows with themselves, column by column.
using ViewProducts = std::array<double, std::size_t{GradientRow::kSize} * GradientRow::kSize>;

/// One team for each view.
struct LineariseViews {
  static constexpr int kThreads = 128;
  using Scratch = ProductSum<GradientRow::kSize, kThreads>;

  BundleStructure structure;
  BundleEstimate estimate;
  RowPair* rows;
  ViewProducts* products;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team, Scratch& s) const {
    const int* own = structure.by_view + structure.view_begin[team.index()];
    const int count = structure.view_begin[team.index() + 1] - structure.view_begin[team.index()];
    const BundleLens lens = *estimate.lens;
    const BundleView view = estimate.views[team.index()];
    team.for_each(count, [&](int i) {
      const BundleObservation& seen = structure.observations[own[i]];
      rows[own[i]] = Reprojection(lens, view, estimate.points[seen.point], seen).linearise(structure.freedom);
    });
    s.gather<2>(
        team, count,
        [&](int i) {
          const auto* first = reinterpret_cast<const float*>(&rows[own[i]]);
          return Factors<float>{first, first};
        },
        [](int row, int column) { return row >= column; });
    team.for_each(static_cast<int>(s.total.size()), [&](int i) { products[team.index()][i] = s.total[i]; });
  }
};

/// The inverse of the Cholesky factor of a point's own normal equations. It is lower triangular.
ORRERY_HD Mat3 inverse_factor(const Mat3d& m) {
  const double a = 1 / std::sqrt(m.x.x);
  const Vec3d first{a, 0, 0};
  const double yx = m.y.x * a;
  const double zx = m.z.x * a;
  const double b = 1 / std::sqrt(m.y.y - yx * yx);
  const Vec3d second = b * (Vec3d{0, 1, 0} - yx * first);
  const double zy = (m.z.y - zx * yx) * b;
  const double c = 1 / std::sqrt(m.z.z - zx * zx - zy * zy);
  return cast<float>(Mat3d{first, second, c * (Vec3d{0, 0, 1} - zx * first - zy * second)});
}

/// Writes each point's slabs.
struct EliminatePoints {
  static constexpr int kThreads = 32;
  static constexpr float kLeastDamping = 1e-5F;  ///< A point's sums are floats.

  BundleStructure structure;
  const BundlePoint* points;
  const RowPair* rows;
  float damping;
  Slab* slabs;
  Mat3* inverse_factors;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team) const {
    const int first = team.index() * kThreads;
    team.for_each(lesser(kThreads, structure.points - first), [&](int i) {
      if (!points[first + i].held) eliminate(first + i);
    });
  }

  ORRERY_HD void eliminate(int index) const {
    constexpr int kPoint = GradientRow::kPoint;
    const int begin = structure.point_begin[index];
    const int end = structure.point_begin[index + 1];
    std::array<GradientRow, 3> sums{};
    for (int i = begin; i < end; ++i) {
      for (const GradientRow& row : rows[i]) {
        for (int k = 0; k < 3; ++k) {
          for (int j = 0; j < GradientRow::kSize; ++j) sums[k].values[j] += row.values[kPoint + k] * row.values[j];
        }
      }
    }
    const BundlePoint& point = points[index];
    sums[2].values[kPoint + 2] += square(point.depth_weight);
    sums[2].values[GradientRow::kMiss] +=
        square(point.depth_weight) * (point.likely_inverse_depth - point.inverse_depth);
    const auto own = [&](int k) {
      float* terms = &sums[k].values[kPoint];
      terms[k] = terms[k] * (1 + greater(damping, kLeastDamping)) + 1e-12F;
      return cast<double>(Vec3{terms[0], terms[1], terms[2]});
    };
    const auto column = [&](int j) { return Vec3{sums[0].values[j], sums[1].values[j], sums[2].values[j]}; };
    Mat3 factor = inverse_factor({own(0), own(1), own(2)});
    // A point at infinity that wants to go further keeps its depth.
    if (point.inverse_depth == 0 && dot(factor.z, column(GradientRow::kMiss)) < 0) factor.z = {};
    inverse_factors[index] = factor;

    Slab& border = slabs[structure.slab_begin[index + 1] - 1];
    for (int j = GradientRow::kLens; j < GradientRow::kSize; ++j) {
      for (int k = 0; k < 3; ++k) border.values[k * kBand + kBorderShift + j] = dot(factor.row(k), column(j));
    }
    const int terms = structure.freedom.view_terms();
    for (int i = begin, slab = structure.slab_begin[index]; i < end; ++i) {
      const int first = structure.view_column[structure.observations[i].view];
      if (first < 0) continue;
      if (structure.slab_band[slab] != first / kBand) ++slab;
      const float* x = rows[i][0].values.data();
      const float* y = rows[i][1].values.data();
      const Vec3 of_x = factor * Vec3{x[kPoint], x[kPoint + 1], x[kPoint + 2]};
      const Vec3 of_y = factor * Vec3{y[kPoint], y[kPoint + 1], y[kPoint + 2]};
      for (int k = 0; k < 3; ++k) {
        float* to = &slabs[slab].values[k * kBand + first % kBand];
        for (int j = 0; j < BundleFreedom::kMostViewTerms; ++j) {
          if (j < terms) to[j] = of_x[k] * x[j] + of_y[k] * y[j];
        }
      }
    }
  }
};

/// One team for each tile of the reduced camera system.
struct FillTiles {
  static constexpr int kThreads = 128;
  using Scratch = ProductSum<kBand, kThreads>;

  /// What a column of the system stands for.
  struct Unknown {
    int view;  ///< -1 in the border.
    int term;  ///< The column of a GradientRow, or -1 if the column only fills its band.
  };

  BundleStructure structure;
  BundleEstimate estimate;
  const ViewProducts* products;
  const Slab* slabs;
  float damping;
  Tile* tiles;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team, Scratch& s) const {
    const int row_band = structure.pattern.rows[team.index()];
    const int column_band = structure.pattern.columns[team.index()];
    const bool in_border = row_band == structure.pattern.border();
    const SlabPair* pairs = structure.pairs + structure.pair_begin[team.index()];
    s.gather<3>(
        team, structure.pair_begin[team.index() + 1] - structure.pair_begin[team.index()],
        [&](int i) {
          return Factors<float>{slabs[pairs[i].of_row].values.data(), slabs[pairs[i].of_column].values.data()};
        },
        [&](int row, int column) {
          return (!in_border || row + 8 == kBand) && (row_band > column_band || row >= column);
        });
    Tile& tile = tiles[team.index()];
    team.for_each(kBand * kBand, [&](int i) { tile[i] = -s.total[i]; });
    if (!in_border && row_band > column_band + (structure.freedom.zooms ? 1 : 0)) return;
    const int top = in_border && row_band > column_band ? kBorderShift + GradientRow::kLens : 0;
    team.for_each(kBand - top, kBand, [&](int x, int column) {
      const int row = top + x;
      if (row_band == column_band && row < column) return;
      const Unknown a = unknown_at(row_band, row);
      const Unknown b = unknown_at(column_band, column);
      const bool diagonal = row_band == column_band && row == column;
      double entry = a.term < 0 || b.term < 0 ? 0 : measured(a, b) + prior(a, b);
      // The right side's own entry has no part in the solution, and need only keep the matrix positive.
      if (diagonal) entry = a.term == GradientRow::kMiss ? 1e30 : entry * (1 + static_cast<double>(damping)) + 1e-9;
      tile[column * kBand + row] += entry;
    });
  }

  ORRERY_HD Unknown unknown_at(int band, int column) const {
    if (band == structure.pattern.border())
      return {-1, column - kBorderShift >= GradientRow::kLens ? column - kBorderShift : -1};
    const int terms = structure.freedom.view_terms();
    const int rank = band * (kBand / terms) + column / terms;
    if (column / terms == kBand / terms || rank >= structure.free_views) return {-1, -1};
    return {structure.free_view[rank], column % terms};
  }

  /// `a` is not before `b`.
  ORRERY_HD double measured(Unknown a, Unknown b) const {
    const int at = b.term * GradientRow::kSize + a.term;
    if (b.view >= 0) return a.view < 0 || a.view == b.view ? products[b.view][at] : 0;
    double total = 0;
    for (int view = 0; view < structure.views; ++view) total += products[view][at];
    return total;
  }

  ORRERY_HD double prior(Unknown a, Unknown b) const {
    const BundleFreedom& freedom = structure.freedom;
    const bool right_side = a.term == GradientRow::kMiss;
    if (b.view < 0) {
      if (b.term == GradientRow::kMiss || (!right_side && a.term != b.term)) return 0;
      const int term = freedom.lens_term(b.term - GradientRow::kLens);
      const LensPrior own = freedom.lens[term];
      return static_cast<double>(square(own.weight) * (right_side ? own.mean - estimate.lens->terms()[term] : 1));
    }
    if (!freedom.zooms || b.term != freedom.view_terms() - 1) return 0;
    float total = 0;
    for (int other = b.view - 1; other <= b.view + 1; other += 2) {
      if (other < 0 || other == structure.views) continue;
      const float weight = square(estimate.views[greater(other, b.view)].zoom_stiffness);
      if (right_side) total += weight * std::log(estimate.views[other].zoom / estimate.views[b.view].zoom);
      if (a.term == b.term) total += a.view == b.view ? weight : (a.view == other ? -weight : 0);
    }
    return static_cast<double>(total);
  }
};

}  // namespace orrery
