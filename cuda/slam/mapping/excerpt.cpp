#include "slam/mapping/excerpt.hpp"

#include <algorithm>

#include "bundle/resect.hpp"
#include "exec/parallel.hpp"
#include "reconstruction/shots.hpp"

namespace orrery {
namespace {

/// Their views are still keyframes.
std::vector<Sighting> sightings_of(const SparseMap& map, const Landmark& landmark, const std::vector<int>& keyframes,
                                   Neighbours neighbours) {
  constexpr std::size_t kMostOthers = 4;
  const auto is_own = [&](const Observation& seen) { return std::ranges::binary_search(keyframes, seen.keyframe); };
  const auto own = static_cast<std::size_t>(std::ranges::count_if(landmark.observations, is_own));
  const std::size_t others = landmark.observations.size() - own;
  const std::size_t wanted = neighbours == Neighbours::kIncluded ? std::min(others, kMostOthers) : 0;
  std::vector<Sighting> sightings;
  sightings.reserve(own + wanted);
  std::size_t met = 0;
  std::size_t taken = 0;
  for (const Observation& observation : landmark.observations) {
    if (!is_own(observation)) {  // Of these, the first, the last, and some evenly between.
      if (taken == wanted || met++ != taken * (others - 1) / std::max<std::size_t>(wanted - 1, 1)) continue;
      ++taken;
    }
    sightings.push_back(sighting_of(observation.seen, observation.keyframe, map.lens.camera));
  }
  return sightings;
}

void write_back(const ScenePoint& point, const SparseMap& map, float focal_ratio, Landmark& landmark) {
  constexpr float kLeastParallax = 0.002F;  // Radians. A pixel or two already holds a position.
  constexpr float kLeastTrust = 0.1F;
  InverseDepthPoint& own = landmark.point = landmark.point.from(point.place.origin);
  own.direction = point.place.direction;
  own.inverse_depth = point.place.inverse_depth;
  own.across = focal_ratio * own.across;
  own.down = focal_ratio * own.down;
  own.baseline = 0;
  for (const Observation& observation : landmark.observations)
    own.baseline = std::max(own.baseline, own.baseline_to(map.pose(observation.keyframe).centre()));
  const bool travelled = std::ranges::any_of(landmark.observations, [&](const Observation& observation) {
    return map.pose(observation.keyframe).has_position();
  });
  landmark.trust = point.trust;
  own.known = travelled && point.trust > kLeastTrust && own.baseline * own.inverse_depth > kLeastParallax;
}

}  // namespace

Reconstruction excerpt(const SparseMap& map, const std::vector<int>& keyframes, Neighbours neighbours, int key_points) {
  Reconstruction part{.model = {.zooms = map.zooms}, .lens = map.lens, .noise = map.sighting_noise};
  const std::vector<LandmarkId> ids = map.landmarks_of(keyframes);
  part.points.resize(ids.size());
  in_parallel(ids.size(), kWorthwhilePoints, [&](int i) {
    const Landmark& landmark = map.landmarks.at(ids[i]);
    std::vector<Sighting> sightings = sightings_of(map, landmark, keyframes, neighbours);
    const bool held = map.saved_point(ids[i]) != nullptr;
    if (sightings.size() < (held ? 1 : 2)) return;
    for (Sighting& sighting : sightings) sighting.slack_px = held ? saved_slack_px(map.lens.camera) : 0;
    const InverseDepthPoint& point = landmark.point;
    part.points[i] = {.look = {.track = ids[i]},
                      .sightings = std::move(sightings),
                      .key = held || !landmark.patch,  // A target's corner closes a loop.
                      .placed = true,
                      .place = {.origin = point.origin,
                                .direction = point.direction,
                                .inverse_depth = point.inverse_depth,
                                .held = held},
                      .trust = landmark.trust,
                      .has_depth = point.known};
  });
  std::vector<int> views(map.newest() + 1, -1);  // By keyframe.
  for (const int id : keyframes) views[id] = 0;
  for (const ScenePoint& point : part.points) {
    for (const Sighting& sighting : point.sightings) views[sighting.view] = 0;
  }
  for (const auto& [id, keyframe] : map.keyframes) {
    if (views[id] < 0) continue;
    views[id] = static_cast<int>(part.views.size());
    const Rigid pose = keyframe.pose.rigid();
    part.views.push_back({{pose, keyframe.pose.zoom}, id, true, keyframe.pose.inverse_depth, {}, pose});
  }
  for (ScenePoint& point : part.points) {
    for (Sighting& sighting : point.sightings) sighting.view = views[sighting.view];
  }
  part.index_points();
  choose_key_points(part, key_points);
  return part;
}

std::vector<int> views_of(const Reconstruction& part, const std::vector<int>& keyframes) {
  std::vector<int> views;
  for (int id = 0; id < std::ssize(part.views); ++id) {
    if (std::ranges::binary_search(keyframes, part.views[id].frame)) views.push_back(id);
  }
  return views;
}

void write_back(const Reconstruction& part, const std::vector<int>& views, SparseMap& map) {
  const float focal_ratio = map.lens.camera.fx / part.lens.camera.fx;
  map.lens = part.lens;
  map.zooms = part.model.zooms;
  map.sighting_noise = part.noise;
  for (const int id : views) {
    const SceneView& view = part.views[id];
    MapKeyframe& keyframe = map.keyframes.at(view.frame);
    keyframe.pose.move_to(view.world_from_camera);
    keyframe.pose.inverse_depth = view.inverse_depth;
    keyframe.pose.zoom = view.zoom;
  }
  const std::vector<int> points = part.points_of(views, false);
  in_parallel(points.size(), kWorthwhilePoints, [&](int k) {
    const ScenePoint& point = part.points[points[k]];
    Landmark& landmark = map.landmarks.at(point.look.track);
    if (map.saved_point(point.look.track) != nullptr) {
      landmark.trust = point.trust;
    } else if (point.placed) {
      write_back(point, map, focal_ratio, landmark);
    }
  });
}

BundleView locate(const SparseMap& map, const NewKeyframe& fresh) {
  constexpr std::size_t kLeast = 12;
  constexpr int kSteps = 10;
  const Reconstruction weigher{.lens = map.lens, .noise = map.sighting_noise};
  std::vector<Correspondence> matches;
  for (const NewObservation& own : fresh.observations) {
    const auto found = map.landmarks.find(own.id);
    if (found == map.landmarks.end() || !found->second.point.known) continue;
    const InverseDepthPoint& point = found->second.point;
    matches.push_back({{point.origin, point.direction, point.inverse_depth},
                       weigher.observe(sighting_of(own.seen, 0, map.lens.camera))});
    matches.back().seen.weight *= found->second.trust;
  }
  const BundleView start{fresh.keyframe.pose.rigid(), map.zooms ? fresh.keyframe.pose.zoom : 1};
  return matches.size() < kLeast ? start : resect(map.lens, start, matches, {.zooms = map.zooms}, kSteps);
}

}  // namespace orrery
