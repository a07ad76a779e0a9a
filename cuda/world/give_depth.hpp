// Gives depth to keyframes that were taken for turns: at the start, and when the camera moves on after a turn on the
// spot.
#pragma once

#include "world/recogniser.hpp"
#include "world/two_views.hpp"

namespace orrery {

/// Places the keyframes from the first view on, and as many before it as see their landmarks.
void give_depth(WorldMap& map, Recogniser& recogniser, const TwoViews& views);

/// Places the newest keyframe by its landmarks of known depth, and gives the others theirs.
void relocate_newest(WorldMap& map, Recogniser& recogniser);

}  // namespace orrery
