// A frame's result as messages of Open Sound Control.
#pragma once

#include <cstdint>
#include <vector>

#include "orrery/tracking_result.hpp"

namespace orrery::app {

using OscMessage = std::vector<std::uint8_t>;

/// The state comes first, since it says what the poses mean.
std::vector<OscMessage> osc_messages(long frame, const TrackingResult& result);

}  // namespace orrery::app
