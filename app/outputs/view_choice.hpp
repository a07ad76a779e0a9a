// Which frames a splat or a NeRF should be trained on.
#pragma once

#include <span>

#include "media/image_file.hpp"
#include "orrery/solution.hpp"

namespace orrery::app {

/// Cuts the `frames`, which are in order, into `count` stretches of equal motion, or into single frames if there are
/// fewer. It returns the middle part of each, so that any choice among them is evenly spread.
std::vector<std::span<const std::size_t>> spread_over_motion(const Solution& solution,
                                                             std::span<const std::size_t> frames, std::size_t count);

/// Only comparable between pictures of nearly one view.
double sharpness(const Picture& picture);

}  // namespace orrery::app
