// Calibrations in OpenCV's YAML and JSON, and in ROS's camera_info.
#pragma once

#include <filesystem>
#include <string>

#include "math/camera.hpp"

namespace orrery::app {

/// The calibration for frames of the given size. One made at another size of the same shape is rescaled.
Camera read_calibration(const std::filesystem::path& path, int width, int height);

/// OpenCV's YAML.
std::string format_calibration(const Camera& camera);

}  // namespace orrery::app
