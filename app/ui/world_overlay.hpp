// Shows where the world lies, over the AR view.
#pragma once

#include "ui/desk.hpp"
#include "ui/view_map.hpp"

namespace orrery::app {

/// The draft's clicks, and for a solved clip a grid on the floor and the axes at the origin.
void show_world(const Desk& desk, const WorldDraft& draft, const ViewMap& map);

}  // namespace orrery::app
