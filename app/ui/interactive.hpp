#pragma once

#include "ui/panels.hpp"
#include "ui/window.hpp"

namespace orrery::app {

/// Runs the window until that is closed or the loop must stop. Settings are stored as they change.
void run_interactive(Window& window, Panels& panels, Desk& desk, const std::function<void()>& store_settings);

}  // namespace orrery::app
