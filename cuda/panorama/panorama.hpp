#pragma once

#include <cstdint>
#include <vector>

#include "panorama/projection.hpp"

namespace orrery {

/// A finished panorama, cropped to what was seen.
struct Panorama {
  Projection projection = Projection::kSphere;
  int turn_width = 0;  ///< Pixels in a full turn.
  /// Of the crop. For a sphere, in the whole image of `turn_width` by half of that.
  int left = 0, top = 0;
  int width = 0, height = 0;
  bool cut = false;                 ///< Some of what was seen lies beyond the edge of the plane or the cylinder.
  std::vector<std::uint32_t> rgba;  ///< All zero where nothing was seen.
};

}  // namespace orrery
