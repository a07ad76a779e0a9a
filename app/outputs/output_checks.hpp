// What is checked before the work starts, so that no output costs the user a file.
#pragma once

#include "cli/command_line.hpp"

namespace orrery::app {

/// Throws if an output could not be written, or would replace an input, another output or, without `overwrite`, a file
/// that is not Orrery's own of that kind. Changes nothing.
void check_outputs(OutputPaths paths, const std::vector<std::string>& inputs, bool overwrite);

}  // namespace orrery::app
