// The camera's rotation against the scene.
//
// Each frame is matched against two keyframes: the one in use, and the nearest one, so that a return to a known view
// sheds the drift. While lost, the second is each keyframe in turn. Features on a target do not count: it may be
// moving.
#pragma once

#include "mapping/keyframes.hpp"
#include "pose/rotation_ransac.hpp"
#include "tracking/target_model.hpp"

namespace orrery {

constexpr int kInUse = 0;
constexpr int kNearest = 1;
constexpr int kSceneCandidates = 2;

struct SceneMemory {
  std::array<int, kSceneCandidates> candidates;  ///< Keyframes, or -1.
  std::array<Reference, kSceneCandidates> references;
  WideningPrior prior;
  int chosen;  ///< The candidate that gave this frame's rotation, or -1.
  int in_use;
  int turn;   ///< Counts the frames that were lost.
  int store;  ///< Where this frame is to be kept, or -1.
};

struct SceneViews {
  TrackerState* state;
  const TargetModel* targets;
  const FeatureSet* frame;
  Keyframes keyframes;
  SceneMemory* memory;

  /// Whether a feature of the frame is clear of every target in view, and of the fingers around it.
  ORRERY_HD bool in_scene(int feature) const {
    constexpr float kBorder = 1.15F;
    for (int i = 0; i < kMaxTargets; ++i) {
      if (!state->targets[i].seen) continue;
      const Rigid target_from_camera = inverse(state->targets[i].camera_from_target);
      const Vec3 ray = target_from_camera.rotation * to_ray(state->camera.from_pixel(frame->features[feature].pixel));
      const Vec3 hit = target_from_camera.translation - (target_from_camera.translation.z / ray.z) * ray;
      const Vec2 half = kBorder * targets[i].half_size();
      if (ray.z > 0 && std::abs(hit.x) < half.x && std::abs(hit.y) < half.y) return false;
    }
    return true;
  }
};

/// One team.
struct ChooseKeyframes {
  static constexpr int kThreads = 64;

  SceneViews views;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team) const {
    const TrackerState& state = *views.state;
    const FocalEstimate& focal = state.focal;
    const int nearest =
        nearest_keyframe(team, views.keyframes, state, state.scene.orientation.at(focal.widening)).index;
    team.once([&] {
      SceneMemory& memory = *views.memory;
      memory.candidates = {-1, -1};
      if (state.scene.keyframes > 0) {
        const int other = state.scene.tracked ? nearest : memory.turn++ % state.scene.keyframes;
        memory.candidates = {memory.in_use, other == memory.in_use ? -1 : other};
      }
      for (int i = 0; i < kSceneCandidates; ++i) {
        const FeatureSet& set = views.keyframes.features[greater(memory.candidates[i], 0)];
        memory.references[i] = {set.features.data(), set.descriptors.data(), memory.candidates[i] < 0 ? 0 : set.count};
      }
      // Before a target the camera tends to move, and a moving camera would mislead the estimate.
      memory.prior = {1, 0};
      if (focal.estimated() && state.first_target_in_view() < 0) {
        memory.prior = {focal.settled / focal.widening, 1 / (std::sqrt(focal.information) * focal.widening)};
      }
    });
  }
};

/// One team for each candidate.
struct GatherSceneMatches {
  static constexpr int kThreads = 512;

  SceneViews views;
  const Matches* matches;
  const MatchTable* tables;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team) const {
    const Matches& match = matches[team.index()];
    const MatchTable table = tables[team.index()];
    const Feature* known = views.memory->references[team.index()].features;
    const Camera& camera = views.state->camera;
    const int count = team.scan(
        views.memory->references[team.index()].count == 0 ? 0 : views.frame->count,
        [&](int i) { return match[i] >= 0 && views.in_scene(i) ? 1 : 0; },
        [&](int i, int row) {
          const Feature seen = views.frame->features[i];
          table.set(row, to_ray(camera.from_pixel(known[match[i]].pixel)), seen.pixel,
                    greater(seen.scale, known[match[i]].scale), camera);
        });
    team.once([&] { *table.count = count; });
  }
};

/// One team. Takes the better candidate's rotation, and decides whether to keep the frame.
struct ConcludeScene {
  static constexpr int kThreads = 256;
  static constexpr int kMinFeatures = 40;

  SceneViews views;
  const RotationFit* fits;

  ORRERY_HD static bool usable(const RotationFit& fit) {
    return fit.found && fit.inliers >= 15 && 4 * fit.inliers >= fit.matches;
  }
  /// Most of the matches fit one rotation, so there is little parallax.
  ORRERY_HD static bool pure(const RotationFit& fit) { return 2 * fit.inliers >= fit.matches; }
  ORRERY_HD static bool strong(const RotationFit& fit) { return fit.inliers >= 60 && pure(fit); }

  template <class Team>
  ORRERY_TEAM void operator()(Team& team) const {
    TrackerState& state = *views.state;
    SceneMemory& memory = *views.memory;
    const int features =
        sum<int>(team, views.frame->count, [&](int i, int& total) { total += views.in_scene(i) ? 1 : 0; });
    team.once([&] { locate(state, memory, features >= kMinFeatures); });
    if (!state.scene.tracked) return;
    const float distance =
        nearest_keyframe(team, views.keyframes, state, state.scene.orientation.scene_from_camera).distance;
    team.once([&] { keep(state, memory, distance > Keyframes::kSpacing); });
  }

