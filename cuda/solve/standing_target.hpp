// A target that stands still is a part of the scene, and the map may then know better than it does.
#pragma once

#include "slam/map/target_alignment.hpp"

namespace orrery {

/// If the target stood still through these frames, but was too small to tell their poses well: the alignment that puts
/// it where the map's own cameras see its corners.
std::optional<Sim3> align_by_weak_target(const std::vector<PosePair>& pairs);

}  // namespace orrery
