#pragma once

#include "ui/panels.hpp"
#include "ui/window.hpp"

namespace orrery::app {

/// Plays the source in the window until that is closed or the loop must stop. The Save button writes a new
/// numbered file each time, named after `panorama_path`, or panorama-N.jpg if that is empty.
void run_interactive(Window& window, Panels& panels, FrameLoop& loop, const std::string& panorama_path);

}  // namespace orrery::app
