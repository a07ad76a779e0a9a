#pragma once

#include "ui/panels.hpp"
#include "ui/window.hpp"

namespace orrery::app {

/// Plays the source in the window until that is closed or the loop must stop. The Save button writes to
/// `panorama_path`, or if that is empty to a new file in the current folder.
void run_interactive(Window& window, Panels& panels, FrameLoop& loop, const std::string& panorama_path);

}  // namespace orrery::app
