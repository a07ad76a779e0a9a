// Fits the pose to all tracks that were found, and then holds each of them against it.
#pragma once

#include "slam/frontend/track_pose.hpp"

namespace orrery {

/// One team.
struct ConcludeTracks {
  static constexpr int kThreads = 256;
  static constexpr int kZoomRounds = 3;
  static constexpr float kZoomInertia = 0.5F;  ///< The share of a surprise that goes into the zoom's rate.

  enum Total { kFound, kFlow, kVelocityX, kVelocityY, kLogMiss, kUnmapped, kAgreeing, kKnown, kInverseDepth, kTotals };

  FrontendViews views;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team) const {
    FrontendMemory& memory = *views.memory;
    if (!memory.located) return lose(team, FrontendLoss::kNotLocated);
    bool has_position =
        count_known(team, memory.map_from_camera, greater(memory.ransac.max_error_px, views.ransac->max_error_px)) >=
        views.options.min_for_position;
    PoseFit fit{};
    const float predicted_zoom = views.state->zoom;
    for (int round = 0; has_position && round < (views.map->zooms ? kZoomRounds : 1); ++round) {
      if (fit.found) step_zoom(team, fit, predicted_zoom);
      fit = fit_pose(team);
    }
    has_position = fit.found && count_known(team, views.map_from_camera(fit), views.ransac->max_error_px) >=
                                    views.options.min_for_position;
    if (!has_position) fit = fit_turn(team);
    if (!fit.found || fit.support.inliers < static_cast<float>(views.options.min_inliers))
      return lose(team, FrontendLoss::kFewInliers);

    const Rigid fitted = views.map_from_camera(fit);
    const Rigid pose{orthonormalized(fitted.rotation),
                     has_position ? fitted.translation : views.state->map_from_camera.translation};
    team.for_each(kMaxTracks, [&](int i) { update(views.tracks[i], pose, has_position); });

    FrontendState& state = *views.state;
    const auto totals = sum<Sums<kTotals>>(team, kMaxTracks, [&](int i, Sums<kTotals>& own) {
      const Track& track = views.tracks[i];
      if (!track.found || (track.orphan && track.outlier_frames == 0)) return;
      own[kFound] += 1;
      own[kFlow] += track.flows ? norm(track.flow) : 0;
      own[kVelocityX] += track.velocity.x;
      own[kVelocityY] += track.velocity.y;
      own[kLogMiss] += has_position ? 0 : quick_log1p(lesser(views.miss_px(track, pose), 100.0F));
      own[kUnmapped] += !track.mapped && (track.age > Track::kProvenAge || !has_position) ? 1.0F : 0.0F;
      if (!track.agrees()) return;
      own[kAgreeing] += 1;
      if (!track.point.known) return;
      own[kKnown] += 1;
      own[kInverseDepth] += lesser(track.point.inverse_depth_to(pose.translation), 4 * state.inverse_depth);
    });
    team.once([&] {
      if (!state.restructured) {  // Or else the step holds a correction.
        const Rigid step = inverse(state.map_from_camera) * pose;
        const float rate = state.tracked ? 1 / memory.step : 0;
        state.turn_rate = rate * rotation_to_vector(step.rotation);
        state.velocity = rate * step.translation;
      }
      state.map_from_camera = pose;
      state.tracked = state.confirmed = true;
      state.loss = FrontendLoss::kNone;
      state.has_position = has_position;
      state.restructured = false;
      state.inliers = static_cast<int>(totals[kAgreeing]);
      state.unmapped = totals[kUnmapped] / totals[kFound];
      state.many_outliers = totals[kAgreeing] < views.options.min_agreeing_when_sound * totals[kFound];
      state.flow_px = totals[kFlow] / totals[kFound];
      state.pixel_velocity = (1 / totals[kFound]) * Vec2{totals[kVelocityX], totals[kVelocityY]};
      state.miss_px = std::exp(totals[kLogMiss] / totals[kFound]) - 1;
      state.zoom_rate =
          has_position ? state.zoom_rate + kZoomInertia * std::log(state.zoom / predicted_zoom) / memory.step : 0;
      if (has_position && totals[kKnown] > 0) state.inverse_depth = totals[kInverseDepth] / totals[kKnown];
      memory.fit = fit;
      memory.frames_lost = 0;
    });
  }

  template <class Team>
  ORRERY_TEAM int count_known(Team& team, const Rigid& map_from_camera, float max_error_px) const {
    return sum<int>(team, kMaxTracks, [&](int i, int& total) {
      const Track& track = views.tracks[i];
      if (track.found && track.point.known && views.miss_px(track, map_from_camera) < max_error_px) ++total;
    });
  }

  template <class Team>
  ORRERY_TEAM PoseFit fit_pose(Team& team) const {
    const FrontendMemory& memory = *views.memory;
    const int proven = sum<int>(team, kMaxTracks, [&](int i, int& total) {
      total += views.tracks[i].found && views.tracks[i].proven() ? 1 : 0;
    });
    const Rigid start = about(inverse(memory.map_from_camera), memory.centre);
    const Vec3 pivot = inverse(start) * Vec3{0, 0, 1 / views.state->inverse_depth};
    const TrackProblem problem =
        TrackProblem::gather(team, views, proven >= views.options.ample_landmarks && views.state->has_position, false);
    const float limit = views.ransac->max_error_px;
    const PoseFit found = refine(team, problem, start, pivot, limit);
    // RANSAC may have settled between the scene and something that has begun to move.
    const PoseFit kept = refine_pose(team, problem, about(inverse(memory.predicted), memory.centre), pivot,
                                     {limit, kLossScale * views.map->noise, 1, 0.1F, 4});
    return kept.found && (!found.found || kept.support.cost_above(found.support) < 0) ? kept : found;
  }

