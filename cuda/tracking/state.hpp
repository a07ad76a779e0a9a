// What the tracker knows after a frame. It lives on the device; the host reads a copy.
#pragma once

#include "layout.h"
#include "math/camera.hpp"
#include "math/rigid.hpp"
#include "tracking/target_shape.hpp"

namespace orrery {

using layout::kMaxTargets;

/// The focal length is estimated as a widening of the first guess: the guess over the estimate. The angle of a pan is
/// nearly linear in it.
struct FocalEstimate {
  float widening = 1;     ///< Of the camera in use.
  float next = 1;         ///< For the next frame.
  float settled = 1;      ///< From the measurements that are complete.
  float information = 0;  ///< Of `settled`. Zero when the camera is calibrated.
  Vec2 guess{};           ///< fx and fy.
  bool jumped = false;    ///< A target changed it by much in this frame.

  ORRERY_HD bool estimated() const { return information > 0; }
  ORRERY_HD float relative_information() const { return information * square(widening); }
  ORRERY_HD static float limited(float value) { return clamp(value, 0.1F, 3.0F); }

  ORRERY_HD void apply(float value, Camera& camera) {
    next = widening = limited(value);
    camera.fx = guess.x / widening;
    camera.fy = guess.y / widening;
  }
};

/// The pose that shows a small target the same, through a focal length that is `ratio` times as long.
ORRERY_HD Rigid refocused(const Rigid& camera_from_target, float ratio) {
  const Vec3 before = camera_from_target.translation;
  const Vec3 after{before.x, before.y, ratio * before.z};
  const Vec3 turn = (1 / (norm(before) * norm(after) + 1e-30F)) * cross(before, after);
  return {rotation_from_vector(turn) * camera_from_target.rotation, after};
}

/// A camera's rotation against the scene, and how it would differ had the focal length been another. So a better
/// estimate corrects all earlier rotations at no cost.
struct Orientation {
  Mat3 scene_from_camera = Mat3::identity();
  Vec3 d_rotation_d_widening{};  ///< A turn about the scene's axes.
  float widening = 1;

  ORRERY_HD Mat3 at(float other_widening) const {
    return rotation_from_vector((other_widening - widening) * d_rotation_d_widening) * scene_from_camera;
  }
};

/// A moment at which the camera's rotation was known against both the scene and the world.
struct WorldLink {
  bool known = true;
  Orientation in_scene;
  Mat3 world_from_camera = Mat3::identity();

  ORRERY_HD Mat3 world_from_scene(float widening) const { return world_from_camera * transpose(in_scene.at(widening)); }
};

struct TargetSighting {
  bool seen = false;
  bool followed = false;  ///< It needed no detection.
  int inliers = 0;
  Rigid camera_from_target{};
  TargetShape shape{};
  std::array<Vec2, 4> corners{};  ///< Top left, top right, bottom right, bottom left.

  /// For what lies on the picture. Not quite rigid.
  ORRERY_HD Rigid camera_from_picture() const { return camera_from_target * Rigid{shape.matrix(), {}}; }
};

struct SceneSighting {
  bool tracked = false;
  int inliers = 0;
  Orientation orientation;  ///< The last one that was tracked.
  int keyframes = 0;
  /// Until a second frame matches the first keyframe, that may be a camera's first dark noise. It is then replaced,
  /// and `restarts` counts up: earlier rotations no longer relate to later ones.
  bool confirmed = false;
  int restarts = 0;
  bool full = false;  ///< A view wanted a keyframe, and there was no room.
};

enum class TrackingState { kLost, kRotation, kTarget };

enum class LostReason { kNone, kNoDetail, kNoTarget, kOtherTarget, kUnknownView, kNoLink };

struct TrackerState {
  Camera camera;
  FocalEstimate focal;
  std::array<TargetSighting, kMaxTargets> targets{};
  SceneSighting scene;

  int world_target = -1;  ///< The first target that was seen.
  WorldLink link;
  TrackingState state = TrackingState::kLost;
  LostReason reason = LostReason::kNone;
  Rigid world_from_camera{Mat3::identity(), {}};  ///< The last known one, if lost.
  int inliers = 0;
  int features = 0;
  float trail_deviations = 0;  ///< As in the `layout::Trail` that was last written.

  /// The target that is the world, or that becomes it in this frame, if it is in view. Otherwise -1.
  ORRERY_HD int world_target_in_view() const {
    if (world_target >= 0) return targets[world_target].seen ? world_target : -1;
    return first_target_in_view();
  }

  ORRERY_HD int first_target_in_view() const {
    for (int i = 0; i < kMaxTargets; ++i) {
      if (targets[i].seen) return i;
    }
    return -1;
  }
};

}  // namespace orrery
