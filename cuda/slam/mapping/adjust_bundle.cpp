#include "slam/mapping/adjust_bundle.hpp"

#include <algorithm>
#include <unordered_set>

#include "bundle/bundle_adjuster.hpp"
#include "exec/cpu_executor.hpp"
#include "exec/parallel.hpp"
#include "math/samples.hpp"

namespace orrery {
namespace {

std::vector<LandmarkId> choose_landmarks(const SparseMap& map, const BundleOptions& options) {
  std::vector<std::vector<std::pair<int, LandmarkId>>> ranked(options.keyframes.size());
  in_parallel(ranked.size(), 2, [&](int k) {
    for (const LandmarkId id : map.keyframes.at(options.keyframes[k]).landmarks) {
      const int span = map.landmarks.at(id).span();
      // A few keyframes are as good as many: the new ones at the frame's edge must get their turn.
      constexpr int kAmpleSpan = 4;
      const int merit = span > 8 * kAmpleSpan ? kAmpleSpan + 1 : std::min(span, kAmpleSpan);
      if (span > 0) ranked[k].emplace_back(-merit * 1024 - static_cast<int>(id * 2654435761U >> 22), id);
    }
    std::ranges::sort(ranked[k]);
  });
  std::unordered_set<LandmarkId> chosen;
  std::ranges::reverse(ranked);  // The newest keyframe chooses first.
  for (std::vector<std::pair<int, LandmarkId>>& own : ranked) {
    const auto had =
        static_cast<int>(std::erase_if(own, [&](const auto& entry) { return chosen.contains(entry.second); }));
    for (int i = 0; i < std::min(options.landmarks_each - had, static_cast<int>(own.size())); ++i)
      chosen.insert(own[i].second);
  }
  std::vector<LandmarkId> ids(chosen.begin(), chosen.end());
  std::ranges::sort(ids);
  return ids;
}

/// A few of those whose keyframes may move, and fewer of the rest, in the order of the keyframes.
std::vector<Observation> choose_observations(const Landmark& landmark, const std::vector<int>& free) {
  constexpr std::size_t kMostFree = 12;
  constexpr std::size_t kMostHeld = 4;
  std::vector<Observation> chosen;
  std::vector<Observation> held;
  for (const Observation& observation : landmark.observations)
    (std::ranges::binary_search(free, observation.keyframe) ? chosen : held).push_back(observation);
  chosen = thinned(std::move(chosen), kMostFree);
  std::ranges::copy(thinned(std::move(held), kMostHeld), std::back_inserter(chosen));
  std::ranges::sort(chosen, {}, &Observation::keyframe);
  return chosen;
}

/// Its views are the keyframes that it adds to `keyframes`.
Bundle gather(const SparseMap& map, const BundleOptions& options, const std::vector<LandmarkId>& ids,
              std::vector<int>& keyframes) {
  Bundle bundle{{map.camera}};
  bundle.points.resize(ids.size());
  std::vector<std::vector<Observation>> chosen(ids.size());
  in_parallel(ids.size(), kWorthwhilePoints, [&](int i) {
    const Landmark& landmark = map.landmarks.at(ids[i]);
    const InverseDepthPoint& point = landmark.point;
    chosen[i] = choose_observations(landmark, options.keyframes);
    const float inverse_depth = options.only_turns ? 0 : std::max(point.inverse_depth, 0.0F);
    const float typical = map.pose(landmark.observations.front().keyframe).inverse_depth;
    bundle.points[i] = {point.origin, point.direction, inverse_depth, inverse_depth,
                        options.only_turns ? BundlePoint::kHoldingWeight : 1 / typical};
  });
  std::vector<int> views(map.newest() + 1, -1);  // By keyframe.
  for (const std::vector<Observation>& observations : chosen) {
    for (const Observation& seen : observations) views[seen.keyframe] = 0;
  }
  for (int id = 0; id < std::ssize(views); ++id) {
    if (views[id] < 0) continue;
    views[id] = static_cast<int>(keyframes.size());
    keyframes.push_back(id);
  }
  for (int i = 0; i < std::ssize(chosen); ++i) {
    for (const Observation& seen : chosen[i])
      bundle.observations.push_back(
          {views[seen.keyframe], i, seen.pixel, {}, 1 / (map.noise * seen.noise_px), kLossScale});
  }
  for (const int id : keyframes)
    bundle.views.push_back(
        {.world_from_camera = map.pose(id).rigid(), .held = !std::ranges::binary_search(options.keyframes, id)});
  if (std::ranges::none_of(bundle.views, &BundleView::held)) bundle.views.front().held = true;
  return bundle;
}

BundleFreedom freedom_of(const Bundle& bundle, const BundleOptions& options) {
  constexpr float kIndependent = 100;        // Observations share their errors, so all count as only so many.
  constexpr float kCornerDeviation = 0.05F;  // Of how far k1 moves the frame's corner, over its radius.
  const Camera& camera = bundle.lens.camera;
  const float weight = std::sqrt(static_cast<float>(bundle.observations.size()) / kIndependent);
  BundleFreedom freedom{.positions = !options.only_turns};
  if (options.camera.focal_deviation > 0)
    freedom.lens[BundleLens::kFocal] = {std::log(options.camera.focal_guess), weight / options.camera.focal_deviation};
  if (options.camera.radial)
    freedom.lens[BundleLens::kK1] = {0, weight * square(0.5F * diagonal(camera) / camera.fx) / kCornerDeviation};
  return freedom;
}

}  // namespace

void adjust_bundle(SparseMap& map, const BundleOptions& options) {
  constexpr float kTolerance = 3e-4F;
  const std::vector<LandmarkId> ids = choose_landmarks(map, options);
  if (ids.empty()) return;
  std::vector<int> keyframes;
  Bundle bundle = gather(map, options, ids, keyframes);
  CpuExecutor host(host_pool());  // The job runs beside the frames, which have the card.
  BundleAdjuster(host).adjust(bundle, {freedom_of(bundle, options), options.iterations, kTolerance});
  for (std::size_t i = 0; i < keyframes.size(); ++i) {
    if (!bundle.views[i].held) map.pose(keyframes[i]).move_to(bundle.views[i].world_from_camera);
  }
  for (std::size_t i = 0; i < ids.size(); ++i) {
    InverseDepthPoint& point = map.landmarks.at(ids[i]).point;
    point.direction = bundle.points[i].direction;
    if (!options.only_turns) point.inverse_depth = bundle.points[i].inverse_depth;
  }
  map.camera = bundle.lens.camera;
}

}  // namespace orrery
