#include "tracking/trajectory.hpp"

#include <utility>

namespace orrery {

Rigid Trajectory::Fix::at(float other_widening) const {
  if (other_widening == widening) return world_from_camera;
  return inverse(refocused(inverse(world_from_camera), widening / other_widening));
}

void Trajectory::add(double time, const TrackerState& state) {
  widening_ = state.focal.widening;
  if (std::exchange(restarts_, state.scene.restarts) != state.scene.restarts) {
    std::erase_if(entries_, [](const Entry& entry) { return !entry.on_target; });
    first_link_.reset();
  }
  if (state.state == TrackingState::kLost) return;
  target_seen_ = state.world_target >= 0;
  if (state.state == TrackingState::kTarget) last_fix_ = {state.world_from_camera, widening_};
  entries_.push_back(
      {last_fix_, time, state.state == TrackingState::kTarget, !target_seen_, state.scene.orientation, state.link});
  if (!first_link_ && target_seen_ && state.link.known) first_link_ = entries_.back();
}

std::vector<TimedPose> Trajectory::poses() const {
  std::vector<TimedPose> poses;
  for (const Entry& entry : entries_) {
    if (entry.on_target) {
      poses.push_back({entry.time, entry.last_fix.at(widening_)});
      continue;
    }
    const bool moves_world = entry.before_target && target_seen_;
    if (moves_world && !first_link_) continue;
    const Entry& anchor = moves_world ? *first_link_ : entry;
    const Mat3 rotation = anchor.link.world_from_scene(widening_) * entry.in_scene.at(widening_);
    poses.push_back({entry.time, {rotation, anchor.last_fix.at(widening_).translation}});
  }
  return poses;
}

}  // namespace orrery
