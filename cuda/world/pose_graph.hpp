// Spreads a loop's correction over its keyframes, with Ceres.
#pragma once

#include "world/world_map.hpp"

namespace orrery {

/// What each keyframe of the newest one's island after `held` must be carried by, for the newest to be carried by
/// `correction` while neighbours keep their relation as well as they can.
std::map<int, Similarity> spread_correction(const WorldMap& map, int held, const Similarity& correction);

}  // namespace orrery
