#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

namespace orrery::app {

/// How to make a frame upright: swap x and y if `transposed`, then mirror the result.
struct Uprighting {
  bool transposed = false, mirror_x = false, mirror_y = false;

  bool operator==(const Uprighting&) const = default;

  bool needed() const { return transposed || mirror_x || mirror_y; }
  Uprighting inverse() const { return transposed ? Uprighting{true, mirror_y, mirror_x} : *this; }

  /// This one, and `next` after it.
  Uprighting then(Uprighting next) const {
    return {transposed != next.transposed, (next.transposed ? mirror_y : mirror_x) != next.mirror_x,
            (next.transposed ? mirror_x : mirror_y) != next.mirror_y};
  }

  /// Copies a plane whose elements have `kBytes`. The size is the upright one, and the strides are in bytes.
  template <std::ptrdiff_t kBytes>
  void copy(const std::uint8_t* from, std::ptrdiff_t from_stride, std::uint8_t* to, std::ptrdiff_t to_stride, int width,
            int height) const {
    const std::ptrdiff_t step_x = transposed ? from_stride : kBytes;
    const std::ptrdiff_t step_y = transposed ? kBytes : from_stride;
    for (std::ptrdiff_t y = 0; y < height; ++y) {
      const std::uint8_t* line = from + (mirror_y ? height - 1 - y : y) * step_y;
      std::uint8_t* row = to + y * to_stride;
      for (std::ptrdiff_t x = 0; x < width; ++x)
        std::memcpy(row + x * kBytes, line + (mirror_x ? width - 1 - x : x) * step_x, kBytes);
    }
  }
};

}  // namespace orrery::app
