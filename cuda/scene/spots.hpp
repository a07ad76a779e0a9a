// Which keyframes were taken from one spot, and so belong in one panorama.
#pragma once

#include "scene/scene_map.hpp"
#include "scene/view_pair.hpp"

namespace orrery {

/// For each of `count` keyframes, the first of the group that the pairs join it to.
std::vector<int> group_keyframes(std::size_t count, const Pairs& pairs);

/// Pairs without parallax join the keyframes into groups. A group stands where its first keyframe was tracked from,
/// unless that step showed parallax. Returns, for each keyframe, the first one on its spot.
std::vector<int> find_spots(const SceneMap& map, const std::vector<ViewPair>& pairs);

/// Sets each keyframe's `left_out`. The spot with most views is in the panorama. Another one's views are, where they
/// show much that is new, unless it has only one, as each step of a walk does.
void leave_out_other_spots(SceneMap& map, const std::vector<int>& spots);

}  // namespace orrery
