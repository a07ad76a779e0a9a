// Each view's thumbnail on the seams' grid, with what it costs to take each of its cells.
#pragma once

#include "panorama/seams.hpp"

namespace orrery {

enum class Exposure : std::uint8_t { kSound, kNearlyClipped, kClipped };

struct LayerCell {
  bool seen = false;
  bool speckled = false;  ///< Some of its pixels are clipped.
  bool smooth = false;    ///< No edge runs through it.
  std::array<Exposure, 3> exposure{};
  float clip_level = 0;  ///< The evened level at which it clips.
  Vec3 colour{};         ///< Evened out, in levels from 0 to about 1.
  float cost = 0;        ///< Of showing this view here.
  /// From 0 to 1, here or close by: how far other views agree on something else, and how far it is in any doubt.
  float outvoted = 0, strife = 0;
};

struct Layer {
  PixelRange range;  ///< From the grid's top left. Its columns wrap.
  int turn_width;
  std::vector<LayerCell> cells;

  /// Where it has a cell of the grid, or -1.
  int index_of(int x, int y) const {
    const int column = x - range.left + (x < range.left ? turn_width : 0);
    const int row = y - range.top;
    return column < range.width && row >= 0 && row < range.height ? row * range.width + column : -1;
  }

  /// Null if the view does not show that cell of the grid.
  const LayerCell* at(int x, int y) const {
    const int index = index_of(x, y);
    return index >= 0 && cells[index].seen ? &cells[index] : nullptr;
  }

  /// Calls `visit(x, y, index)` for the cells of the grid that it shows.
  template <class Visit>
  void for_each_seen(Visit visit) const {
    for (int row = 0, index = 0; row < range.height; ++row) {
      for (int x = range.left; x < range.left + range.width; ++x, ++index) {
        if (cells[index].seen) visit(x < turn_width ? x : x - turn_width, range.top + row, index);
      }
    }
  }
};

std::vector<Layer> make_layers(const ViewSet& set, const SeamGrid& grid);

/// Adds the cost of what most other views disagree with.
void vote(std::vector<Layer>& layers, const SeamGrid& grid);

}  // namespace orrery
