#include "slam/loop/place_recogniser.hpp"

#include <algorithm>

#include "features/matching.hpp"
#include "math/random.hpp"
#include "math/samples.hpp"

namespace orrery {
namespace {

/// Those with a known depth that no neighbour of the newest keyframe saw. The submap of a saved map is merged into no
/// other, since it may not move.
std::vector<LandmarkId> distant_landmarks(const SparseMap& map) {
  const int newest = map.newest();
  std::vector<bool> is_near(newest + 1 - map.keyframes.begin()->first);
  const auto near = [&](int id) { return is_near[newest - id]; };
  for (const auto& [id, shared] : map.observers_of(map.keyframes.at(newest).landmarks))
    near(id) = shared >= SparseMap::kCovisible / 3 || id == newest;
  for (const auto& [id, keyframe] : map.keyframes) {
    if (map.in_saved_frame(newest) && !map.in_saved_frame(id)) near(id) = true;
  }
  std::vector<LandmarkId> ids;
  for (const auto& [id, landmark] : map.landmarks) {
    if (landmark.patch && landmark.sure() &&
        std::ranges::none_of(landmark.observations, [&](const Observation& seen) { return near(seen.keyframe); }))
      ids.push_back(id);
  }
  std::ranges::sort(ids);
  return ids;
}

/// Of landmarks that have a patch.
struct LandmarkLooks {
  LandmarkLooks(const SparseMap& map, std::span<const LandmarkId> ids) {
    for (const LandmarkId id : ids) {
      const Landmark& landmark = map.landmarks.at(id);
      if (landmark.patch) descriptors.push_back(landmark.patch->descriptor);
      spots.push_back({landmark.observations.front().seen.pixel, 1});
    }
  }

  std::vector<Feature> spots;
  std::vector<Descriptor> descriptors;
};

}  // namespace

float relative_scale(const SparseMap& map, std::span<const PointMatch> matches, Vec3 centre) {
  constexpr std::size_t kLeastPairs = 8;
  const int newest = map.newest();
  const KeyframePose& own = map.pose(newest);
  std::vector<float> ratios;
  std::vector<float> guesses;
  for (const PointMatch& match : matches) {
    const float depth = norm(match.point - centre);
    guesses.push_back(own.inverse_depth * depth);
    float nearest = 0.02F * diagonal(map.lens.camera);
    std::optional<float> ratio;
    for (const LandmarkId id : map.keyframes.at(newest).landmarks) {
      const Landmark& landmark = map.landmarks.at(id);
      const float distance = norm(landmark.observations.back().seen.pixel - match.feature.pixel);
      if (!landmark.point.known || distance >= nearest) continue;
      nearest = distance;
      ratio = landmark.point.inverse_depth_to(own.centre()) * depth;
    }
    if (ratio) ratios.push_back(*ratio);
  }
  return median(ratios.size() >= kLeastPairs ? ratios : guesses);
}

/// While the camera has a position, each call takes the next part of a large map.
std::map<int, int> PlaceRecogniser::vote(const SparseMap& map, const FeatureSet& features,
                                         const std::vector<LandmarkId>& ids) {
  constexpr int kPartsAtOnce = 2;
  const int parts = divide_up(static_cast<int>(ids.size()), kMaxReferenceFeatures);
  std::vector<LandmarkId> matched;
  for (int i = 0; i < (map.pose(map.newest()).has_position() ? std::min(parts, kPartsAtOnce) : parts); ++i) {
    const std::size_t first = next_part_++ % parts * kMaxReferenceFeatures;
    const auto part = std::span(ids).subspan(first, std::min<std::size_t>(kMaxReferenceFeatures, ids.size() - first));
    const LandmarkLooks looks(map, part);
    for (const PointMatch& found : locator_.vote(features, looks.spots, looks.descriptors))
      matched.push_back(part[found.known]);
  }
  return map.observers_of(matched);
}

std::optional<Loop> PlaceRecogniser::find_loop(const SparseMap& map, const FeatureSet& features, DecisionLog& log) {
  constexpr int kAround = 3;  // Keyframes on each side of the one with most votes.
  const std::vector<LandmarkId> ids = distant_landmarks(map);
  const std::map<int, int> votes = vote(map, features, ids);
  if (votes.empty()) return std::nullopt;
  const auto most = std::ranges::max_element(votes, {}, &std::pair<const int, int>::second);
  const int old = most->first;
  if (most->second < options_.min_votes || !map.pose(old).has_position()) return std::nullopt;

  std::vector<int> around = map.keyframes_of(map.pose(old).submap);
  std::erase_if(around, [&](int id) { return std::abs(id - old) > kAround; });
  std::vector<LandmarkId> candidates;
  std::ranges::set_intersection(map.landmarks_of(around), ids, std::back_inserter(candidates));
  candidates = thinned(std::move(candidates), kMaxReferenceFeatures);
  const LandmarkLooks looks(map, candidates);
  std::vector<PointMatch> matches = locator_.match(features, looks.spots, looks.descriptors);
  for (PointMatch& match : matches) match.point = map.landmarks.at(candidates[match.known]).point.position();
  const KeyframePose& own = map.pose(map.newest());
  const Camera camera = map.lens.zoomed(own.zoom);
  const std::optional<Rigid> pose =
      locator_.locate(camera, matches, map.pose(old).centre(), options_.max_error * diagonal(camera),
                      Random(seed_, map.newest()).bits());
  const auto refuse = [&](const auto&... cause) {
    log.add("loop", "keyframe ", map.newest(), " looks like keyframe ", old, ", but ", cause...);
    return std::nullopt;
  };
  if (!pose) return refuse("no pose fits their matches");
  if (matches.size() < options_.min_inliers) return refuse("only ", matches.size(), " matches agree");
  if (count_cells(camera, matches) < options_.min_cells) return refuse("only in a small part of the frame");

  Loop loop{old, Sim3::of(*pose, relative_scale(map, matches, pose->translation)) * inverse(Sim3::of(own.rigid())), {}};
  if (own.submap == map.pose(old).submap && !could_be_drift(map, loop, options_.max_drift))
    return refuse("too far off for drift");
  log.add("loop", "keyframe ", map.newest(),
          own.submap == map.pose(old).submap ? " closes a loop with" : " merges its submap with that of", " keyframe ",
          old, ": ", matches.size(), " matches agree");
  for (const PointMatch& match : matches)
    loop.observations.push_back(
        {candidates[match.known], {map.newest(), {{0, match.feature.pixel, {match.feature.scale}}}}});
  return loop;
}

}  // namespace orrery
