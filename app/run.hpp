#pragma once

#include "command_line.hpp"

namespace orrery::app {

/// The command `orrery run`. If it fails after it has begun, the outputs still hold what was done.
void run(const RunOptions& options);

}  // namespace orrery::app
