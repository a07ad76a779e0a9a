// Works out, on the host, which tiles a bundle's reduced camera system has, and what is added to each.
#pragma once

#include "bundle/tiles.hpp"

namespace orrery {

/// The arrays of a BundleStructure.
struct BundleLayout {
  std::vector<int> point_begin, view_begin, by_view, view_column, free_view, slab_begin, slab_band;
  std::vector<int> column_begin, rows, columns, pair_begin;
  std::vector<SlabPair> pairs;

  BundleLayout(const Bundle& bundle, const BundleFreedom& freedom);

  int bands() const { return static_cast<int>(column_begin.size()) - 1; }

 private:
  void index_observations(const Bundle& bundle);
  void list_slabs(const Bundle& bundle, int border);
  void list_tiles(int bands);
};

}  // namespace orrery
