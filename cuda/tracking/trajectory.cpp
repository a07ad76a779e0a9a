#include "tracking/trajectory.hpp"

#include <utility>

namespace orrery {

Rigid Trajectory::Fix::at(float other_widening) const {
  if (other_widening == widening) return world_from_camera;
  return inverse(refocused(inverse(world_from_camera), widening / other_widening));
}

void Trajectory::add(double time, const TrackerState& state) {
  if (state.scene.contends) contender_time_ = time;
  if (state.scene.restarted && !std::exchange(restarted_, true)) {
    std::erase_if(entries_, [](const Entry& entry) { return !entry.on_target; });
    first_link_.reset();
    if (!target_seen_)
      entries_.push_back({last_fix_, contender_time_, false, true, {kContender}, {kContender}, Mat3::identity()});
  }
  if (state.state == TrackingState::kLost) return;
  target_seen_ = state.world_target >= 0;
  if (state.state == TrackingState::kTarget) last_fix_ = {state.world_from_camera, state.focal.widening};
  entries_.push_back({last_fix_, time, state.state == TrackingState::kTarget, !target_seen_, state.scene.bearing,
                      state.link.bearing, state.link.world_from_camera});
  if (!first_link_ && target_seen_ && state.link.known) first_link_ = entries_.back();
}

std::vector<TimedPose> Trajectory::poses(const SceneMap& map) const {
  std::vector<TimedPose> poses;
  for (const Entry& entry : entries_) {
    if (entry.on_target) {
      poses.push_back({entry.time, entry.last_fix.at(map.widening)});
      continue;
    }
    const bool moves_world = entry.before_target && target_seen_;
    if (moves_world && !first_link_) continue;
    const Entry& anchor = moves_world ? *first_link_ : entry;
    const Mat3 rotation =
        anchor.world_from_link * transpose(map.resolve_smoothly(anchor.link)) * map.resolve_smoothly(entry.bearing);
    poses.push_back({entry.time, {rotation, anchor.last_fix.at(map.widening).translation}});
  }
  return poses;
}

}  // namespace orrery
