// Where a stitcher gets its views' pixels.
#pragma once

#include <span>

#include "panorama/patches.hpp"

namespace orrery {

/// A part of a picture, in device memory.
struct PictureWindow {
  ColourImage pixels;
  Vec2 top_left;
};

class Pictures {
 public:
  Pictures() = default;
  Pictures(const Pictures&) = delete;
  Pictures& operator=(const Pictures&) = delete;
  virtual ~Pictures() = default;

  /// How many pixels a tile should have.
  virtual int tile_pixels() const = 0;
  /// Before a drawing: the size of each view's picture, and all that will be asked for, by tile.
  virtual void expect(std::span<const Shrinking> sizes, std::span<const TilePatch> patches) = 0;
  /// It holds the patch's window, and lasts until the next call.
  virtual PictureWindow window(const TilePatch& patch) = 0;
};

}  // namespace orrery
