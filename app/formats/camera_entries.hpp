// The cameras that a calibration file lists, in whichever format. Failures are runtime errors without the file's name.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "orrery/calibration.hpp"

namespace orrery::app {

/// In our conventions. Its size is zero if the file does not state one.
struct StoredCamera {
  Calibration calibration;
  bool may_be_fisheye = false;  ///< It has four coefficients, and does not say of which model.
};

struct CameraEntry {
  std::string name;                    ///< May be empty, if it is the only one.
  std::function<StoredCamera()> read;  ///< Only now is it checked, so one that is not wanted can do no harm.
};

/// Any format that is a tree of keys.
std::vector<CameraEntry> list_keyed_cameras(std::string text);

/// COLMAP's cameras.txt and cameras.bin. Empty if it is neither.
std::vector<CameraEntry> list_colmap_cameras(std::string_view bytes);

/// Throws unless it is a whole number of pixels that a frame's side could have.
int to_side(double pixels, const std::string& what);

}  // namespace orrery::app
