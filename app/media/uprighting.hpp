#pragma once

namespace orrery::app {

/// How to make a frame upright: swap x and y if `transposed`, then mirror the result.
struct Uprighting {
  bool transposed = false, mirror_x = false, mirror_y = false;

  bool needed() const { return transposed || mirror_x || mirror_y; }
};

}  // namespace orrery::app
