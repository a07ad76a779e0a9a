// Says what is tracked and how well, or why nothing is, and what to do.
#pragma once

#include <string>
#include "orrery/solution.hpp"
#include "orrery/tracking_result.hpp"
#include "session/advice.hpp"

namespace orrery::app {

struct Status {
  enum class Health { kIdle, kGood, kDoubtful, kBad };

  Health health = Health::kIdle;
  std::string headline, detail, advice;
};

/// `target_name` is that of the target which is the world, or else of the first that was asked for; empty if none was.
Status describe_tracking(const TrackingResult& state, float error_px, const std::string& target_name, Footage footage);

/// Of one frame of a clip that is solved.
Status describe_solved(const Solution& solution, std::size_t frame);

}  // namespace orrery::app
