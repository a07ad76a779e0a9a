// The kernels that solve the reduced camera system: a right-looking Cholesky factorisation of its tiles, in doubles.
// A matrix that is not positive gives a solution that is not finite.
#pragma once

#include "bundle/outer_products.hpp"
#include "bundle/tiles.hpp"
#include "exec/team.hpp"

namespace orrery {

/// One team for each tile of a column. With the tile on the diagonal as L L^T, the others are multiplied by L^-T, and
/// L^-T itself goes to `inverses`.
struct FactorColumn {
  static constexpr int kThreads = 256;

  struct Scratch {
    std::array<std::array<double, std::size_t{2} * kBand>, kBand>
        columns;  ///< Of the diagonal tile, above the own one.
  };

  TilePattern pattern;
  int column;
  Tile* tiles;
  Tile* inverses;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team, Scratch& s) const {
    const Tile& diagonal = tiles[pattern.column_begin[column]];
    Tile& own = team.index() == 0 ? inverses[column] : tiles[pattern.column_begin[column] + team.index()];
    team.for_each(kBand, kBand, [&](int row, int j) {
      s.columns[j][row] = row >= j ? diagonal[j * kBand + row] : 0;
      s.columns[j][kBand + row] = team.index() == 0 ? (row == j ? 1 : 0) : own[j * kBand + row];
    });
    for (int k = 0; k + 1 < kBand; ++k) {
      const double inverse_pivot = 1 / s.columns[k][k];
      const double* known = s.columns[k].data();
      team.for_each(2 * kBand, kBand - 1 - k, [&](int row, int j) {
        s.columns[k + 1 + j][row] -= known[row] * (known[k + 1 + j] * inverse_pivot);
      });
    }
    team.for_each(kBand, [&](int j) { s.columns[j][0] = 1 / std::sqrt(s.columns[j][j]); });
    team.for_each(kBand, kBand,
                  [&](int row, int j) { own[j * kBand + row] = s.columns[j][kBand + row] * s.columns[j][0]; });
  }
};

/// One team for each pair of the tiles below a factored column's diagonal. It takes their product from a later tile.
struct UpdateTiles {
  using Block = RegisterBlock<double>;
  static constexpr int kThreads = 32;
  static_assert(kThreads * Block::kRows * Block::kColumns == kBand * kBand);

  TilePattern pattern;
  int column;
  Tile* tiles;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team) const {
    int lower = 0;
    int upper = team.index();
    while (upper > lower) upper -= ++lower;
    lower += pattern.column_begin[column] + 1;
    upper += pattern.column_begin[column] + 1;
    Tile& tile = tiles[pattern.find(pattern.rows[lower], pattern.rows[upper])];
    const int top = pattern.rows[lower] == pattern.border() ? kBorderShift + GradientRow::kLens : 0;
    team.for_each(kThreads, [&](int item) {
      const int row = item % (kBand / Block::kRows) * Block::kRows;
      const int first = item / (kBand / Block::kRows) * Block::kColumns;
      if (row + Block::kRows <= (lower == upper ? greater(top, first) : top)) return;
      const Block product = sum_outer_products<double, kBand, kBand>(1, [&](int /*i*/) {
        return Factors<double>{&tiles[lower][row], &tiles[upper][first]};
      });
      for (int j = 0; j < Block::kColumns; ++j) {
        for (int k = 0; k < Block::kRows; ++k) tile[(first + j) * kBand + row + k] -= product.columns[j][k];
      }
    });
  }
};

/// One team. The solution has -1 in the place of the right side.
struct SubstituteBack {
  static constexpr int kThreads = 256;
  static constexpr int kShares = kThreads / kBand;

  struct Scratch {
    std::array<std::array<double, kBand>, kShares> shares;
  };

  TilePattern pattern;
  const Tile* tiles;
  const Tile* inverses;
  double* solution;
  float* rounded;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team, Scratch& s) const {
    const double* last = &inverses[pattern.border()][(kBand - 1) * kBand];
    team.for_each(kBand, [&](int row) { solution[pattern.border() * kBand + row] = -last[row] / last[kBand - 1]; });
    for (int band = pattern.border() - 1; band >= 0; --band) {
      team.for_each(kBand, kShares, [&](int j, int share) {
        double total = 0;
        for (int i = pattern.column_begin[band] + 1 + share; i < pattern.column_begin[band + 1]; i += kShares) {
          for (int k = 0; k < kBand; ++k) total += tiles[i][j * kBand + k] * solution[pattern.rows[i] * kBand + k];
        }
        s.shares[share][j] = total;
      });
      team.for_each(kBand, [&](int j) {
        for (int share = 1; share < kShares; ++share) s.shares[0][j] += s.shares[share][j];
      });
      team.for_each(kBand, [&](int row) {
        double total = 0;
        for (int j = 0; j < kBand; ++j) total -= inverses[band][j * kBand + row] * s.shares[0][j];
        solution[band * kBand + row] = total;
      });
    }
    team.for_each(pattern.bands * kBand, [&](int i) { rounded[i] = static_cast<float>(solution[i]); });
  }
};

}  // namespace orrery
