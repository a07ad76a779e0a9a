#include "slam/loop/place_recogniser.hpp"

#include <algorithm>
#include <bitset>
#include <span>

#include "exec/cpu_executor.hpp"
#include "exec/parallel.hpp"
#include "features/matching.hpp"
#include "math/samples.hpp"
#include "pose/pnp_ransac.hpp"

namespace orrery {
namespace {

constexpr int kVoters = 256;
constexpr int kSamples = 2048;

struct Match {
  LandmarkId id;
  Feature feature;
};

/// Those with a known depth that no neighbour of the newest keyframe saw.
std::vector<LandmarkId> distant_landmarks(const SparseMap& map) {
  const int newest = map.newest();
  std::vector<bool> is_near(newest + 1 - map.keyframes.begin()->first);
  const auto near = [&](int id) { return is_near[newest - id]; };
  for (const auto& [id, shared] : map.observers_of(map.keyframes.at(newest).landmarks))
    near(id) = shared >= SparseMap::kCovisible / 3 || id == newest;
  std::vector<LandmarkId> ids;
  for (const auto& [id, landmark] : map.landmarks) {
    if (landmark.patch && landmark.sure() &&
        std::ranges::none_of(landmark.observations, [&](const Observation& seen) { return near(seen.keyframe); }))
      ids.push_back(id);
  }
  std::ranges::sort(ids);
  return ids;
}

std::size_t count_cells(const Camera& camera, const std::vector<Match>& matches) {
  constexpr int kSide = 6;
  std::bitset<std::size_t{kSide} * kSide> cells;
  for (const Match& match : matches) {
    const Vec2 p = match.feature.pixel;
    cells.set(clamp(static_cast<int>(p.y) * kSide / camera.height, 0, kSide - 1) * kSide +
              clamp(static_cast<int>(p.x) * kSide / camera.width, 0, kSide - 1));
  }
  return cells.count();
}

/// The old map's unit over the new one's, from the depths of landmarks that are seen side by side.
float relative_scale(const SparseMap& map, const std::vector<Match>& matches, Vec3 old_centre) {
  constexpr std::size_t kLeastPairs = 8;
  const int newest = map.newest();
  const KeyframePose& own = map.pose(newest);
  std::vector<float> ratios;
  std::vector<float> guesses;
  for (const Match& match : matches) {
    const float old_inverse_depth = map.landmarks.at(match.id).point.inverse_depth_to(old_centre);
    guesses.push_back(own.inverse_depth / old_inverse_depth);
    float nearest = 0.02F * diagonal(map.lens.camera);
    std::optional<float> ratio;
    for (const LandmarkId id : map.keyframes.at(newest).landmarks) {
      const Landmark& landmark = map.landmarks.at(id);
      const float distance = norm(landmark.observations.back().seen.pixel - match.feature.pixel);
      if (!landmark.point.known || distance >= nearest) continue;
      nearest = distance;
      ratio = landmark.point.inverse_depth_to(own.centre()) / old_inverse_depth;
    }
    if (ratio) ratios.push_back(*ratio);
  }
  return median(ratios.size() >= kLeastPairs ? ratios : guesses);
}

}  // namespace

struct PlaceRecogniser::Parts {
  /// At most `kMaxReferenceFeatures` landmarks.
  std::vector<Match> match(const SparseMap& map, const FeatureSet& features, std::span<const LandmarkId> ids) {
    std::vector<Feature> spots;
    std::vector<Descriptor> descriptors;
    for (const LandmarkId id : ids) {
      const Landmark& landmark = map.landmarks.at(id);
      if (landmark.patch) descriptors.push_back(landmark.patch->descriptor);
      spots.push_back({landmark.observations.front().seen.pixel, 1});
    }
    const Reference reference{spots.data(), descriptors.data(), static_cast<int>(descriptors.size())};
    Matches found{};
    found.fill(-1);
    enqueue_matching(executor, &features, &reference, 1, &found);
    std::vector<Match> matches;
    for (int i = 0; i < features.count; ++i) {
      if (found.at(i) >= 0) matches.push_back({ids[found.at(i)], features.features.at(i)});
    }
    return matches;
  }