  ORRERY_HD void locate(TrackerState& state, SceneMemory& memory, bool has_detail) const {
    const bool in_use = usable(fits[kInUse]);
    const bool nearest = usable(fits[kNearest]) &&
                         (!in_use || strong(fits[kNearest]) || 2 * fits[kNearest].inliers >= fits[kInUse].inliers);
    memory.chosen = nearest ? kNearest : (in_use ? kInUse : -1);
    memory.store = -1;
    SceneSighting& scene = state.scene;
    FocalEstimate& focal = state.focal;
    scene.inliers = 0;
    scene.tracked = true;
    if (memory.chosen >= 0) {
      const Orientation found = orientation_from(memory.chosen);
      const bool free = memory.prior.deviation > 0;
      float widening = free && pure(fits[memory.chosen]) ? found.widening : focal.widening;
      if (free && nearest && in_use) widening = close_loop(orientation_from(kInUse), found, widening, focal);
      focal.apply(widening, state.camera);
      scene.orientation = {orthonormalized(found.at(focal.widening)), found.d_rotation_d_widening, focal.widening};
      scene.inliers = fits[memory.chosen].inliers;
      memory.in_use = memory.candidates[memory.chosen];
    } else if (has_detail && scene.keyframes == 0) {
      scene.orientation = {Mat3::identity(), {}, focal.widening};
      scene.inliers = views.frame->count;
    } else if (has_detail && state.link.known && state.world_target >= 0 && state.targets[state.world_target].seen) {
      // The scene is in view but fits no rotation: the camera is moving, so the target is what stands still.
      const Mat3 camera_from_scene =
          state.targets[state.world_target].camera_from_target.rotation * state.link.world_from_scene(focal.widening);
      scene.orientation = {orthonormalized(transpose(camera_from_scene)), state.link.in_scene.d_rotation_d_widening,
                           focal.widening};
    } else {
      scene.tracked = false;
      if (has_detail && !scene.confirmed) restart(state, memory);
    }
    scene.confirmed = scene.confirmed || (scene.tracked && scene.keyframes > 0);
  }

  ORRERY_HD void restart(TrackerState& state, SceneMemory& memory) const {
    memory.store = 0;  // Its orientation is the identity already.
    ++state.scene.restarts;
    state.link.known = state.world_target < 0;
  }

  ORRERY_HD Orientation orientation_from(int candidate) const {
    const RotationFit& fit = fits[candidate];
    const Orientation& keyframe = views.keyframes.orientations[views.memory->candidates[candidate]];
    const float before = views.state->focal.widening;
    const float widening = before * fit.model.widening;
    const Mat3 scene_from_camera = keyframe.at(widening) * transpose(fit.model.second_from_first);
    return {scene_from_camera,
            keyframe.d_rotation_d_widening - (1 / before) * (scene_from_camera * fit.d_rotation_d_widening), widening};
  }

  /// Two keyframes that were reached the opposite ways round agree on the frame at only one focal length, which is far
  /// more exact than any pair of views can tell. Returns the widening to use.
  ORRERY_HD static float close_loop(const Orientation& one, const Orientation& other, float widening,
                                    FocalEstimate& focal) {
    constexpr float kDriftRadians = 0.003F;
    const Vec3 lever = other.d_rotation_d_widening - one.d_rotation_d_widening;
    if (norm(lever) * widening < kPi) return widening;
    const Vec3 gap = rotation_to_vector(one.at(widening) * transpose(other.at(widening)));
    focal.settled = widening + dot(gap, lever) / squared_norm(lever);
    focal.information += squared_norm(lever) / square(kDriftRadians);
    return focal.settled;
  }

  ORRERY_HD void keep(TrackerState& state, SceneMemory& memory, bool new_view) const {
    SceneSighting& scene = state.scene;
    if (new_view && scene.keyframes < views.keyframes.capacity) {
      memory.store = scene.keyframes++;
    } else if (memory.chosen < 0 || !strong(fits[memory.chosen])) {
      memory.store = views.keyframes.bridge();
    }
    scene.full = scene.full || (new_view && (memory.store < 0 || memory.store == views.keyframes.bridge()));
    if (memory.store < 0) return;
    views.keyframes.orientations[memory.store] = scene.orientation;
    memory.in_use = memory.store;
    if (memory.chosen >= 0 && memory.prior.deviation > 0 && pure(fits[memory.chosen])) {
      state.focal.settled = state.focal.widening;
      state.focal.information += fits[memory.chosen].widening_information / square(state.focal.widening);
    }
  }
};

class SceneTracker {
 public:
  SceneTracker(Arena& arena, const Keyframes& keyframes, TrackerState* state, const RansacOptions* options,
               const TargetModel* targets, const FeatureSet* frame)
      : views_{state, targets, frame, keyframes, arena.make<SceneMemory>()},
        matches_(arena.make<Matches>(kSceneCandidates)),
        ransac_(arena, kSceneCandidates, kMaxFeatures, &state->camera, options, &views_.memory->prior) {}

  const SceneViews& views() const { return views_; }
  const RotationRansac& ransac() const { return ransac_; }

  /// `picture` is the decoded frame, in memory of the keyframes' stride.
  template <class Executor>
  void enqueue(Executor& executor, const std::uint8_t* picture) const {
    executor.launch(1, ChooseKeyframes{views_});
    enqueue_matching(executor, views_.frame, views_.memory->references.data(), kSceneCandidates, matches_);
    executor.launch(kSceneCandidates, GatherSceneMatches{views_, matches_, ransac_.tables()});
    ransac_.enqueue(executor);
    executor.launch(1, ConcludeScene{views_, ransac_.fits()});
    executor.launch(StoreKeyframe::kTeams,
                    StoreKeyframe{views_.keyframes, &views_.memory->store, views_.frame, picture});
  }

 private:
  SceneViews views_;
  Matches* matches_;
  RotationRansac ransac_;
};

}  // namespace orrery
