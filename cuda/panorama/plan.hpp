// Lays out a panorama for saving, on the host.
#pragma once

#include <vector>

#include "panorama/layout.hpp"

namespace orrery {

struct PlannedView {
  Mat3 camera_from_panorama;
  PixelRange range;
};

struct PanoramaPlan {
  PixelRange range;
  bool cut;
  std::vector<PlannedView> views;
};

/// `scene_from_cameras` is not empty.
PanoramaPlan plan_panorama(Projection projection, int turn_width, const Camera& camera,
                           const std::vector<Mat3>& scene_from_cameras);

}  // namespace orrery
