#include "slam/loop/close_loop.hpp"

#include <algorithm>

#include "slam/loop/pose_graph.hpp"

namespace orrery {
namespace {

/// Tracks count up from 1, so these count down.
LandmarkId unused_id(const SparseMap& map) {
  LandmarkId id = ~LandmarkId{0};
  while (map.landmarks.contains(id)) --id;
  return id;
}

}  // namespace

bool could_be_drift(const SparseMap& map, const Loop& loop, float share) {
  const KeyframePose& own = map.pose(map.newest());
  float way = 0;  // In radians and typical depths.
  const KeyframePose* last = nullptr;
  for (const int id : map.keyframes_of(own.submap)) {
    const KeyframePose& keyframe_pose = map.pose(id);
    if (id > loop.keyframe && last != nullptr)
      way += norm(keyframe_pose.centre() - last->centre()) * keyframe_pose.inverse_depth +
             angle_between(keyframe_pose.rigid().rotation, last->rigid().rotation);
    last = &keyframe_pose;
  }
  return norm(loop.old_from_new * own.centre() - own.centre()) * own.inverse_depth < share * way &&
         angle_between(loop.old_from_new.rotation, Mat3::identity()) < std::min(0.5F * share * way, 0.7F);
}

void close_loop(SparseMap& map, const Loop& loop) {
  const int newest = map.newest();
  const KeyframePose own = map.pose(newest);
  const KeyframePose old = map.pose(loop.keyframe);
  const std::vector<int> submap = map.keyframes_of(own.submap);
  std::map<int, Sim3> corrections;
  if (own.submap == old.submap) {
    corrections = optimise_pose_graph(map, loop.keyframe, loop.old_from_new);
  } else {
    for (const int id : submap) corrections[id] = loop.old_from_new;
  }
  map.transform(corrections);
  for (const int id : submap) {
    KeyframePose& keyframe_pose = map.pose(id);
    keyframe_pose.submap = old.submap;
    if (id == newest || (own.has_position() && keyframe_pose.scale_group == own.scale_group))
      keyframe_pose.scale_group = old.scale_group;
  }
  map.keyframes.at(newest).parent = loop.keyframe;
  for (const auto& [id, observation] : loop.observations) map.observe(id, observation);
}

void move_to_saved_frame(SparseMap& map, const Sim3& saved_from_own) {
  const int newest = map.newest();
  const std::vector<int> submap = map.keyframes_of(map.pose(newest).submap);
  const auto left = std::find_if(submap.rbegin() + 1, submap.rend(),
                                 [&](int id) { return map.rests_on_saved(map.keyframes.at(id).landmarks); });
  std::map<int, Sim3> corrections;
  if (left != submap.rend()) {
    corrections = optimise_pose_graph(map, *left, saved_from_own);
  } else {
    for (const int id : submap) corrections[id] = saved_from_own;
  }
  map.transform(corrections);
  for (const int id : submap) map.pose(id).submap = kSavedFrame;
  map.pose(newest).scale_group = kSavedFrame;
}

bool close_loop_by_target(SparseMap& map, float scale, const LoopOptions& options, const AlignmentOptions& alignment,
                          DecisionLog& log) {
  constexpr float kCornerNoisePx = 0.2F;  // A target's corners are measured about that well.
  const int newest = map.newest();
  const MapKeyframe& own = map.keyframes.at(newest);
  if (!own.target || !own.pose.has_position()) return false;
  // The fullest view of the last visit, and only once this visit's view is about as full.
  std::vector<int> submap = map.keyframes_of(own.pose.submap);
  const auto sees = [&](int id) { return map.keyframes.at(id).target.has_value(); };
  const auto gap = std::find_if_not(submap.rbegin(), submap.rend(), sees);
  const auto visit = std::find_if(gap, submap.rend(), sees);
  if (visit == submap.rend() || visit - gap < options.min_keyframes_away) return false;
  const auto patches = [&](int id) { return map.keyframes.at(id).target.value_or(TargetView{}).patches; };
  const int before = *std::ranges::max_element(visit, std::find_if_not(visit, submap.rend(), sees), {}, patches);
  const MapKeyframe& old = map.keyframes.at(before);
  if (!old.target || !old.pose.has_position() || 2 * own.target->patches < old.target->patches) return false;
  for (auto recent = submap.rbegin(); recent != gap; ++recent) {
    const int parent = map.keyframes.at(*recent).parent;
    if (parent >= 0 && parent <= *visit + options.min_keyframes_away / 2) return false;
  }

  const Sim3 old_from_target = inverse(alignment_through(old.pose.rigid(), old.target->target_from_camera, scale));
  Loop loop{before, old_from_target * alignment_through(own.pose.rigid(), own.target->target_from_camera, scale), {}};
  if (!could_be_drift(map, loop, options.max_target_drift)) {
    log.add("loop", "keyframe ", newest, " sees the target again, but too far off for drift: it was moved");
    return false;
  }
  std::vector<int> observers{before};
  for (auto other = visit; other != submap.rend() && sees(*other) && observers.size() < 4; ++other) {
    const MapKeyframe& keyframe = map.keyframes.at(*other);
    if (*other != before && keyframe.target &&
        explains(inverse(old_from_target), {keyframe.pose.rigid(), *keyframe.target}, map.lens.camera, alignment))
      observers.push_back(*other);
  }
  if (observers.size() < 2) return false;
  std::ranges::sort(observers);
  for (const Vec3 corner : corners_of(*old.target)) {
    const auto seen_in = [&](int id) {
      const Rigid target_from_camera = map.keyframes.at(id).target.value_or(TargetView{}).target_from_camera;
      return Observation{
          id, {{0, project_anyway(map.lens.camera, inverse(target_from_camera) * corner), {kCornerNoisePx}}}};
    };
    const LandmarkId id = unused_id(map);
    const Vec3 sight = old_from_target * corner - old.pose.centre();
    const Mat3 axes = transpose(old.pose.rigid().rotation);
    map.landmarks[id].point = {old.pose.centre(), normalized(sight), axes.x, axes.y,
                               1 / norm(sight),   norm(sight),       true};
    for (const int observer : observers) map.observe(id, seen_in(observer));
    loop.observations.emplace_back(id, seen_in(newest));
  }
  log.add("loop", "keyframe ", newest, " closes a loop with keyframe ", before, ": both see the target");
  close_loop(map, loop);
  return true;
}

}  // namespace orrery
