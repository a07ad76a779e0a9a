// What to tell a user whose camera is not tracked well.
#pragma once

#include <optional>
#include <string>

#include "orrery/tracking_result.hpp"

namespace orrery::app {

/// A camera can be told to move. A file can only be filmed again.
enum class Footage { kBeingFilmed, kRecorded };

const char* advice_on_loss(LostReason reason, Footage footage);
constexpr const char* kFindRoomAdvice = "Show more of it, from near where it was mapped.";

const char* advice_on_parallax(Footage footage);

/// For an output whose camera has its axis in the middle. Nothing if this one's is near enough.
std::optional<std::string> advice_on_lens_shift(const Calibration& camera);

}  // namespace orrery::app
