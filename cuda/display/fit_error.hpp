// How closely the frame's pose fits what it was measured from, for the window to show.
#pragma once

#include "display/display_views.hpp"
#include "rotation/view_matches.hpp"
#include "targets/planar/patch_pose.hpp"

namespace orrery {

/// One team.
struct MeasureFitError {
  static constexpr int kThreads = 256;

  DisplayViews views;
  float* error_px;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team) const {
    const FrameState& state = *views.state;
    Vec2 total{};  // Squared errors, and their weights.
    if (state.pose.state == TrackingState::kTarget) {
      total = of_target(team, state);
    } else if (state.pose.state == TrackingState::kRotation && views.rotation != nullptr &&
               views.rotation->chosen >= 0) {
      total = of_rotation(team, state);
    } else if (state.pose.state != TrackingState::kLost && views.tracks != nullptr && state.slam.tracked) {
      total = of_map(team, state);
    }
    team.once([&] { *error_px = total.y > 0 ? std::sqrt(total.x / total.y) : 0; });
  }

  /// Each patch counts in the directions in which it could be placed.
  template <class Team>
  ORRERY_TEAM Vec2 of_target(Team& team, const FrameState& state) const {
    const TargetDetection& seen = state.pose.target;
    const PatchProblem problem = PatchProblem::of(views.targets, state.world.target(), seen.shape);
    return sum<Vec2>(team, problem.count, [&](int i, Vec2& total) {
      const Patch& patch = problem.patches[i];
      if (!patch.agrees || patch.weight == 0) return;
      const float information = 0.5F * (squared_norm(patch.whiten.x) + squared_norm(patch.whiten.y));
      const Vec2 error = state.camera().fx * (patch.whiten * problem.error(i, seen.camera_from_target));
      total = total + patch.weight * Vec2{squared_norm(error) / information, 1};
    });
  }

  template <class Team>
  ORRERY_TEAM Vec2 of_rotation(Team& team, const FrameState& state) const {
    const MatchTable& table = views.rotation_fits.tables[views.rotation->chosen];
    return sum<Vec2>(team, *table.count, [&](int i, Vec2& total) {
      const float error2 =
          square(miss_px(state.camera(), views.rotation_fits.fits[views.rotation->chosen].model, table, i));
      if (error2 < square(views.rotation_fits.max_error_px())) total = total + Vec2{error2, 1};
    });
  }

  template <class Team>
  ORRERY_TEAM Vec2 of_map(Team& team, const FrameState& state) const {
    return sum<Vec2>(team, kMaxTracks, [&](int i, Vec2& total) {
      const Track& track = views.tracks[i];
      if (!track.agrees()) return;
      const float error2 =
          squared_norm(project_or(state.slam.lens.camera, track.point.in_camera(state.slam.map_from_camera), kNoPixel) -
                       track.instant_pixel(state.slam.lens));
      if (error2 < square(views.ransac->max_error_px)) total = total + Vec2{error2, 1};
    });
  }
};

}  // namespace orrery
