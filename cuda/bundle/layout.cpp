#include "bundle/layout.hpp"

#include <numeric>

#include "exec/team.hpp"

namespace orrery {

BundleLayout::BundleLayout(const Bundle& bundle, const BundleFreedom& freedom) {
  const int each = kBand / freedom.view_terms();
  for (int view = 0; view < std::ssize(bundle.views); ++view) {
    const auto rank = static_cast<int>(free_view.size());
    view_column.push_back(bundle.views[view].held ? -1 : rank / each * kBand + rank % each * freedom.view_terms());
    if (!bundle.views[view].held) free_view.push_back(view);
  }
  const int border = divide_up(static_cast<int>(free_view.size()), each);
  index_observations(bundle);
  list_slabs(bundle, border);
  list_tiles(border + 1);
}

void BundleLayout::index_observations(const Bundle& bundle) {
  point_begin.resize(bundle.points.size() + 1);
  view_begin.resize(bundle.views.size() + 1);
  for (const BundleObservation& seen : bundle.observations) {
    ++point_begin[seen.point + 1];
    ++view_begin[seen.view + 1];
  }
  std::partial_sum(point_begin.begin(), point_begin.end(), point_begin.begin());
  std::partial_sum(view_begin.begin(), view_begin.end(), view_begin.begin());
  by_view.resize(bundle.observations.size());
  std::vector<int> next = view_begin;
  for (int i = 0; i < std::ssize(by_view); ++i) by_view[next[bundle.observations[i].view]++] = i;
}

void BundleLayout::list_slabs(const Bundle& bundle, int border) {
  for (std::size_t point = 0; point < bundle.points.size(); ++point) {
    slab_begin.push_back(static_cast<int>(slab_band.size()));
    if (bundle.points[point].held) continue;
    int last = -1;
    for (int i = point_begin[point]; i < point_begin[point + 1]; ++i) {
      const int column = view_column[bundle.observations[i].view];
      if (column >= 0 && column / kBand != last) slab_band.push_back(last = column / kBand);
    }
    slab_band.push_back(border);
  }
  slab_begin.push_back(static_cast<int>(slab_band.size()));
}

void BundleLayout::list_tiles(int bands) {
  const auto for_each_pair = [&](auto visit) {
    for (std::size_t point = 0; point + 1 < slab_begin.size(); ++point) {
      for (int a = slab_begin[point]; a < slab_begin[point + 1]; ++a) {
        for (int b = a; b < slab_begin[point + 1]; ++b) visit(SlabPair{b, a});
      }
    }
  };
  std::vector<int> table(static_cast<std::size_t>(bands) * bands);  // First of counts, and then of places in `pairs`.
  const auto entry = [&](SlabPair pair) -> int& {
    return table[static_cast<std::size_t>(slab_band[pair.of_column]) * bands + slab_band[pair.of_row]];
  };
  for_each_pair([&](SlabPair pair) { ++entry(pair); });

  // Neighbours are tied by their zooms. So the factor fills a row from its first tile up to the diagonal.
  std::vector<bool> begun(bands);
  begun.back() = true;
  int total = 0;
  for (int column = 0; column < bands; ++column) {
    column_begin.push_back(static_cast<int>(rows.size()));
    for (int row = column; row < bands; ++row) {
      int& own = table[static_cast<std::size_t>(column) * bands + row];
      if (own > 0 || row <= column + 1) begun[row] = true;
      if (!begun[row]) continue;
      rows.push_back(row);
      columns.push_back(column);
      pair_begin.push_back(total);
      total += own;
      own = pair_begin.back();
    }
  }
  column_begin.push_back(static_cast<int>(rows.size()));
  pair_begin.push_back(total);
  pairs.resize(total);
  for_each_pair([&](SlabPair pair) { pairs[entry(pair)++] = pair; });
}

}  // namespace orrery
