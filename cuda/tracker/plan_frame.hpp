// Decides how much of a frame's work is needed.
//
// While the world's target is followed, rotation tracking and SLAM do not give the pose. They need only stay near
// enough to take over, so most frames skip them. The same holds for rotation tracking while the map follows a walk.
// What is drawn or saved has no say in this, so it does not change a pose.
#pragma once

#include "math/sim3.hpp"
#include "slam/map/map_snapshot.hpp"
#include "targets/planar/target_memory.hpp"
#include "tracker/frame_state.hpp"
#include "tracker/tracking_options.hpp"

namespace orrery {

/// One team.
struct BeginFrame {
  static constexpr int kThreads = 32;

  // Read.
  const FrameState* state;
  bool may_skip;
  // Written.
  IntrinsicsEstimator* intrinsics;
  FramePlan* plan;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team) const {
    team.once([&] {
      intrinsics->begin_frame();
      // While the focal length is in doubt, the map is at work on it.
      const bool settled = (state->rotation.confirmed || !state->rotation.tracked) && !state->slam.restructured &&
                           !intrinsics->in_doubt();
      plan->may_skip = may_skip && settled && state->pose.state == TrackingState::kTarget && !state->pose.partly_seen;
    });
  }
};

/// One team, once the targets have been followed.
struct PlanFrame {
  static constexpr int kThreads = 32;

  // Read.
  SkipOptions options;
  const FrameState* state;
  TargetFits targets;
  bool tracks_scene;
  // Written.
  FramePlan* plan;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team) const {
    team.once([&] {
      plan->searches = targets.any_needs_search();
      ++plan->frames_since;
      plan->cause = plan->may_skip ? cause_to_run() : RunCause::kTargetNotSettled;
      plan->skipped = plan->cause == RunCause::kNone;
      plan->tracks_rotation = plan->tracks_scene = tracks_scene && !plan->skipped;
      plan->needs_features = plan->searches || plan->tracks_scene;
      if (!state->walks()) plan->frames_since_rotation = options.max_frames;
      if (plan->skipped) return;
      plan->frames_before = plan->frames_since;
      plan->frames_since = 0;
      const int target = state->world.target();
      const PoseFit& fit = targets.memory[greater(target, 0)].measured;
      plan->camera_from_target = target >= 0 && fit.found ? fit.camera_from_world : Rigid{};
    });
  }

  ORRERY_HD RunCause cause_to_run() const {
    const int target = state->world.target();
    const TargetMemory& memory = targets.memory[target];
    if (!memory.measured.found || memory.present < options.min_present || state->intrinsics.jumped() ||
        targets.has_rival(target))
      return RunCause::kTargetInDoubt;
    const Rigid& now = memory.measured.camera_from_world;
    if (state->slam.has_position && state->targets[target].inliers < kAmplePatches) return RunCause::kTargetInDoubt;
    const Rigid& then = plan->camera_from_target;
    const Camera& camera = state->camera();
    if (!camera.shows(project_or(camera, now.translation, kNoPixel))) return RunCause::kTargetOutside;
    const float change =
        angle_between(then.rotation, now.rotation) + norm(now.translation - then.translation) / norm(now.translation);
    if (!(change < options.max_pose_change)) return RunCause::kTargetMoved;
    const float flow_px = (state->slam.tracked ? state->slam.flow_px : 0) * static_cast<float>(plan->frames_since) /
                          static_cast<float>(plan->frames_before);
    if (!(flow_px < options.max_flow * diagonal(camera))) return RunCause::kFlow;
    return plan->frames_since < options.max_frames ? RunCause::kNone : RunCause::kDue;
  }
};

/// One team, on a walk, once the map has given its pose.
struct PlanRotation {
  static constexpr int kThreads = 32;

  // Read.
  SkipOptions options;
  const FrameState* state;
  const MapSnapshot* map;
  // Written.
  FramePlan* plan;
  Mat3* turn_since;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team) const {
    team.once([&] {
      const Rigid step = inverse(plan->map_from_camera) * state->slam.map_from_camera;
      plan->tracks_rotation = ++plan->frames_since_rotation >= options.max_frames || is_needed(step);
      if (plan->tracks_rotation) {
        plan->map_from_camera = state->slam.map_from_camera;
        plan->frames_since_rotation = 0;
      } else {
        *turn_since = step.rotation;
      }
    });
  }

  ORRERY_HD bool is_needed(const Rigid& step) const {
    const FrontendState& slam = state->slam;
    const bool mapped = slam.tracked && slam.has_position && slam.submap == map->submap;
    // A turn on the spot belongs in the panorama.
    const bool turns = state->rotation.tracked && !state->rotation.parallax;
    const float change = angle_between(Mat3::identity(), step.rotation) + norm(step.translation) * slam.inverse_depth;
    return !mapped || turns || state->targets.first_seen() >= 0 || !(change < options.max_walking_change);
  }
};

}  // namespace orrery
