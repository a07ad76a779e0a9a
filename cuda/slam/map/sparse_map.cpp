#include "slam/map/sparse_map.hpp"

#include <algorithm>
#include <utility>

#include "exec/parallel.hpp"

namespace orrery {

const Observation* Landmark::observed_in(int keyframe) const {
  const auto found = std::ranges::lower_bound(observations, keyframe, {}, &Observation::keyframe);
  return found != observations.end() && found->keyframe == keyframe ? &*found : nullptr;
}

void add_look(const Descriptor& look, std::vector<Descriptor>& looks) {
  constexpr int kAlike = 36;  // Bits. A frame that is like the one look then also matches the other.
  const auto is_alike = [&](const Descriptor& other) { return hamming_distance(look, other) < kAlike; };
  if (looks.size() < SavedMap::kMaxLooks && std::ranges::none_of(looks, is_alike)) looks.push_back(look);
}

bool SparseMap::rests_on_saved(const std::vector<LandmarkId>& ids) const {
  return std::ranges::count_if(ids, [&](LandmarkId id) { return saved_point(id) != nullptr; }) >= kCovisible;
}

std::vector<int> SparseMap::keyframes_of(int submap) const {
  std::vector<int> ids;
  for (const auto& [id, keyframe] : keyframes) {
    if (keyframe.pose.submap == submap) ids.push_back(id);
  }
  return ids;
}

std::map<int, int> SparseMap::observers_of(const std::vector<LandmarkId>& ids) const {
  std::vector<int> counts(keyframes.empty() ? 0 : newest() + 1);
  for (const LandmarkId id : ids) {
    const auto found = landmarks.find(id);
    if (found == landmarks.end()) continue;
    for (const Observation& observation : found->second.observations) ++counts[observation.keyframe];
  }
  std::map<int, int> observers;
  for (const auto& [id, keyframe] : keyframes) {
    if (counts[id] > 0) observers.emplace_hint(observers.end(), id, counts[id]);
  }
  return observers;
}

std::vector<LandmarkId> SparseMap::landmarks_of(const std::vector<int>& ids) const {
  std::vector<LandmarkId> all;
  constexpr std::size_t kSlots = 4096;
  std::vector<std::optional<LandmarkId>> recent(kSlots);  // Keeps most of those that repeat from the sort.
  for (const int keyframe : ids) {
    for (const LandmarkId id : keyframes.at(keyframe).landmarks) {
      if (std::exchange(recent[id % kSlots], id) != id) all.push_back(id);
    }
  }
  std::ranges::sort(all);
  all.erase(std::unique(all.begin(), all.end()), all.end());
  return all;
}

Vec2 SparseMap::miss(const Landmark& landmark, const Observation& observation) const {
  const MapKeyframe& keyframe = keyframes.at(observation.keyframe);
  const MovingPoint& seen = observation.seen;
  return project_or(lens.zoomed(keyframe.pose.zoom), landmark.point.in_camera(keyframe.pose.rigid()), kNoPixel) -
         seen.before(lens.delay_of(seen.pixel));
}

void SparseMap::insert(const NewKeyframe& fresh) {
  constexpr int kProbation = 4;  // Keyframes, within which a landmark must be seen again.
  const int submap = fresh.keyframe.pose.submap;
  if (!keyframes.empty() && pose(newest()).submap != submap) {
    // A submap without depth cannot be recognised.
    const std::vector<int> last = keyframes_of(pose(newest()).submap);
    if (std::ranges::none_of(last, [&](int id) { return pose(id).has_position(); }))
      for (const int id : last) forget(id);
  }
  keyframes[fresh.id] = fresh.keyframe;
  for (const NewObservation& own : fresh.observations) {
    const auto [entry, is_new] = landmarks.try_emplace(own.id);
    Landmark& landmark = entry->second;
    if (is_new) landmark.patch = own.patch;
    if (is_new || (!landmark.point.known && !own.stale_ray)) landmark.point = own.point;
    if (const SavedMap::Point* known = saved_point(own.id)) landmark.point = place_of(*known);
    observe(own.id, {fresh.id, own.seen});
  }
  link_to_covisible(fresh.id, fresh.has_position || fresh.stale_points);
  if (rests_on_saved(keyframes.at(fresh.id).landmarks)) pose(fresh.id).scale_group = kSavedFrame;
  if (const auto older = keyframes.find(fresh.id - kProbation); older != keyframes.end()) {
    for (const LandmarkId id : std::vector(older->second.landmarks)) {
      if (landmarks.at(id).observations.size() == 1) unobserve(id, older->first);
    }
  }
}

void SparseMap::take_looks(const FeatureSet& features) {
  constexpr float kSameCorner = 2;  // In the pixels of the feature's level,
  constexpr float kCoarsest = 2;    // up to this scale.
  const int keyframe = newest();
  const std::vector<LandmarkId>& ids = keyframes.at(keyframe).landmarks;
  std::vector<std::pair<float, int>> by_row;
  by_row.reserve(features.count);
  for (int i = 0; i < features.count; ++i) by_row.emplace_back(features.features[i].pixel.y, i);
  std::ranges::sort(by_row);
  in_parallel(ids.size(), kWorthwhilePoints, [&](int k) {
    Landmark& landmark = landmarks.at(ids[k]);
    const Vec2 pixel = landmark.observed_in(keyframe)->seen.pixel;
    for (auto near = std::ranges::lower_bound(by_row, std::pair{pixel.y - kSameCorner * kCoarsest, 0});
         near != by_row.end() && near->first < pixel.y + kSameCorner * kCoarsest; ++near) {
      const Feature& feature = features.features[near->second];
      if (squared_norm(feature.pixel - pixel) < square(kSameCorner * lesser(feature.scale, kCoarsest)))
        add_look(features.descriptors[near->second], landmark.looks);
    }
  });
}

void SparseMap::link_to_covisible(int keyframe, bool has_position) {
  MapKeyframe& own = keyframes.at(keyframe);
  int most = 0;
  for (const auto& [id, shared] : observers_of(own.landmarks)) {
    if (id == keyframe) continue;
    if (own.parent < 0 && shared >= 2 * kCovisible) own.parent = id;
    if (has_position && pose(id).has_position() && shared > most) {
      most = shared;
      own.pose.scale_group = pose(id).scale_group;
    }
  }
}

void SparseMap::observe(LandmarkId id, const Observation& observation) {
  Landmark& landmark = landmarks.at(id);
  if (landmark.observed_in(observation.keyframe) != nullptr) return;
  landmark.observations.insert(
      std::ranges::lower_bound(landmark.observations, observation.keyframe, {}, &Observation::keyframe), observation);
  keyframes.at(observation.keyframe).landmarks.push_back(id);
}

void SparseMap::unobserve(LandmarkId id, int keyframe) {
  std::vector<Observation>& observations = landmarks.at(id).observations;
  std::erase_if(observations, [&](const Observation& observation) { return observation.keyframe == keyframe; });
  if (observations.empty()) landmarks.erase(id);
  std::erase(keyframes.at(keyframe).landmarks, id);
}

void SparseMap::forget_landmark(LandmarkId id) {
  while (landmarks.contains(id)) unobserve(id, landmarks.at(id).observations.back().keyframe);
}

void SparseMap::forget(int keyframe) {
  for (const LandmarkId id : std::exchange(keyframes.at(keyframe).landmarks, {})) unobserve(id, keyframe);
  keyframes.erase(keyframe);
}

void SparseMap::transform(const std::map<int, Sim3>& corrections) {
  for (auto& [id, landmark] : landmarks) {
    const auto found = corrections.find(landmark.observations.back().keyframe);
    if (found != corrections.end() && saved_point(id) == nullptr) landmark.point = found->second * landmark.point;
  }
  for (const auto& [id, correction] : corrections) pose(id).transform(correction);
}

std::optional<int> SparseMap::most_redundant() const {
  constexpr std::ptrdiff_t kNewest = 6;  // They are still being adjusted.
  std::optional<int> found;
  float least = 0;
  for (auto own = keyframes.begin(); std::ssize(keyframes) > kNewest && own != std::prev(keyframes.end(), kNewest);
       ++own) {
    if (own == keyframes.begin()) continue;
    const KeyframePose& before = std::prev(own)->second.pose;
    const KeyframePose& after = std::next(own)->second.pose;
    float gap = norm(after.centre() - before.centre()) * before.inverse_depth +
                angle_between(before.rigid().rotation, after.rigid().rotation);
    if (before.submap != after.submap) gap = kPi;
    if (found && gap >= least) continue;
    found = own->first;
    least = gap;
  }
  return found;
}

bool SparseMap::keep_within(const MapCapacity& capacity) {
  const std::size_t before = keyframes.size();
  while (keyframes.size() > capacity.keyframes || landmarks.size() > capacity.landmarks) {
    const std::optional<int> id = most_redundant();
    if (!id) break;
    forget(*id);
  }
  return keyframes.size() < before;
}

}  // namespace orrery
