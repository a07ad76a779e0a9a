// Bringing an image from the layout that another library keeps it in to the tracker's.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "orrery/context.hpp"

namespace orrery {

/// Steps are in bytes, and may be negative. So it describes RGB, BGR, planes and crops, and grey with equal `colours`.
struct StridedImage {
  const std::uint8_t* data = nullptr;
  int width = 0, height = 0;
  std::ptrdiff_t row_step = 0, pixel_step = 0;
  std::array<std::ptrdiff_t, 3> colours{0, 1, 2};  ///< From a pixel to its red, green and blue.
};

/// Writes its pixels row by row, as opaque RGBA. With CUDA, the image must be in device memory.
void convert_to_rgba(Context& context, const StridedImage& image, std::span<std::uint32_t> rgba);

}  // namespace orrery
