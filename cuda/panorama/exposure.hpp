// Exposure, white balance, vignetting and sharpness, from what overlapping views show of the same things.
#pragma once

#include "panorama/views.hpp"

namespace orrery {

/// Sets the vignetting, and each view's gain and sharpness. The set is on the host. The gains' logarithms have a mean
/// of zero, so the panorama is exposed like the middle of the mean view.
void even_out(ViewSet& set);

}  // namespace orrery
