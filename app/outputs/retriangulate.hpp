// Fits a map's points to the views that are exported.
#pragma once

#include "orrery/map.hpp"

namespace orrery::app {

/// The solve placed each point by other frames, and by a rolling shutter that the exported camera lacks. This moves it
/// to fit its observations, drops those that still miss by far more than most, and drops a point with fewer than two.
void retriangulate(Map& map);

}  // namespace orrery::app
