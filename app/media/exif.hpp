#pragma once

#include <optional>
#include <string>

#include "media/uprighting.hpp"

namespace orrery::app {

struct ExifTags {
  int orientation = 1;
  float focal_px = 0;                                   ///< Zero if they do not tell.
  std::optional<float> log_exposure;                    ///< As a Photo's.
  std::string make, model, lens, date, time_zone;       ///< As they are written, or empty.
  std::optional<double> latitude, longitude, altitude;  ///< Degrees north and east, and metres.
};

/// From a focal length as it would be on 35 mm film.
double equivalent_focal_px(double millimetres, int width, int height);

/// From the EXIF block of a photo of this size.
ExifTags read_exif(std::string_view block, int width, int height);

/// The tags of a block that hold for all photos of a set: the date, the place, the camera and the author. The rest tell
/// of one photo's size, direction, exposure and focal length. Empty if the block is.
std::string exif_for_panorama(std::string_view block);

/// By the numbers that EXIF and TIFF share. Any other is taken for upright.
Uprighting from_orientation(int orientation);

}  // namespace orrery::app