  /// One step of Gauss and Newton, with the pose that goes with it.
  template <class Team>
  ORRERY_TEAM void step_zoom(Team& team, const PoseFit& fit, float predicted) const {
    constexpr float kLongestStep = 0.05F;
    const PoseEquations& equations = fit.support.equations;
    const Marginal<6> zoom = marginal_of_last(equations, Factorisation<6>(equations));
    const float held = square(views.map->noise / views.options.zoom_deviation);
    const float pull = zoom.pull + held * std::log(predicted / views.state->zoom);
    const float step = clamp(pull / (zoom.information + held), -kLongestStep, kLongestStep);
    const Rigid pose = about(stepped(about(fit.camera_from_world, fit.pivot), zoom.d_others, step), -fit.pivot);
    const float next = views.state->zoom * std::exp(step);
    team.once([&] {
      views.memory->map_from_camera = views.map_from_camera({true, pose});
      views.set_zoom(next);
    });
  }

  /// Without depth, a small move cannot be given from a turn, so the camera is taken to stay where it was.
  template <class Team>
  ORRERY_TEAM PoseFit fit_turn(Team& team) const {
    const FrontendMemory& memory = *views.memory;
    const Vec3 centre = views.state->map_from_camera.translation;
    const Vec3 ahead = memory.map_from_camera * Vec3{0, 0, 1 / views.state->inverse_depth} - centre;
    const Vec3 axis = memory.map_from_camera.rotation.column(2);
    const Mat3 rotation = rotation_from_vector(cross(axis, normalized(ahead))) * memory.map_from_camera.rotation;
    const Vec3 pivot = centre - memory.centre;
    return refine(team, TrackProblem::gather(team, views, false, true), inverse(Rigid{rotation, pivot}), pivot,
                  0.05F * diagonal(*views.camera));
  }

  /// The start may be some pixels off, where the true loss would have little pull.
  template <class Team>
  ORRERY_TEAM PoseFit refine(Team& team, const TrackProblem& problem, const Rigid& start, Vec3 pivot,
                             float max_error_px) const {
    constexpr float kRough = 4;  // The factor on the loss's scale.
    const float softness = kLossScale * views.map->noise;
    const PoseFit rough =
        refine_pose(team, problem, start, pivot, {max_error_px, kRough * softness, 1, 1, problem.only_turns ? 5 : 2});
    return refine_pose(team, problem, rough.camera_from_world, pivot, {max_error_px, softness, 1, 0.1F, 6});
  }

  template <class Team>
  ORRERY_TEAM void lose(Team& team, FrontendLoss cause) const {
    team.for_each(kMaxTracks, [&](int i) {
      Track& track = views.tracks[i];
      track.misses = track.found ? 0 : greater(track.misses, 1);
      if (track.orphan && !track.found) track = {};
    });
    team.once([&] {
      FrontendState& state = *views.state;
      state.tracked = state.has_position = false;
      state.loss = cause;
      state.inliers = 0;
    });
  }

  ORRERY_HD bool fits(const Track& track, const Rigid& map_from_camera) const {
    const float most = views.ransac->max_error_px;
    const float limit = clamp(views.options.max_track_error * views.map->noise * track.noise_px, 0.3F * most, most);
    return views.miss_px(track, map_from_camera) < limit;
  }

  ORRERY_HD void update(Track& track, const Rigid& map_from_camera, bool has_position) const {
    if (track.id == 0) return;
    if (track.found && !track.orphan) {
      const BundleLens& lens = views.state->lens;
      const Vec3 ray = map_from_camera.rotation * normalized(to_ray(lens.camera.from_pixel(track.instant_pixel(lens))));
      if (track.stale_ray) track.take_ray(lens, map_from_camera);
      const InverseDepthPoint before = track.point;
      if (has_position) triangulate(track, map_from_camera.translation, ray);
      const bool agrees = fits(track, map_from_camera);
      if (!agrees) track.point = before;
      track.point.known = track.point.known || (has_position && agrees && track.point.has_parallax());
      track.age += agrees ? 1 : 0;
      track.outlier_frames = agrees ? 0 : track.outlier_frames + 1;
      // Without depth, it is the misses that will show the parallax.
      if (has_position && track.outlier_frames > views.options.frames_as_outlier) track.orphan = true;
    }
    track.misses = track.found ? 0 : track.misses + 1;
    const bool valued = track.mapped && track.age >= Track::kProvenAge;
    if (track.misses > (valued ? views.options.frames_of_patience_when_mapped : views.options.frames_of_patience) ||
        (track.orphan && !track.found))
      track = {};
  }

  /// Takes up this view of the point, if it has a wider baseline than those before.
  ORRERY_HD void triangulate(Track& track, Vec3 centre, Vec3 ray) const {
    InverseDepthPoint& point = track.point;
    const float baseline = point.baseline_to(centre);
    if (baseline <= (track.adjusted ? 2.0F : 0.8F) * point.baseline) return;
    const float typical = views.state->inverse_depth;
    const float held = track.adjusted ? point.baseline : 3 * track.noise_px / (views.camera->fx * typical);
    point.inverse_depth = clamp(point.inverse_depth_along(centre, ray, held), 0.0F, 20 * typical);
    point.baseline = greater(point.baseline, baseline);
  }
};

}  // namespace orrery
