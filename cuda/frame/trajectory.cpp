#include "frame/trajectory.hpp"

#include <algorithm>
#include <utility>

namespace orrery {

Rigid Trajectory::Fix::at(float other_widening) const {
  if (other_widening == widening) return world_from_camera;
  return inverse(refocused(inverse(world_from_camera), widening / other_widening));
}

void Trajectory::add(double time, const TrackerState& state) {
  if (state.scene.contends && !state.rested) contender_time_ = time;
  if (state.scene.restarted && !std::exchange(restarted_, true)) restart_scene();
  const bool lost = state.state == TrackingState::kLost;
  const bool on_target = state.state == TrackingState::kTarget;
  if (lost && !state.map.tracked && !state.scene.tracked) return;
  target_seen_ = state.world_target >= 0;
  if (on_target) last_fix_ = {state.world_from_camera, state.focal.widening};
  entries_.push_back({last_fix_, time, on_target, !target_seen_, state.scene.bearing, state.link.bearing,
                      state.link.world_from_camera, state.scene.tracked && !state.rested,
                      state.state == TrackingState::kRotation && state.scene.tracked && state.link.known,
                      on_target && !state.glimpsed ? state.inliers : 0,
                      state.map.tracked && !state.rested ? std::optional(state.map.foothold) : std::nullopt,
                      lost || on_target ? std::nullopt : std::optional(state.world_from_camera)});
  if (!first_link_ && on_target && state.link.known) first_link_ = entries_.back();
}

void Trajectory::restart_scene() {
  for (Entry& entry : entries_) {
    entry.in_scene = entry.by_scene = false;
    entry.live.reset();
  }
  first_link_.reset();
  if (target_seen_) return;
  Entry first{last_fix_, contender_time_, false, true, {kContender}, {kContender}, Mat3::identity(), true, true};
  const auto own = std::ranges::find(entries_, contender_time_, &Entry::time);
  if (own == entries_.end()) return entries_.push_back(first);
  first.foothold = own->foothold;
  *own = first;
}

bool Trajectory::needs_survey() const {
  return std::ranges::any_of(entries_, [](const Entry& entry) { return entry.patches == 0; });
}

std::vector<double> Trajectory::times_in_scene() const {
  std::vector<double> times;
  for (const Entry& entry : entries_) {
    if (entry.in_scene) times.push_back(entry.time);
  }
  return times;
}

std::optional<Rigid> Trajectory::pose_without_map(const SceneMap& map, const Entry& entry) const {
  if (entry.on_target) return entry.last_fix.at(map.widening);
  const bool moves_world = entry.before_target && target_seen_;
  if (map.keyframes.empty()) return moves_world ? std::nullopt : entry.live;
  if (!entry.by_scene || (moves_world && !first_link_)) return std::nullopt;
  const Entry& anchor = moves_world ? *first_link_ : entry;
  const Mat3 rotation =
      anchor.world_from_link * transpose(map.resolve_smoothly(anchor.link)) * map.resolve_smoothly(entry.bearing);
  return Rigid{rotation, anchor.last_fix.at(map.widening).translation};
}

MapPath Trajectory::resolve(const SceneMap& map, const Survey& survey) const {
  std::vector<PathFrame> frames;
  frames.reserve(entries_.size());
  for (const Entry& entry : entries_) {
    frames.push_back({entry.time, survey.stations.empty() ? std::nullopt : entry.foothold, pose_without_map(map, entry),
                      entry.patches, entry.live});
  }
  return place_in_world(frames, survey.stations, target_seen_);
}

std::vector<TimedPose> Trajectory::poses(const SceneMap& map, const Survey& survey) const {
  const MapPath path = resolve(map, survey);
  std::vector<TimedPose> poses;
  for (std::size_t i = 0; i < entries_.size(); ++i) {
    if (const std::optional<Rigid>& pose = path.poses[i]) poses.push_back({entries_[i].time, *pose});
  }
  std::ranges::stable_sort(poses, {}, &TimedPose::time);
  return poses;
}

std::optional<MooredIsland> Trajectory::main_island(const SceneMap& map, const Survey& survey) const {
  return resolve(map, survey).main_island;
}

}  // namespace orrery
