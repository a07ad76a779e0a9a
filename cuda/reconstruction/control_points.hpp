// Absolute orientation: puts a map into the frame of points whose places are known, such as those of a saved map.
#pragma once

#include "reconstruction/workshop.hpp"

namespace orrery {

/// Track i + 1 is at `known[i]`. If enough of them fit, they are held from now on, and it returns true. Each view
/// starts from its live pose and from this `lens`. The map may have been a pan, or a camera at rest.
bool hold_control_points(Reconstruction& map, std::span<const BundlePoint> known, const BundleLens& lens,
                         Workshop& workshop);

}  // namespace orrery
