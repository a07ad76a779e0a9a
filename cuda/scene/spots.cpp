#include "scene/spots.hpp"

#include <algorithm>
#include <numeric>

namespace orrery {

std::vector<int> group_keyframes(std::size_t count, const Pairs& pairs) {
  std::vector<int> groups(count);
  std::iota(groups.begin(), groups.end(), 0);
  for (const ViewPair* pair : pairs) {
    const int one = groups[pair->first];
    const int other = groups[pair->second];
    std::ranges::replace(groups, std::max(one, other), std::min(one, other));
  }
  return groups;
}

std::vector<int> find_spots(const SceneMap& map, const std::vector<ViewPair>& pairs) {
  std::vector<int> spots = group_keyframes(map.keyframes.size(), steady(pairs));
  for (int i = 0; i < std::ssize(spots); ++i) {
    const Keyframe& keyframe = map.keyframes[i];
    const bool moved =
        keyframe.parallax || std::ranges::any_of(pairs, [&](const ViewPair& pair) { return pair.second == i; });
    spots[i] = spots[i] == i && !moved ? spots[keyframe.bearing.keyframe] : spots[spots[i]];
  }
  return spots;
}

void leave_out_other_spots(SceneMap& map, const std::vector<int>& spots) {
  constexpr float kMostlyNew = 0.75F;
  std::vector<int> order(spots.size());
  std::vector<int> sizes(spots.size());
  std::iota(order.begin(), order.end(), 0);
  std::erase_if(order, [&](int i) { return map.keyframes[i].role == KeyframeRole::kDropped; });
  for (const int i : order) sizes[spots[i]] += map.keyframes[i].role == KeyframeRole::kTracked ? 1 : 0;
  std::ranges::stable_sort(order, std::greater(), [&](int i) { return std::pair(sizes[spots[i]], -spots[i]); });
  std::vector<int> taken;
  for (const int i : order) {
    const auto clashes = [&](int other) {
      return spots[other] != spots[i] &&
             view_distance(map.camera, map.scene_from(i), map.scene_from(other)) < kMostlyNew;
    };
    map.keyframes[i].left_out =
        spots[i] != spots[order.front()] && (sizes[spots[i]] < 2 || std::ranges::any_of(taken, clashes));
    if (!map.keyframes[i].left_out) taken.push_back(i);
  }
}

}  // namespace orrery
