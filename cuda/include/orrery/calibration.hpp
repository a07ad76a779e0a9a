#pragma once

#include <array>

namespace orrery {

/// A camera in OpenCV's model: x right, y down, z forward, and the centre of the first pixel at (0, 0).
struct Calibration {
  int width = 0, height = 0;
  float fx = 0, fy = 0, cx = 0, cy = 0, skew = 0;
  std::array<float, 8> distortion{};  ///< k1, k2, p1, p2, k3, k4, k5, k6.
};

}  // namespace orrery
