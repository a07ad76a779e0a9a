// How a decoded frame lies in memory.
#pragma once

#include <cstddef>

namespace orrery {

enum class PixelLayout {
  kNv12,  ///< A plane of luma, then one of interleaved U and V at half the size. Even width and height.
  kYuyv,  ///< Y, U, Y, V for each pair of pixels. Even width.
  kRgba,
};

/// An upright frame with tightly packed rows.
struct FrameFormat {
  int width = 0, height = 0;
  PixelLayout layout = PixelLayout::kRgba;
  /// The shares of red and blue in luma; the defaults are BT.601's.
  float luma_red = 0.299F, luma_blue = 0.114F;
  bool full_range = false;

  std::size_t bytes() const {
    const std::size_t pixels = static_cast<std::size_t>(width) * static_cast<std::size_t>(height);
    return layout == PixelLayout::kNv12 ? pixels * 3 / 2 : pixels * (layout == PixelLayout::kYuyv ? 2 : 4);
  }
};

}  // namespace orrery
