#pragma once

#include "cli/command_line.hpp"

namespace orrery::app {

/// Does the whole run, and returns true, if its source is a set of photos and all that is wanted comes from solving
/// that: the panorama, the poses and the camera. Otherwise the frames must be tracked one by one.
bool run_on_photos(const RunOptions& options);

}  // namespace orrery::app
