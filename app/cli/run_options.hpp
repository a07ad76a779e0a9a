// The options of `orrery run`.
#pragma once

#include "cli/command_line.hpp"

namespace orrery::app {

Command parse_run(const std::vector<std::string>& arguments);

/// Throws a UsageError if one of them needs what is not tracked.
void check_tracked_for(const OutputPaths& outputs, TrackMode track);

}  // namespace orrery::app
