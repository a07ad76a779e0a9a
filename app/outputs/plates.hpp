// Plates: frames without their lens's distortion and their rolling shutter. Each has its frame's size.
#pragma once

#include "media/image_file.hpp"
#include "outputs/exposure_geometry.hpp"

namespace orrery::app {

/// The pinhole of the plates. The scales are of each frame's own focal length.
struct PlateLens {
  float scale = 1;
  bool centred = false;  ///< Otherwise it keeps the principal point.

  Camera camera_for(const Camera& filmed) const;
  /// The widest centred one that shows nothing beyond the edges of these frames.
  static PlateLens within(const std::vector<ExposureGeometry>& frames);
  /// Theirs, widened if it must be to show all of a barrel lens's picture, by at most `kLeastScale`.
  static PlateLens around(const std::vector<ExposureGeometry>& frames);

  static constexpr float kLeastScale = 0.4F;
};

/// Where each of some pixels of the frame, spread over all of it, lies in its plate, less that pixel.
std::vector<Vec2> sample_displacements(const ExposureGeometry& frame, const PlateLens& lens);

/// Black where the frame shows nothing.
Picture make_plate(const Picture& picture, const ExposureGeometry& frame, const PlateLens& lens);

/// A 16-bit PNG that gives, for each pixel of the frame, its place in the plate: red from the left edge and green from
/// the bottom edge, as shares. Blue is one, or zero far outside the plate.
std::string make_st_map(const ExposureGeometry& frame, const PlateLens& lens);

}  // namespace orrery::app
