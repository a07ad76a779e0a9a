#include "slam/map/submap_alignments.hpp"

#include <utility>

namespace orrery {
namespace {

constexpr std::size_t kMostAlignments = 32;

/// Of the keyframes that share their scale with that one.
std::vector<MarkerView> marker_views(const SparseMap& map, const KeyframePose& like) {
  std::vector<MarkerView> views;
  for (const auto& [id, keyframe] : map.keyframes) {
    if (like.has_position() && keyframe.pose.scale_group == like.scale_group)
      views.push_back({keyframe.pose.rigid(), keyframe.markers});
  }
  return views;
}

}  // namespace

Sim3 SubmapAlignments::Alignment::world_from_map(const std::vector<KeyframePose>& keyframe_poses) const {
  const KeyframePose& own = keyframe_poses[keyframe];
  Sim3 fitted = world_from_keyframe;
  // It may have been attached while the scale was only guessed, and to a keyframe that has no scale group yet.
  int has_position = keyframe;
  while (measured_at >= 0 && has_position > measured_at && !keyframe_poses[has_position].has_position()) --has_position;
  if (measured_at >= 0 && keyframe_poses[measured_at].scale_group == keyframe_poses[has_position].scale_group)
    fitted.scale = metres * own.map_from_camera.scale / keyframe_poses[measured_at].map_from_camera.scale;
  return fitted * inverse(own.map_from_camera);
}

void SubmapAlignments::Alignment::attach(const std::vector<KeyframePose>& keyframe_poses, int to_keyframe,
                                         const Sim3& world_from_map) {
  keyframe = to_keyframe;
  world_from_keyframe = world_from_map * keyframe_poses[keyframe].map_from_camera;
  world_from_keyframe.rotation = orthonormalized(world_from_keyframe.rotation);
}

void SubmapAlignments::Alignment::follow_target(const std::vector<KeyframePose>& keyframe_poses, const Camera& camera,
                                                const AlignmentOptions& options) {
  if (!last) return;
  const Rigid map_from_camera =
      keyframe_poses[last->relative.keyframe].map_from_camera * last->relative.keyframe_from_camera;
  const Sim3 before = world_from_map(keyframe_poses);
  if (!explains(before, {map_from_camera, last->target}, camera, options))
    attach(keyframe_poses, last->relative.keyframe,
           alignment_through(map_from_camera, last->target.target_from_camera, before.scale));
}

int SubmapAlignments::find(const std::vector<KeyframePose>& keyframe_poses, int submap) const {
  int found = -1;
  for (int i = 0; i < std::ssize(alignments_); ++i) {
    const Alignment& own = alignments_[i];
    if (keyframe_poses[own.keyframe].submap == submap && (found < 0 || own.number <= alignments_[found].number))
      found = i;
  }
  return found;
}

void SubmapAlignments::take_world(int world_target) {
  if (std::exchange(world_target_, world_target) != world_target) alignments_.clear();
}

void SubmapAlignments::note(const std::vector<KeyframePose>& keyframe_poses, const SubmapFrame& frame,
                            const Camera& camera) {
  if (is_saved(frame.submap)) return;
  int index = find(keyframe_poses, frame.submap);
  if (index < 0) {
    if (!frame.world_from_camera) return;
    // Submaps without depth come and go, and must not crowd out those that can be found again.
    if (!alignments_.empty() && !alignments_.back().lasts) alignments_.pop_back();
    if (alignments_.size() == kMostAlignments) alignments_.erase(alignments_.begin());
    const float scale = world_target_ < 0 ? 1 : guess_scale({*frame.world_from_camera}, frame.inverse_depth);
    index = static_cast<int>(alignments_.size());
    // Only recognising a saved map puts a submap in its frame.
    const int number = has_saved_ && frame.number == 0 ? next_number_ : frame.number;
    next_number_ = std::max(next_number_, number + 1);
    alignments_.push_back({number});
    alignments_.back().attach(keyframe_poses, frame.relative.keyframe,
                              alignment_through(frame.map_from_camera, *frame.world_from_camera, scale));
  }
  Alignment& alignment = alignments_[index];
  alignment.lasts = alignment.lasts || frame.has_depth;
  if (!frame.target) return;
  alignment.last = {frame.relative, *frame.target};
  alignment.follow_target(keyframe_poses, camera, options_);
}

void SubmapAlignments::refit(const std::vector<KeyframePose>& keyframe_poses, const SparseMap& map) {
  constexpr std::size_t kMostPairs = 40;
  constexpr float kComparableTravel = 0.6F;  // A shorter way must not replace what a longer one measured.
  const int submap = map.pose(map.newest()).submap;
  const int index = find(keyframe_poses, submap);
  if (index < 0) return;
  Alignment& alignment = alignments_[index];
  std::vector<PosePair> pairs;
  int newest = -1;
  for (auto entry = map.keyframes.rbegin(); entry != map.keyframes.rend() && pairs.size() < kMostPairs; ++entry) {
    const MapKeyframe& keyframe = entry->second;
    if (keyframe.pose.submap != submap || !keyframe.target) continue;
    newest = std::max(newest, entry->first);
    pairs.push_back({keyframe.pose.rigid(), *keyframe.target, keyframe.pose.scale_group});
  }
  if (pairs.empty()) return;
  const float scale = alignment.world_from_map(keyframe_poses).scale;
  const bool was_measured = alignment.measured_at >= 0 &&
                            keyframe_poses[alignment.measured_at].scale_group == keyframe_poses[newest].scale_group;
  AlignmentOptions options = options_;
  if (was_measured) options.min_travel = std::max(options.min_travel, kComparableTravel * alignment.travel);
  AlignmentFit fit = fit_alignment(pairs, scale, options);
  if (const std::optional<MarkerScale> given = scale_by_markers(marker_views(map, keyframe_poses[newest]));
      given && given->travel > fit.travel)
    fit = {fit_alignment(pairs, given->metres, with_given_scale(options)).world_from_map, given->travel};
  const bool doubtful = was_measured && fit.travel < alignment.travel &&
                        std::abs(std::log(fit.world_from_map.scale / scale)) > options_.max_scale_change;
  if (!doubtful) alignment.attach(keyframe_poses, newest, fit.world_from_map);
  if (!doubtful && fit.travel > 0) {
    alignment.travel = std::max(fit.travel, was_measured ? alignment.travel : 0);
    alignment.measured_at = newest;
    alignment.metres = alignment.world_from_keyframe.scale;
  }
  alignment.follow_target(keyframe_poses, map.lens.camera, options_);
}

std::optional<Sim3> SubmapAlignments::world_from_map(const std::vector<KeyframePose>& keyframe_poses,
                                                     int submap) const {
  if (is_saved(submap)) return Sim3{};
  const int index = find(keyframe_poses, submap);
  if (index < 0) return std::nullopt;
  return alignments_[index].world_from_map(keyframe_poses);
}

int SubmapAlignments::number(const std::vector<KeyframePose>& keyframe_poses, int submap) const {
  return is_saved(submap) ? 0 : alignments_.at(find(keyframe_poses, submap)).number;
}

void SubmapAlignments::set(const std::vector<KeyframePose>& keyframe_poses, int submap, const Sim3& world_from_map) {
  if (is_saved(submap)) return;
  Alignment& alignment = alignments_.at(find(keyframe_poses, submap));
  alignment.attach(keyframe_poses, alignment.keyframe, world_from_map);
}

bool SubmapAlignments::metric(const std::vector<KeyframePose>& keyframe_poses, int scale_group) const {
  if (is_saved(keyframe_poses.back().submap)) return saved_is_metric_ && scale_group == kSavedFrame;
  const int index = find(keyframe_poses, keyframe_poses.back().submap);
  return index >= 0 && alignments_[index].measured_at >= 0 &&
         keyframe_poses[alignments_[index].measured_at].scale_group == scale_group;
}

}  // namespace orrery
