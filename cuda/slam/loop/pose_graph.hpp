// Spreads a loop's correction over its keyframes.
#pragma once

#include "slam/map/sparse_map.hpp"

namespace orrery {

/// A Sim3 pose graph (Strasdat, Montiel and Davison, 2010). Gives the correction of each keyframe of the newest one's
/// submap after `held`, such that the newest gets `correction` and neighbours keep their relation as well as they can.
std::map<int, Sim3> optimise_pose_graph(const SparseMap& map, int held, const Sim3& correction);

}  // namespace orrery
