// The inner loop of every matrix product in bundle adjustment.
#pragma once

#include <array>
#include <cstring>

#include "exec/portable.hpp"

namespace orrery {

/// A part of a matrix that fits in a thread's registers: eight columns, each as long as an AVX2 register.
template <class T>
struct RegisterBlock {
  static constexpr int kRows = 32 / sizeof(T);
  static constexpr int kColumns = 8;

  std::array<std::array<T, kRows>, kColumns> columns;
};

template <class T>
struct Factors {
  const T *rows, *columns;
};

/// The sum of rows columns^T over the `Factors` that `term(i)` gives for i below `count`, and over those that follow
/// each, `kStride` apart, to a depth of `kDepth`.
template <class T, int kDepth, int kStride, class Term>
ORRERY_HD RegisterBlock<T> sum_outer_products(int count, Term term) {
  using Block = RegisterBlock<T>;
  Block block{};
#ifdef __CUDACC__
  for (int i = 0; i < count; ++i) {
    const Factors<T> factors = term(i);
    for (int k = 0; k < kDepth * kStride; k += kStride) {
      for (int column = 0; column < Block::kColumns; ++column) {
        for (int row = 0; row < Block::kRows; ++row)
          block.columns[column][row] += factors.rows[k + row] * factors.columns[k + column];
      }
    }
  }
#else
  using Column [[gnu::vector_size(32)]] = T;  // Compilers do not keep plain arrays in vector registers.
  Column totals[Block::kColumns] = {};        // NOLINT(modernize-avoid-c-arrays): a template would drop the attribute
  for (int i = 0; i < count; ++i) {
    const Factors<T> factors = term(i);
    for (int k = 0; k < kDepth * kStride; k += kStride) {
      Column rows;
      std::memcpy(&rows, factors.rows + k, sizeof(rows));
      for (int column = 0; column < Block::kColumns; ++column) totals[column] += rows * factors.columns[k + column];
    }
  }
  std::memcpy(&block, totals, sizeof(block));
#endif
  return block;
}

/// Sums many outer products of vectors of `kSide` floats. Short runs are summed as floats, and the runs as doubles:
/// the Schur complement is a small difference of such sums.
template <int kSide, int kThreads>
struct ProductSum {
  using Block = RegisterBlock<float>;
  static constexpr int kAcross = kSide / Block::kColumns;
  static constexpr int kBlocks = kAcross * kAcross;
  static constexpr int kRuns = kThreads / kBlocks;
  static constexpr int kRun = 32;

  std::array<Block, kThreads> runs;
  std::array<double, std::size_t{kSide} * kSide> total;  ///< Column by column.

  /// As `sum_outer_products`. Blocks for whose first row and column `wanted` is false stay zero.
  template <int kDepth, class Team, class Term, class Wanted>
  ORRERY_TEAM void gather(Team& team, int count, Term term, Wanted wanted) {
    team.for_each(kSide * kSide, [&](int i) { total[i] = 0; });
    for (int first = 0; first < count; first += kRuns * kRun) {
      const int used = (count - first + kRun - 1) / kRun < kRuns ? (count - first + kRun - 1) / kRun : kRuns;
      team.for_each(used * kBlocks, [&](int item) {
        const int row = item % kAcross * Block::kRows;
        const int column = item % kBlocks / kAcross * Block::kColumns;
        const int begin = first + item / kBlocks * kRun;
        const int length = count - begin < kRun ? count - begin : kRun;
        runs[item] = sum_outer_products<float, kDepth, kSide>(wanted(row, column) ? length : 0, [&](int i) {
          const Factors<float> factors = term(begin + i);
          return Factors<float>{factors.rows + row, factors.columns + column};
        });
      });
      team.for_each(kAcross * kSide, [&](int item) {
        const int column = item / kAcross;
        const int block = column / Block::kColumns * kAcross + item % kAcross;
        for (int run = 0; run < used; ++run) {
          const auto& part = runs[run * kBlocks + block].columns[column % Block::kColumns];
          for (int k = 0; k < Block::kRows; ++k) total[item * Block::kRows + k] += static_cast<double>(part[k]);
        }
      });
    }
  }
};

}  // namespace orrery