  /// While the camera has a position, each call takes the next part of a large map.
  std::map<int, int> vote(const SparseMap& map, const FeatureSet& features, const std::vector<LandmarkId>& ids) {
    constexpr int kPartsAtOnce = 2;
    voters->count = std::min(kVoters, features.count);
    for (int i = 0; i < voters->count; ++i)
      voters->descriptors.at(i) = features.descriptors.at(i * features.count / voters->count);
    const int parts = divide_up(static_cast<int>(ids.size()), kMaxReferenceFeatures);
    std::vector<LandmarkId> matched;
    for (int i = 0; i < (map.pose(map.newest()).has_position() ? std::min(parts, kPartsAtOnce) : parts); ++i) {
      const std::size_t first = next_part++ % parts * kMaxReferenceFeatures;
      const auto part = std::span(ids).subspan(first, std::min<std::size_t>(kMaxReferenceFeatures, ids.size() - first));
      for (const Match& found : match(map, *voters, part)) matched.push_back(found.id);
    }
    return map.observers_of(matched);
  }

  /// The newest keyframe's pose among the matched landmarks. Leaves only the inliers.
  std::optional<Rigid> locate(const SparseMap& map, std::vector<Match>& matches, Vec3 centre) {
    camera = map.lens.zoomed(map.pose(map.newest()).zoom);
    options.max_error_px = loop.max_error * diagonal(camera);
    options.seed = Random(seed, map.newest()).bits();
    const MatchTable& table = *ransac.tables();
    *table.count = 0;
    for (const Match& found : matches)
      table.set((*table.count)++, map.landmarks.at(found.id).point.position() - centre, found.feature.pixel,
                found.feature.scale, camera);
    ransac.enqueue(executor, kSamples);
    if (!ransac.fits()->found) return std::nullopt;
    const Rigid pose = about(ransac.fits()->camera_from_world, -centre);
    std::erase_if(matches, [&](const Match& found) {
      return !(norm(reprojection_error(camera, pose * map.landmarks.at(found.id).point.position(),
                                       found.feature.pixel)) < options.max_error_px);
    });
    return inverse(pose);
  }

  LoopOptions loop;
  std::uint64_t seed;
  std::size_t next_part = 0;
  Camera camera;
  RansacOptions options;
  CpuExecutor executor{host_pool()};
  Arena arena{executor};
  FeatureSet* voters = arena.make<FeatureSet>();
  PnpRansac ransac{arena, 1, kMaxFeatures, &camera, &options, Refinement::kSharp};
};

PlaceRecogniser::PlaceRecogniser(const LoopOptions& options, std::uint64_t seed) : parts_(std::make_unique<Parts>()) {
  parts_->loop = options;
  parts_->seed = seed;
}

PlaceRecogniser::~PlaceRecogniser() = default;

std::optional<Loop> PlaceRecogniser::find_loop(const SparseMap& map, const FeatureSet& features, DecisionLog& log) {
  const LoopOptions& options = parts_->loop;
  constexpr int kAround = 3;  // Keyframes on each side of the one with most votes.
  const std::vector<LandmarkId> ids = distant_landmarks(map);
  const std::map<int, int> votes = parts_->vote(map, features, ids);
  if (votes.empty()) return std::nullopt;
  const auto most = std::ranges::max_element(votes, {}, &std::pair<const int, int>::second);
  const int old = most->first;
  if (most->second < options.min_votes || !map.pose(old).has_position()) return std::nullopt;

  std::vector<int> around = map.keyframes_of(map.pose(old).submap);
  std::erase_if(around, [&](int id) { return std::abs(id - old) > kAround; });
  std::vector<LandmarkId> candidates;
  std::ranges::set_intersection(map.landmarks_of(around), ids, std::back_inserter(candidates));
  std::vector<Match> matches = parts_->match(map, features, thinned(candidates, kMaxReferenceFeatures));
  const std::optional<Rigid> pose = parts_->locate(map, matches, map.pose(old).centre());
  const auto refuse = [&](const auto&... cause) {
    log.add("loop", "keyframe ", map.newest(), " looks like keyframe ", old, ", but ", cause...);
    return std::nullopt;
  };
  if (!pose) return refuse("no pose fits their matches");
  if (matches.size() < options.min_inliers) return refuse("only ", matches.size(), " matches agree");
  if (count_cells(map.lens.camera, matches) < options.min_cells) return refuse("only in a small part of the frame");

  const KeyframePose& own = map.pose(map.newest());
  Loop loop{old, Sim3::of(*pose, relative_scale(map, matches, pose->translation)) * inverse(Sim3::of(own.rigid())), {}};
  if (own.submap == map.pose(old).submap && !could_be_drift(map, loop, options.max_drift))
    return refuse("too far off for drift");
  log.add("loop", "keyframe ", map.newest(),
          own.submap == map.pose(old).submap ? " closes a loop with" : " merges its submap with that of", " keyframe ",
          old, ": ", matches.size(), " matches agree");
  for (const Match& match : matches)
    loop.observations.push_back({match.id, {map.newest(), {{0, match.feature.pixel, {match.feature.scale}}}}});
  return loop;
}

}  // namespace orrery
