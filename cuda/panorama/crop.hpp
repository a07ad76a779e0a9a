#pragma once

#include "panorama/plan.hpp"

namespace orrery {

/// The largest part of the plan's range in which every pixel is seen, to about a thousandth of its size. The cameras
/// are the plan's. Throws std::runtime_error if there is none.
PixelRange largest_full_range(const PanoramaPlan& plan, const std::vector<PlacedCamera>& cameras);

}  // namespace orrery
