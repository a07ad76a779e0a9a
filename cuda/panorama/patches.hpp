// A panorama is drawn in tiles. This finds which parts of which pictures each tile needs.
#pragma once

#include "panorama/plan.hpp"
#include "panorama/seams.hpp"

namespace orrery {

/// What a texel is needed for, as bits.
enum Use : std::uint8_t {
  kOwns = 1,
  kStandsIn = 2,  ///< It is darker than the view that owns its place, and that is clipped there.
  kAverages = 4,
};

/// For each texel of a view: its `Use`, and the light that stands for what is clipped in it.
void find_uses(const ViewSet& set, const Seams& seams, int view, const Image<std::uint8_t>& uses,
               const Image<Vec3>& ceilings);

struct TileGrid {
  int width, height;  ///< Of each that is not at the right or the bottom.
  int across, down;

  PixelRange range_of(int tile, const PixelRange& whole) const {
    const int x = tile % across * width;
    const int y = tile / across * height;
    return {whole.left + x, whole.top + y, lesser(width, whole.width - x), lesser(height, whole.height - y)};
  }
};

/// What one view gives to one tile.
struct TilePatch {
  int tile, view;
  int uses;
  PixelRange part;    ///< Of the panorama, within the tile.
  PixelRange window;  ///< Of the view's picture, at the size that it is warped from.
};

/// For the `wanted` uses, by tile. Every texel is of use for `kAverages`.
std::vector<TilePatch> find_patches(const PanoramaPlan& plan, const TileGrid& tiles, int index, const View& view,
                                    const Shrinking& to_picture, const Image<const std::uint8_t>& uses, int wanted);

}  // namespace orrery
