#include "world/world_map.hpp"

#include <algorithm>
#include <utility>

namespace orrery {
namespace {

Vec2 sweep_of(const Track& track, const NewKeyframe& fresh, const Camera& camera) {
  const Rigid pose = fresh.keyframe.station.pose();
  const Vec3 ray = to_ray(camera.from_pixel(track.pixel));
  const Vec3 motion =
      cross(ray, fresh.turn_rate) - (norm(ray) * track.place.nearness_to(pose.translation)) * fresh.velocity;
  return (track.pixel.y / static_cast<float>(camera.height) - 0.5F) * (d_pixel_d_point(camera, ray) * motion);
}

}  // namespace

const Observation* Landmark::observed_in(int keyframe) const {
  const auto found = std::ranges::lower_bound(observations, keyframe, {}, &Observation::keyframe);
  return found != observations.end() && found->keyframe == keyframe ? &*found : nullptr;
}

std::vector<int> WorldMap::keyframes_of(int island) const {
  std::vector<int> ids;
  for (const auto& [id, keyframe] : keyframes) {
    if (keyframe.station.island == island) ids.push_back(id);
  }
  return ids;
}

std::map<int, int> WorldMap::observers_of(const std::vector<LandmarkId>& ids) const {
  std::map<int, int> counts;
  for (const LandmarkId id : ids) {
    const auto found = landmarks.find(id);
    if (found == landmarks.end()) continue;
    for (const Observation& observation : found->second.observations) ++counts[observation.keyframe];
  }
  return counts;
}

std::vector<LandmarkId> WorldMap::landmarks_of(const std::vector<int>& ids) const {
  std::vector<LandmarkId> all;
  for (const int id : ids) all.insert(all.end(), keyframes.at(id).landmarks.begin(), keyframes.at(id).landmarks.end());
  std::ranges::sort(all);
  all.erase(std::unique(all.begin(), all.end()), all.end());
  return all;
}

Vec2 WorldMap::miss(const Landmark& landmark, const Observation& observation) const {
  return project_or(camera, landmark.place.in_camera(station(observation.keyframe).pose()), kNoPixel) -
         pixel_of(observation);
}

void WorldMap::insert(const NewKeyframe& fresh) {
  constexpr int kProbation = 4;  // Keyframes, within which a landmark must be seen again.
  const int island = fresh.keyframe.station.island;
  if (!keyframes.empty() && station(newest()).island != island) {
    // An island without depth cannot be recognised.
    const std::vector<int> last = keyframes_of(station(newest()).island);
    if (std::ranges::none_of(last, [&](int id) { return station(id).placed(); }))
      for (const int id : last) forget(id);
  }
  keyframes[fresh.id] = fresh.keyframe;
  for (std::size_t i = 0; i < fresh.tracks.size(); ++i) {
    const Track& track = fresh.tracks[i];
    const auto [entry, is_new] = landmarks.try_emplace(track.id);
    Landmark& landmark = entry->second;
    if (is_new) landmark.look = fresh.looks[i];
    if (is_new || (!landmark.place.known && !track.adrift)) landmark.place = track.place;
    observe(track.id, {fresh.id, track.pixel, track.noise_px, sweep_of(track, fresh, camera)});
  }
  tie_to_neighbours(fresh.id, fresh.placed || fresh.astray);
  if (const auto older = keyframes.find(fresh.id - kProbation); older != keyframes.end()) {
    for (const LandmarkId id : std::vector(older->second.landmarks)) {
      if (landmarks.at(id).observations.size() == 1) unobserve(id, older->first);
    }
  }
}

void WorldMap::tie_to_neighbours(int keyframe, bool placed) {
  MapKeyframe& own = keyframes.at(keyframe);
  int most = 0;
  for (const auto& [id, shared] : observers_of(own.landmarks)) {
    if (id == keyframe) continue;
    if (own.elder < 0 && shared >= 2 * kNeighbourly) own.elder = id;
    if (placed && station(id).placed() && shared > most) {
      most = shared;
      own.station.gauge = station(id).gauge;
    }
  }
}

void WorldMap::observe(LandmarkId id, const Observation& observation) {
  Landmark& landmark = landmarks.at(id);
  if (landmark.observed_in(observation.keyframe) != nullptr) return;
  landmark.observations.insert(
      std::ranges::lower_bound(landmark.observations, observation.keyframe, {}, &Observation::keyframe), observation);
  keyframes.at(observation.keyframe).landmarks.push_back(id);
}

void WorldMap::unobserve(LandmarkId id, int keyframe) {
  std::vector<Observation>& observations = landmarks.at(id).observations;
  std::erase_if(observations, [&](const Observation& observation) { return observation.keyframe == keyframe; });
  if (observations.empty()) landmarks.erase(id);
  std::erase(keyframes.at(keyframe).landmarks, id);
}

void WorldMap::forget(int keyframe) {
  for (const LandmarkId id : std::exchange(keyframes.at(keyframe).landmarks, {})) unobserve(id, keyframe);
  keyframes.erase(keyframe);
}

void WorldMap::carry(const std::map<int, Similarity>& corrections) {
  for (auto& [id, landmark] : landmarks) {
    if (const auto found = corrections.find(landmark.observations.back().keyframe); found != corrections.end())
      landmark.place = found->second * landmark.place;
  }
  for (const auto& [id, correction] : corrections) station(id).carry(correction);
}

bool WorldMap::keep_within(const MapCapacity& capacity) {
  const std::size_t before = keyframes.size();
  while (keyframes.size() > 1 && (keyframes.size() > capacity.keyframes || landmarks.size() > capacity.landmarks))
    forget(keyframes.begin()->first);
  return keyframes.size() < before;
}

}  // namespace orrery
