#include "world/loops.hpp"

#include <algorithm>

#include "world/anchor.hpp"
#include "world/pose_graph.hpp"

namespace orrery {
namespace {

/// Tracks count up from 1, so these count down.
LandmarkId unused_id(const WorldMap& map) {
  LandmarkId id = ~LandmarkId{0};
  while (map.landmarks.contains(id)) --id;
  return id;
}

}  // namespace

bool could_be_drift(const WorldMap& map, const Loop& loop, float share) {
  const Station& own = map.station(map.newest());
  float way = 0;  // In radians and typical depths.
  const Station* last = nullptr;
  for (const int id : map.keyframes_of(own.island)) {
    const Station& station = map.station(id);
    if (id > loop.keyframe && last != nullptr)
      way += norm(station.centre() - last->centre()) * station.nearness +
             angle_between(station.pose().rotation, last->pose().rotation);
    last = &station;
  }
  return norm(loop.old_from_new * own.centre() - own.centre()) * own.nearness < share * way &&
         angle_between(loop.old_from_new.rotation, Mat3::identity()) < std::min(0.5F * share * way, 0.7F);
}

void close_loop(WorldMap& map, const Loop& loop) {
  const int newest = map.newest();
  const Station own = map.station(newest);
  const Station old = map.station(loop.keyframe);
  const std::vector<int> island = map.keyframes_of(own.island);
  std::map<int, Similarity> corrections;
  if (own.island == old.island) {
    corrections = spread_correction(map, loop.keyframe, loop.old_from_new);
  } else {
    for (const int id : island) corrections[id] = loop.old_from_new;
  }
  map.carry(corrections);
  for (const int id : island) {
    Station& station = map.station(id);
    station.island = old.island;
    if (id == newest || (own.placed() && station.gauge == own.gauge)) station.gauge = old.gauge;
  }
  map.keyframes.at(newest).elder = loop.keyframe;
  for (const auto& [id, observation] : loop.observations) map.observe(id, observation);
}

bool close_loop_by_target(WorldMap& map, float scale) {
  constexpr float kDrift = 0.02F;  // Less than for a place, since a target is often moved.
  constexpr float kCornerNoisePx = 0.2F;
  constexpr int kLeastApart = 8;  // Keyframes.
  const int newest = map.newest();
  const MapKeyframe& own = map.keyframes.at(newest);
  if (!own.target || !own.station.placed()) return false;
  // The fullest view of the last visit, and only once this visit's view is about as full.
  std::vector<int> island = map.keyframes_of(own.station.island);
  const auto sees = [&](int id) { return map.keyframes.at(id).target.has_value(); };
  const auto gap = std::find_if_not(island.rbegin(), island.rend(), sees);
  const auto visit = std::find_if(gap, island.rend(), sees);
  if (visit == island.rend() || visit - gap < kLeastApart) return false;
  const auto patches = [&](int id) { return map.keyframes.at(id).target.value_or(TargetFix{}).patches; };
  const int before = *std::ranges::max_element(visit, std::find_if_not(visit, island.rend(), sees), {}, patches);
  const MapKeyframe& old = map.keyframes.at(before);
  if (!old.target || !old.station.placed() || 2 * own.target->patches < old.target->patches) return false;
  for (auto recent = island.rbegin(); recent != gap; ++recent) {
    const int elder = map.keyframes.at(*recent).elder;
    if (elder >= 0 && elder <= *visit + kLeastApart / 2) return false;
  }

  const Similarity old_from_target = inverse(anchor_through(old.station.pose(), old.target->target_from_camera, scale));
  Loop loop{before, old_from_target * anchor_through(own.station.pose(), own.target->target_from_camera, scale), {}};
  if (!could_be_drift(map, loop, kDrift)) return false;
  std::vector<int> observers{before};
  for (auto other = visit; other != island.rend() && sees(*other) && observers.size() < 4; ++other) {
    const MapKeyframe& keyframe = map.keyframes.at(*other);
    if (*other != before && keyframe.target &&
        explains(inverse(old_from_target), {keyframe.station.pose(), *keyframe.target}, map.camera))
      observers.push_back(*other);
  }
  if (observers.size() < 2) return false;
  std::ranges::sort(observers);
  for (const Vec3 corner : corners_of(*old.target)) {
    const auto seen_in = [&](int id) {
      const Rigid target_from_camera = map.keyframes.at(id).target.value_or(TargetFix{}).target_from_camera;
      return Observation{id, project_anyway(map.camera, inverse(target_from_camera) * corner), kCornerNoisePx};
    };
    const LandmarkId id = unused_id(map);
    const Vec3 sight = old_from_target * corner - old.station.centre();
    const Mat3 axes = transpose(old.station.pose().rotation);
    map.landmarks[id].place = {old.station.centre(), normalized(sight), axes.x, axes.y, 1 / norm(sight), 0, true};
    for (const int observer : observers) map.observe(id, seen_in(observer));
    loop.observations.emplace_back(id, seen_in(newest));
  }
  close_loop(map, loop);
  return true;
}

}  // namespace orrery
