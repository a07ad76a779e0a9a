// All that is known after a frame, in one block, so that one copy moves it between the host and the device.
//
// No stage is given the whole of it to write. Each member names its writer, which gets a pointer to that member alone.
#pragma once

#include "camera/intrinsics_estimator.hpp"
#include "slam/frontend/frontend_state.hpp"
#include "tracker/world_frame.hpp"

namespace orrery {

/// Why rotation tracking and SLAM ran in a frame.
enum class RunCause : std::uint8_t {
  kNone,
  kTargetNotSettled,
  kTargetInDoubt,
  kTargetOutside,
  kTargetMoved,
  kFlow,
  kDue
};

/// How much of a frame's work is done: see `plan_frame.hpp`.
struct FramePlan {
  bool may_skip = false;  ///< As far as the last frame tells. What shows the rotation then needs a preview of it.
  bool skipped = false;   ///< Rotation tracking and SLAM, so their states are an earlier frame's.
  RunCause cause = RunCause::kNone;
  // The flags of the graph's conditional nodes.
  bool searches = false;  ///< For some target.
  bool tracks_scene = false;
  bool tracks_rotation = false;  ///< If not, its state is an earlier frame's.
  bool needs_features = false;

  // Of the last frame that was not skipped.
  Rigid camera_from_target{};
  int frames_since = 0, frames_before = 0;
  // Of the last frame that tracked the rotation.
  Rigid map_from_camera{};
  int frames_since_rotation = 0;
};

/// The frame's one pose. The members are as a TrackingResult's.
struct FramePose {
  TrackingState state = TrackingState::kLost;
  LostReason reason = LostReason::kNone;
  Rigid world_from_camera{Mat3::identity(), {}};
  int map = 0;
  bool by_map = false;  ///< The front end gave it, through its own lens.
  int inliers = 0;
  bool metric = false;
  bool partly_seen = false;  ///< In the state kTarget: only an edge of it shows, and where the map expects it.
  TargetDetection target;    ///< The world's, as it was last reported. If it was partly seen, the map gave its pose.
};

struct FrameState {
  IntrinsicsEstimator intrinsics;  ///< Writes itself, from what the stages send it.
  TargetDetections targets;        ///< TargetTracker.
  RotationState rotation;          ///< RotationTracker, and between frames RotationMapper.
  FrontendState slam;              ///< Frontend, and between frames its FrontendMirror.
  FramePlan plan;                  ///< BeginFrame, PlanFrame and PlanRotation.
  WorldFrame world;                ///< Writes itself, from what ChoosePose and RotationMapper find.
  FramePose pose;                  ///< ChoosePose.

  ORRERY_HD const Camera& camera() const { return intrinsics.camera(); }

  /// Whether the map follows a camera that travels. Rotation tracking then only stands by.
  ORRERY_HD bool walks() const { return pose.state == TrackingState::kWorld && intrinsics.camera_travels(); }

  /// That the pose holds for.
  ORRERY_HD BundleLens lens() const { return pose.by_map ? slam.lens : BundleLens{camera()}; }
  ORRERY_HD const TargetDetection& reported_target(int index) const {
    return pose.state == TrackingState::kTarget && index == world.target() ? pose.target : targets[index];
  }
};

}  // namespace orrery
