#include "slam/mapping/adjust_bundle.hpp"

#include <algorithm>
#include <set>

#include "bundle/bundle_adjuster.hpp"
#include "exec/cpu_executor.hpp"
#include "math/samples.hpp"

namespace orrery {
namespace {

std::vector<LandmarkId> choose_landmarks(const SparseMap& map, const BundleOptions& options) {
  std::set<LandmarkId> chosen;
  for (auto keyframe = options.keyframes.rbegin(); keyframe != options.keyframes.rend(); ++keyframe) {
    std::vector<std::pair<int, LandmarkId>> others;
    int wanted = options.landmarks_each;
    for (const LandmarkId id : map.keyframes.at(*keyframe).landmarks) {
      const Landmark& landmark = map.landmarks.at(id);
      if (chosen.contains(id)) {
        --wanted;
      } else if (landmark.span() > 0) {
        // A few keyframes are as good as many: the new ones at the frame's edge must get their turn.
        constexpr int kAmpleSpan = 4;
        const int merit = landmark.span() > 8 * kAmpleSpan ? kAmpleSpan + 1 : std::min(landmark.span(), kAmpleSpan);
        others.emplace_back(-merit * 1024 - static_cast<int>(id * 2654435761U >> 22), id);
      }
    }
    std::ranges::sort(others);
    for (int i = 0; i < std::min(wanted, static_cast<int>(others.size())); ++i) chosen.insert(others[i].second);
  }
  return {chosen.begin(), chosen.end()};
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
  for (const LandmarkId id : ids) {
    const Landmark& landmark = map.landmarks.at(id);
    const InverseDepthPoint& point = landmark.point;
    for (const Observation& seen : choose_observations(landmark, options.keyframes)) {
      keyframes.push_back(seen.keyframe);
      bundle.observations.push_back({seen.keyframe,
                                     static_cast<int>(bundle.points.size()),
                                     seen.pixel,
                                     {},
                                     1 / (map.noise * seen.noise_px),
                                     kLossScale});
    }
    const float inverse_depth = options.only_turns ? 0 : std::max(point.inverse_depth, 0.0F);
    const float typical = map.pose(landmark.observations.front().keyframe).inverse_depth;
    bundle.points.push_back({point.origin, point.direction, inverse_depth, inverse_depth,
                             options.only_turns ? BundlePoint::kHoldingWeight : 1 / typical});
  }
  std::ranges::sort(keyframes);
  keyframes.erase(std::unique(keyframes.begin(), keyframes.end()), keyframes.end());
  for (BundleObservation& seen : bundle.observations)
    seen.view = static_cast<int>(std::ranges::lower_bound(keyframes, seen.view) - keyframes.begin());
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
  CpuExecutor own_thread(1);  // The job runs beside the frames, which have the card and the other cores.
  BundleAdjuster(own_thread).adjust(bundle, {freedom_of(bundle, options), options.iterations, kTolerance});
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
