// The reduced camera system: a sparse symmetric matrix of dense tiles.
//
// A band of 32 columns holds the terms of as many consecutive free views as fit. The last band, the border, ends with
// the lens's terms and then the right side, so one factorisation also does the forward substitution.
#pragma once

#include "bundle/reprojection.hpp"

namespace orrery {

constexpr int kBand = 32;
/// From a GradientRow's columns to the border's.
constexpr int kBorderShift = kBand - GradientRow::kSize;

/// Column by column.
using Tile = std::array<double, std::size_t{kBand} * kBand>;

/// The tiles on and below the diagonal that are not zero in the Cholesky factor, by column and then by row.
struct TilePattern {
  int bands;
  const int* column_begin;  ///< For each band, and the end. The first tile of a column is on the diagonal.
  const int* rows;          ///< Of each tile.
  const int* columns;

  ORRERY_HD int border() const { return bands - 1; }

  ORRERY_HD int find(int row, int column) const {
    int low = column_begin[column];
    for (int high = column_begin[column + 1] - 1; low < high;) {
      const int middle = (low + high) / 2;
      rows[middle] < row ? low = middle + 1 : high = middle;
    }
    return low;
  }
};

/// One point's coupling to one band, times the inverse of the point's own Cholesky factor. The product of two is what
/// eliminating the point takes from their tile.
struct alignas(32) Slab {
  std::array<float, std::size_t{3} * kBand> values;  ///< A row for each of the point's terms.
};

struct SlabPair {
  int of_row, of_column;
};

/// What stays the same through an adjustment. The pointers are to device memory.
struct BundleStructure {
  BundleFreedom freedom;
  int views, points, observation_count, free_views;
  const BundleObservation* observations;
  const int* point_begin;  ///< Into `observations`, for each point, and the end.
  const int* view_begin;   ///< Likewise into
  const int* by_view;      ///< these indices of observations.
  const int* view_column;  ///< Of each view's first term, or -1 if it is held.
  const int* free_view;    ///< The views that are not held.
  const int* slab_begin;   ///< For each point, and the end. A point's slabs are by band, so the border's is the last.
  const int* slab_band;
  TilePattern pattern;
  const int* pair_begin;  ///< For each tile, and the end.
  const SlabPair* pairs;
};

/// The values of all that is adjusted, in device memory.
struct BundleEstimate {
  BundleLens* lens;
  BundleView* views;
  BundlePoint* points;
};

}  // namespace orrery
