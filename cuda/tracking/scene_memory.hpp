// What the scene's kernels share.
#pragma once

#include "features/matching.hpp"
#include "mapping/recognise.hpp"
#include "pose/rotation_ransac.hpp"
#include "tracking/target_model.hpp"

namespace orrery {

constexpr int kInUse = 0;
constexpr int kNearest = 1;
constexpr int kSceneCandidates = 2;

struct SceneMemory {
  alignas(16) SceneMask mask;                    ///< Of this frame.
  std::array<int, kSceneCandidates> candidates;  ///< Keyframes, or -1.
  std::array<Reference, kSceneCandidates> references;
  WideningPrior prior;
  int chosen;  ///< The candidate that gave this frame's rotation, or -1.
  int in_use;
  int store;  ///< Where this frame is to be kept, or -1.
  bool has_contender;
  bool was_new;         ///< The last tracked frame was a new view.
  double kept_seconds;  ///< The time of the newest keyframe.
  /// The keyframes that the next frame votes on: none, unless its place is in doubt.
  KeyframeRange search;
  std::array<int, Keyframes::kMost> votes;
};

struct SceneViews {
  TrackerState* state;
  const TargetModel* targets;
  const FeatureSet* frame;
  const double* seconds;
  Keyframes keyframes;
  int most_searched;  ///< Keyframes in one frame.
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

}  // namespace orrery
