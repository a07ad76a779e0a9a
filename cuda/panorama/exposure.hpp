// Exposure, white balance, vignetting and sharpness, from what overlapping views show of the same things.
#pragma once

#include <span>

#include "panorama/views.hpp"

namespace orrery {

/// Sets the vignetting, the white, and each view's gain and sharpness. The set is on the host, and has a Photo's
/// `log_exposure` for each view. The panorama is exposed like the middle of the mean view, or up to half a stop less
/// where that keeps the highlights which darker views measured. Beyond that, the white rises.
void even_out(ViewSet& set, std::span<const std::optional<float>> log_exposures);

}  // namespace orrery
