#pragma once

#include "math/image.hpp"

namespace orrery {

/// An image that kernels write for the renderer: a CUDA surface over one of Vulkan's images, or else plain memory.
struct PixelSink {
  ColourImage image;  ///< Its pixels are null if there is a surface.
  unsigned long long surface;

  ORRERY_HD void store(int x, int y, Rgba colour) const {
#ifdef __CUDA_ARCH__
    if (image.pixels == nullptr) return surf2Dwrite(colour, surface, x * static_cast<int>(sizeof(Rgba)), y);
#endif
    image(x, y) = colour;
  }
};

}  // namespace orrery
