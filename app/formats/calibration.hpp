// Calibrations in OpenCV's YAML and JSON, and in ROS's camera_info.
#pragma once

#include <filesystem>
#include <string>

#include "math/camera.hpp"
#include "orrery/calibration.hpp"

namespace orrery::app {

/// Horizontal, in degrees, of a camera whose frames are tracked.
constexpr int kMinFieldOfView = 1;
constexpr int kMaxFieldOfView = 170;

/// What those limits apply to: that of the camera without its lens.
float field_of_view(const Camera& camera);

/// The calibration for frames of the given size. One made at another size of the same shape is rescaled.
Camera read_calibration(const std::filesystem::path& path, int width, int height);

/// At the size that it was made for, and however long its lens.
Calibration read_calibration(const std::filesystem::path& path);

/// OpenCV's YAML.
std::string format_calibration(const Camera& camera);

}  // namespace orrery::app
