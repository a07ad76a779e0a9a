// Joins what the targets and the scene say into the frame's one pose.
#pragma once

#include "tracking/target_tracker.hpp"

namespace orrery {

/// One team. Takes up the focal length that the last frame's target suggested.
struct BeginFrame {
  static constexpr int kThreads = 32;

  TrackerState* state;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team) const {
    team.once([&] {
      state->focal.apply(state->focal.next, state->camera);
      state->focal.jumped = false;
    });
  }
};

/// One team.
struct ConcludeWorld {
  static constexpr int kThreads = 32;
  static constexpr int kFewFeatures = 60;

  TargetViews views;
  const FeatureSet* frame;
  int target_count;
  bool tracks_scene;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team) const {
    team.once([&] {
      TrackerState& state = *views.state;
      state.features = frame->count;
      place_camera(state);
      if (state.focal.estimated()) learn_focal_length(state);
    });
  }

  ORRERY_HD void place_camera(TrackerState& state) const {
    state.reason = LostReason::kNone;
    if (const int target = state.world_target_in_view(); target >= 0) {
      state.state = TrackingState::kTarget;
      state.inliers = state.targets[target].inliers;
      state.world_from_camera = inverse(state.targets[target].camera_from_target);
      if (state.world_target < 0) state.link.known = false;  // The old link was to the old world.
      state.world_target = target;
      if (state.scene.tracked)
        state.link = {true, state.scene.orientation, state.world_from_camera.rotation, state.scene.bearing};
    } else if (state.scene.tracked && state.link.known) {
      state.state = TrackingState::kRotation;
      state.inliers = state.scene.inliers;
      state.world_from_camera.rotation =
          state.link.world_from_scene(state.focal.widening) * state.scene.orientation.scene_from_camera;
    } else {
      state.state = TrackingState::kLost;
      state.inliers = 0;
      state.reason = why_lost(state);
    }
  }

  ORRERY_HD LostReason why_lost(const TrackerState& state) const {
    if (state.scene.tracked) return LostReason::kNoLink;
    if (state.first_target_in_view() >= 0) return LostReason::kOtherTarget;
    if (state.features < kFewFeatures) return LostReason::kNoDetail;
    return tracks_scene ? LostReason::kUnknownView : LostReason::kNoTarget;
  }

  ORRERY_HD void learn_focal_length(TrackerState& state) const {
    if (state.first_target_in_view() >= 0) state.focal.settled = state.focal.widening;
    FocalEvidence evidence;
    for (int i = 0; i < target_count; ++i) {
      if (state.targets[i].seen) evidence.add(views.memory[i].measured);
    }
    evidence.update(state.focal);
  }
};

}  // namespace orrery
