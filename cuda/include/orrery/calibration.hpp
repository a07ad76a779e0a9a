#pragma once

#include <array>

namespace orrery {

enum class LensModel {
  kRational,  ///< That of cv::projectPoints; ROS's plumb_bob and rational_polynomial.
  kFisheye,   ///< That of cv::fisheye; ROS's equidistant. With no distortion it is still no pinhole.
};

/// A camera in OpenCV's model: x right, y down, z forward, and the centre of the first pixel at (0, 0).
struct Calibration {
  int width = 0, height = 0;
  float fx = 0, fy = 0, cx = 0, cy = 0, skew = 0;
  std::array<float, 8> distortion{};  ///< k1, k2, p1, p2, k3, k4, k5, k6. Of a fisheye: k1, k2, k3, k4, and zeros.
  LensModel lens_model = LensModel::kRational;
  /// The last six of OpenCV's 14 coefficients: s1, s2, s3, s4, tauX and tauY. A fisheye has none.
  std::array<float, 6> prism_and_tilt{};
};

}  // namespace orrery
