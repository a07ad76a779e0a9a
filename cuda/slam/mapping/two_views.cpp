#include "slam/mapping/two_views.hpp"

#include <algorithm>

#include "exec/parallel.hpp"
#include "math/samples.hpp"
#include "reconstruction/relative_poses.hpp"
#include "slam/mapping/triangulate.hpp"

namespace orrery {
namespace {

constexpr std::size_t kMostShared = 160;
constexpr std::size_t kMostKeyframes = 12;
constexpr std::size_t kTrialKeyframes = 4;

/// From the other view to the newest.
std::vector<int> choose_keyframes(const SparseMap& map, std::size_t min_shared) {
  const int newest = map.newest();
  const std::vector<LandmarkId>& own = map.keyframes.at(newest).landmarks;
  std::vector<int> ids;
  for (const auto& [id, shared] : map.observers_of(own)) {
    if (!ids.empty() || static_cast<std::size_t>(shared) >= std::max(min_shared, own.size() / 3)) ids.push_back(id);
  }
  return thinned(ids, kMostKeyframes);
}

/// Of each landmark, summed over its first and last views.
std::vector<float> misses_px(const SparseMap& part) {
  std::vector<float> misses;
  misses.reserve(part.landmarks.size());
  for (const auto& [id, landmark] : part.landmarks)
    misses.push_back(norm(part.miss(landmark, landmark.observations.front())) +
                     norm(part.miss(landmark, landmark.observations.back())));
  return misses;
}

/// What most landmarks miss the best turn by. A wrong focal length or lens must not pass for parallax, nor someone
/// who walks by.
float parallax_px(const SparseMap& map, int first, int last, const CameraFreedom& freedom) {
  constexpr float kCalibrationDeviation = 0.003F;  // Relative. Even a given focal length is that far off.
  constexpr double kMayStandStill = 0.4;           // The share of the landmarks that is enough to show a pure rotation.
  SparseMap part = extract(map, {first, last});
  part.pose(last).map_from_camera.translation = part.pose(first).centre();
  part.noise *= 3;
  for (auto& [id, landmark] : part.landmarks) triangulate_afresh(part, landmark);
  const CameraFreedom slack{part.camera.fx, std::max(0.05F * freedom.focal_deviation, kCalibrationDeviation),
                            freedom.radial};
  adjust_bundle(part, {{first, last}, kMostShared, 10, slack, true});
  return quantile(misses_px(part), kMayStandStill);
}

struct Trial {
  Rigid map_from_last;
  float cost;  ///< The mean robust one, with every landmark in front.
  float miss_px;
  std::size_t known;
};

/// The factor on all distances that makes the landmarks as near as they were. Those of known depth count most.
float scale_to_match(const SparseMap& trial, const SparseMap& before, Vec3 centre) {
  constexpr std::size_t kLeastKnown = 3;
  std::vector<float> ratios;
  float now = 0;
  for (const auto& [id, landmark] : trial.landmarks) {
    const float inverse_depth = landmark.point.inverse_depth_to(centre);
    now += std::max(inverse_depth, 0.0F) / static_cast<float>(trial.landmarks.size());
    if (const InverseDepthPoint& old = before.landmarks.at(id).point; old.known)
      ratios.push_back(inverse_depth / old.inverse_depth_to(centre));
  }
  return ratios.size() >= kLeastKnown ? median(ratios) : now / before.keyframes.begin()->second.pose.inverse_depth;
}

std::optional<Trial> try_motion(const SparseMap& part, const std::vector<int>& keyframes,
                                const Rigid& first_from_last) {
  const Rigid first = part.pose(keyframes.front()).rigid();
  const auto with_motion = [&](Rigid motion, float scale) {
    SparseMap moved = part;
    motion.translation = scale * motion.translation;
    bend_towards(moved, keyframes, first * motion);
    for (auto& [id, landmark] : moved.landmarks) triangulate_afresh(moved, landmark);
    return moved;
  };
  const float rough = scale_to_match(with_motion(first_from_last, 1), part, first.translation);
  if (!(rough > 1e-6F)) return std::nullopt;
  SparseMap trial = with_motion(first_from_last, rough);
  trial.noise *= 2;
  adjust_bundle(trial, {keyframes, kMostShared, 12});
  const float scale = scale_to_match(trial, part, first.translation);
  if (!(scale > 1e-3F)) return std::nullopt;

  Rigid last = trial.pose(keyframes.back()).rigid();
  Trial result{};
  for (auto& [id, landmark] : trial.landmarks) {
    landmark.point.inverse_depth = std::max(landmark.point.inverse_depth, 0.0F);
    landmark.point.baseline = landmark.point.baseline_to(last.translation);
    result.known += landmark.point.has_parallax() ? 1 : 0;
    for (const Observation& observation : landmark.observations) {
      constexpr float kWorst2 = 400;
      const float error2 = squared_norm(trial.miss(landmark, observation)) / square(part.noise * observation.noise_px);
      result.cost += std::log1p(std::min(error2, kWorst2) / square(kLossScale));
    }
  }
  last.translation = first.translation + scale * (last.translation - first.translation);
  result.map_from_last = last;
  result.miss_px = median(misses_px(trial));
  return result;
}

std::vector<Rigid> motions_to_try(const SparseMap& map, const SparseMap& part, int first, int last) {
  std::vector<Vec2> from;
  std::vector<Vec2> to;
  for (const LandmarkId id : part.keyframes.at(last).landmarks) {
    from.push_back(part.camera.from_pixel(part.landmarks.at(id).observations.front().pixel));
    to.push_back(part.camera.from_pixel(part.landmarks.at(id).observations.back().pixel));
  }
  std::vector<Rigid> motions = relative_poses(from, to, 0.001F * diagonal(part.camera) / part.camera.fx);
  const Rigid tracked = inverse(part.pose(first).rigid()) * part.pose(last).rigid();
  if (squared_norm(tracked.translation) > 0) motions.push_back(tracked);
  const std::optional<TargetView>& before = map.keyframes.at(first).target;
  const std::optional<TargetView>& after = map.keyframes.at(last).target;
  if (before && after) motions.push_back(inverse(before->target_from_camera) * after->target_from_camera);
  return motions;
}

}  // namespace

SparseMap extract(const SparseMap& map, const std::vector<int>& keyframes) {
  SparseMap part{map.camera, map.noise};
  for (const int id : keyframes) part.keyframes[id].pose = map.pose(id);
  std::vector<LandmarkId> shared = map.landmarks_of({keyframes.back()});
  std::erase_if(shared, [&](LandmarkId id) { return map.landmarks.at(id).observed_in(keyframes.front()) == nullptr; });
  for (const LandmarkId id : thinned(shared, kMostShared)) {
    part.landmarks[id].point = map.landmarks.at(id).point;
    for (const int keyframe : keyframes) {
      if (const Observation* observation = map.landmarks.at(id).observed_in(keyframe)) part.observe(id, *observation);
    }
  }
  return part;
}

void bend_towards(SparseMap& map, const std::vector<int>& keyframes, const Rigid& map_from_last) {
  const KeyframePose first = map.pose(keyframes.front());
  const Vec3 turn = rotation_to_vector(map_from_last.rotation * transpose(map.pose(keyframes.back()).rigid().rotation));
  const Vec3 shift = map_from_last.translation - map.pose(keyframes.back()).centre();
  for (const int id : keyframes) {
    const float share =
        static_cast<float>(id - keyframes.front()) / static_cast<float>(keyframes.back() - keyframes.front());
    KeyframePose& keyframe_pose = map.pose(id);
    keyframe_pose.move_to(
        {rotation_from_vector(share * turn) * keyframe_pose.rigid().rotation, keyframe_pose.centre() + share * shift});
    keyframe_pose.inverse_depth = first.inverse_depth;
  }
}

std::optional<TwoViews> solve_two_views(const SparseMap& map, const CameraFreedom& freedom,
                                        const InitialisationOptions& options, DecisionLog& log) {
  const auto refuse = [&](const auto&... cause) {
    log.add("mapping", "keyframe ", map.newest(), " gives no depth: ", cause...);
    return std::nullopt;
  };
  const std::vector<int> keyframes = choose_keyframes(map, options.min_shared);
  if (keyframes.size() < 2) return refuse("no earlier one shares enough landmarks with it");
  const int first = keyframes.front();
  const int last = keyframes.back();
  const float parallax = parallax_px(map, first, last, freedom);
  const float least = options.min_parallax * diagonal(map.camera);
  if (!(parallax > least)) return refuse("a rotation explains it to ", parallax, " px, and ", least, " are needed");

  const std::vector<int> few = thinned(keyframes, kTrialKeyframes);
  const SparseMap part = extract(map, few);
  const std::vector<Rigid> motions = motions_to_try(map, part, first, last);
  std::vector<std::optional<Trial>> tried(motions.size());
  in_parallel(motions.size(), 2, [&](int i) { tried[i] = try_motion(part, few, motions[i]); });
  std::vector<Trial> trials;
  for (const std::optional<Trial>& trial : tried) {
    if (trial && std::isfinite(trial->cost)) trials.push_back(*trial);
  }
  if (trials.empty()) return refuse("no motion fits");
  const Trial best = std::ranges::min(trials, {}, &Trial::cost);
  const auto heading = [&](const Trial& trial) {
    return normalized(trial.map_from_last.translation - map.pose(first).centre());
  };
  const bool rivalled = std::ranges::any_of(trials, [&](const Trial& other) {
    return other.cost < options.rival_cost_factor * best.cost &&
           dot(heading(other), heading(best)) < options.same_heading_cosine;
  });
  if (best.known < std::max(options.min_triangulated, part.landmarks.size() / 3))
    return refuse("only ", best.known, " landmarks have parallax");
  if (!(options.parallax_per_miss * best.miss_px < parallax))
    return refuse("the best motion leaves ", best.miss_px, " px of a parallax of ", parallax);
  if (rivalled && parallax < options.ample_parallax_factor * least) return refuse("two motions fit about equally well");
  log.add("mapping", "keyframes ", first, " and ", last, " give depth: a parallax of ", parallax, " px, and ",
          best.known, " landmarks");
  return TwoViews{first, best.map_from_last};
}

}  // namespace orrery
