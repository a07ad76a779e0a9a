#include "solve/trajectory.hpp"

#include <algorithm>
#include <utility>

namespace orrery {

Rigid Trajectory::Fix::at(float other_focal_scale) const {
  if (other_focal_scale == focal_scale) return world_from_camera;
  return inverse(refocused(inverse(world_from_camera), focal_scale / other_focal_scale));
}

void Trajectory::add(const FrameState& state, const FrameMeasurements& measured, int targets) {
  const RotationState& rotation = state.rotation;
  const WorldLink& link = state.world.link();
  const FramePose& pose = state.pose;
  if (rotation.stored == StoreCause::kOtherStart && state.plan.tracks_rotation) second_start_time_ = measured.seconds;
  if (rotation.restarted && !std::exchange(restarted_, true)) restart_scene();
  const bool on_target = pose.state == TrackingState::kTarget;
  target_count_ = targets;
  world_target_ = state.world.target();
  if (on_target) last_fix_ = {pose.world_from_camera, state.intrinsics.focal_scale()};
  Entry& entry = entries_.emplace_back(Entry{.time = measured.seconds,
                                             .state = pose.state,
                                             .reason = pose.reason,
                                             .inliers = pose.inliers,
                                             .markers = measured.markers,
                                             .focal_scale = state.intrinsics.focal_scale(),
                                             .keyframe = measured.keyframe,
                                             .last_fix = last_fix_,
                                             .before_target = world_target_ < 0,
                                             .patches = on_target && !pose.partly_seen ? pose.inliers : 0,
                                             .relative_rotation = rotation.relative_rotation,
                                             .link = link.relative_rotation,
                                             .world_from_link = link.world_from_camera,
                                             .by_scene = pose.state == TrackingState::kRotation && rotation.tracked &&
                                                         link.known && state.world.linked_map() == 0 && pose.map == 0});
  if (pose.state != TrackingState::kLost && !on_target && pose.map == 0) entry.live = pose.world_from_camera;
  for (int i = 0; i < targets && state.targets.first_seen() >= 0; ++i)
    entry.targets.push_back(static_cast<const TargetResult&>(state.reported_target(i)));
  if (measured.tracked) {
    entry.tracked = static_cast<int>(tracks_.frames().size());
    std::vector<TrackLook> born(measured.born.begin(), measured.born.end());
    for (TrackId track = 1; saved_ && entry.tracked == 0 && track <= saved_->points.size(); ++track)
      born.push_back({{saved_->points[track - 1].looks.front()}, track, saved_->points[track - 1].rgba});
    tracks_.add(entry.time, state.slam.tracked ? std::optional(state.slam.map_from_camera) : std::nullopt,
                measured.found, born);
  }
  for (int i = 0; i < kMaxAnchors; ++i) {
    constexpr std::size_t kMostSightings = 4096;
    std::optional<AnchorRecord>& anchor = anchors_.at(i);
    const std::optional<PatchSighting>& patch = measured.anchors.at(i);
    if (anchor && patch && anchor->sightings.size() < kMostSightings)
      anchor->sightings.emplace_back(entries_.size() - 1, *patch);
  }
  if (!on_target) return;
  half_size_ = pose.target.half_size;
  std::vector<TrackPoint> samples;
  std::ranges::copy_if(measured.samples, std::back_inserter(samples),
                       [](const TrackPoint& point) { return point.track != 0; });
  entry.sampled = static_cast<int>(target_tracks_.frames().size());
  target_tracks_.add(entry.time, std::nullopt, samples, {});
  if (!first_link_ && link.known) first_link_ = entry;
}

void Trajectory::add_thumbnail(std::shared_ptr<const GreyThumbnail> picture) {
  constexpr std::size_t kMost = 1024;
  const std::size_t frame = entries_.size() - 1;
  if (!picture || (!thumbnails_.empty() && thumbnails_.back().first == frame)) return;
  if (thumbnails_.size() == kMost) drop_thumbnail();
  thumbnails_.emplace_back(frame, std::move(picture));
}

void Trajectory::drop_thumbnail() {
  constexpr std::size_t kNear = 12;  // Pictures to each side of an anchor's frame.
  const std::size_t last = thumbnails_.size() - 1;
  const auto worth = [&](std::size_t i) {
    const std::size_t from = thumbnails_[i - std::min(i, kNear)].first;
    const std::size_t to = thumbnails_[std::min(i + kNear, last)].first;
    const bool serves = std::ranges::any_of(
        anchors_, [&](const auto& anchor) { return anchor && anchor->frame >= from && anchor->frame <= to; });
    return std::pair(serves, thumbnails_[i + 1].first - thumbnails_[i - 1].first);
  };
  std::size_t least = 1;
  for (std::size_t i = 2; i < last; ++i) least = worth(i) < worth(least) ? i : least;
  thumbnails_.erase(thumbnails_.begin() + static_cast<std::ptrdiff_t>(least));
}

void Trajectory::place_anchor(int index, Vec2 pixel, const std::optional<PatchSighting>& patch) {
  AnchorRecord& anchor = anchors_.at(index).emplace(AnchorRecord{entries_.size() - 1, pixel, {}});
  if (patch) anchor.sightings.emplace_back(anchor.frame, *patch);
}

void Trajectory::restart_scene() {
  for (Entry& entry : entries_) {
    entry.by_scene = false;
    entry.live.reset();
  }
  first_link_.reset();
  const auto first = std::ranges::find(entries_, second_start_time_, &Entry::time);
  if (world_target_ >= 0 || saved_ || first == entries_.end()) return;
  first->relative_rotation = first->link = {kSecondStart};
  first->world_from_link = Mat3::identity();
  first->by_scene = true;
}

std::vector<TrackStore::Frame> Trajectory::target_tracks(float focal_scale) const {
  std::vector<TrackStore::Frame> frames = target_tracks_.frames();
  for (const Entry& entry : entries_) {
    if (entry.sampled >= 0) frames[entry.sampled].live = entry.last_fix.at(focal_scale);
  }
  return frames;
}

std::optional<Rigid> Trajectory::pose_without_map(const RotationMap& map, const Entry& entry) const {
  if (entry.on_target()) return entry.last_fix.at(map.focal_scale);
  const bool moves_world = entry.before_target && world_target_ >= 0;
  if (map.keyframes.empty()) return moves_world ? std::nullopt : entry.live;
  if (!entry.by_scene || (moves_world && !first_link_)) return std::nullopt;
  const Entry& linked = moves_world ? *first_link_ : entry;
  const Mat3 rotation = linked.world_from_link * transpose(map.resolve_smoothly(linked.link)) *
                        map.resolve_smoothly(entry.relative_rotation);
  return Rigid{rotation, linked.last_fix.at(map.focal_scale).translation};
}

}  // namespace orrery
