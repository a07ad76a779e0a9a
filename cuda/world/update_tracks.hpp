// Brings the frame's tracks up to date with the map.
#pragma once

#include "world/cartographer.hpp"

namespace orrery {

/// Tracks take their places from the map, or follow its newest keyframe. Recalled landmarks get slots, which are
/// returned: those need their looks.
std::vector<int> update_tracks(Tracks& tracks, const WorldMap& map, const MapNews& news);

}  // namespace orrery
