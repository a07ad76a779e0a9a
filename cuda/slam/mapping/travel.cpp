#include "slam/mapping/travel.hpp"

#include <algorithm>

namespace orrery {

void TravelJudge::judge(const SparseMap& map, const std::vector<int>& submap, const TravelOptions& options) {
  const KeyframePose& first = map.pose(submap.front());
  std::array<float, 6> travels{};  // Of pivots that lie ever farther behind the camera.
  float turn = 0;
  for (const int id : submap) {
    const KeyframePose& keyframe_pose = map.pose(id);
    if (!keyframe_pose.has_position()) continue;
    turn = std::max(turn, angle_between(first.rigid().rotation, keyframe_pose.rigid().rotation));
    for (std::size_t i = 0; i < travels.size(); ++i) {
      const Vec3 pivot{0, 0, -0.08F * static_cast<float>(i) / first.inverse_depth};
      travels.at(i) =
          std::max(travels.at(i), norm(keyframe_pose.rigid() * pivot - first.rigid() * pivot) * first.inverse_depth);
    }
  }
  const float beyond = std::ranges::min(travels) - options.min_travel;
  travelled_far_ = travelled_far_ || beyond > options.travel_per_radian * kPi;
  travel_.now = travelled_far_ || beyond > options.travel_per_radian * turn;
  travel_.told_focal = travel_.told_focal || (travel_.now && turn > options.min_telling_turn);
}

}  // namespace orrery
