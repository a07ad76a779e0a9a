// What a run says of its final solution.
#pragma once

#include <string>
#include <vector>

#include "orrery/solution.hpp"

namespace orrery::app {

struct SolveSummary {
  std::vector<std::string> warnings;
  std::string text;  ///< What was solved, how well, and what the footage could not tell.
};

/// With `tagged`, the first guess of the focal length was the file's own.
SolveSummary summarise(const Solution& solution, bool tagged);

/// As in "the focal length was estimated as 500 px".
std::string describe_focal(FocalSource source, float focal_px, bool tagged);

}  // namespace orrery::app
