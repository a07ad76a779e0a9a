// Calibration files: choosing a camera from one, fitting it to a source's frames, and writing one.
#pragma once

#include <string>

#include "camera/camera.hpp"
#include "media/uprighting.hpp"
#include "orrery/calibration.hpp"

namespace orrery::app {

/// Horizontal, in degrees, of a camera whose frames are tracked.
constexpr int kMinFieldOfView = 1;
constexpr int kMaxFieldOfView = 170;

/// What those limits apply to: that of the camera without its lens.
float field_of_view(const Camera& camera);

/// Whether it matters which way up the sensor was, since the principal point would be elsewhere.
bool is_off_centre(const Camera& camera);

/// The frames that a calibration is wanted for.
struct FrameShape {
  int width = 0, height = 0;  ///< Upright.
  Uprighting turn;            ///< That made them so.
  double pixel_aspect = 1;
};

/// `choice` is FILE, or FILE:CAMERA to name one of several. Otherwise it is the first that fits the frames, with a
/// warning. One made at another size of the same shape is rescaled, and one made before the frames were turned on their
/// side is turned. Throws a FileError.
Camera read_calibration(const std::string& choice, const FrameShape& frames);

struct OwnSizeCalibration : Calibration {
  bool states_size = false;  ///< Otherwise it is guessed from the principal point.
};

/// At the size that it was made for, and however long its lens.
OwnSizeCalibration read_calibration(const std::string& choice);

/// The FILE of such a choice, and its CAMERA if it has one.
std::string calibration_file(const std::string& choice);
std::string camera_in(const std::string& choice);

/// As `read_calibration`, from a file's bytes. `camera` may be empty.
Camera parse_calibration(std::string_view bytes, const std::string& file, const std::string& camera,
                         const FrameShape& frames);

/// OpenCV's YAML.
std::string format_calibration(const Camera& camera);

/// Whether a file starts just so. OpenCV itself gives whole numbers a point.
bool is_own_calibration(std::string_view start);

}  // namespace orrery::app
