// A pose from tracks whose depths are in doubt.
//
// Each depth is free to follow the pose, as far as its doubt allows. So a new track holds the camera only across its
// epipolar line. Taken as exact, tracks that were triangulated from the last few poses would lock their error in.
#pragma once

#include "slam/frontend/frontend_views.hpp"

namespace orrery {

/// For `refine_pose`, with points about the memory's centre.
struct TrackProblem {
  const FrontendViews& views;
  int count;        ///< Of the memory's `fitted`.
  bool only_turns;  ///< About the pivot, which is then the camera's centre.

  template <class Team>
  ORRERY_TEAM static TrackProblem gather(Team& team, const FrontendViews& views, bool only_proven, bool only_turns) {
    const int count = team.scan(
        kMaxTracks,
        [&](int i) {
          const Track& track = views.tracks[i];
          return track.found && track.has_ray() && (!only_proven || track.proven()) ? 1 : 0;
        },
        [&](int i, int rank) {
          const Track& track = views.tracks[i];
          const InverseDepthPoint& point = track.point;
          views.memory->fitted[rank] = {point.origin,
                                        point.direction,
                                        point.inverse_depth,
                                        doubt(views, track),
                                        track.instant_pixel(views.state->lens),
                                        track.noise_px,
                                        track.trust};
        });
    return {views, count, only_turns};
  }

  /// One that the map has not adjusted shares the errors of the last poses.
  ORRERY_HD static float doubt(const FrontendViews& views, const Track& track) {
    const float typical = views.state->inverse_depth;
    const float measured = track.noise_px / (views.camera->fx * greater(track.point.baseline, 1e-12F));
    const float least = track.adjusted ? 0 : (track.point.known ? 0.05F : 0.2F) * typical;
    return clamp(measured, least, 0.3F * typical);
  }
};

template <class Team>
ORRERY_TEAM PoseSupport measure_support(Team& team, const TrackProblem& problem, const Rigid& camera_from_pivot,
                                        Vec3 pivot, float max_error_px, float softness) {
  const FrontendViews& views = problem.views;
  const Vec3 origin = views.memory->centre + pivot;
  const float least_inverse_depth = 1e-3F * views.state->inverse_depth;
  const auto add = [&](const auto& camera, const FittedTrack track, PoseSupport& total) {
    const Vec3 from = track.origin - origin;
    const Vec3 direction = camera_from_pivot.rotation * track.direction;
    const Vec3 lever = camera_from_pivot * from;
    const Vec3 ray = direction + track.inverse_depth * lever;
    const Vec2 miss = reprojection_error(camera, ray, track.pixel);
    const Vec2 epipolar = d_pixel_d_point(camera, ray) * lever;

    const float noise2 = square(track.noise_px);
    const float doubt2 = square(track.doubt);
    const float along2 = noise2 + doubt2 * squared_norm(epipolar);
    const float inverse_depth =
        greater(track.inverse_depth + doubt2 * dot(epipolar, miss) / along2, least_inverse_depth);
    const float change = inverse_depth - track.inverse_depth;
    const Vec3 point = from + (1 / inverse_depth) * track.direction;
    const Vec2 rest = reprojection_error(camera, camera_from_pivot * point, track.pixel);
    // A tight limit, or a pose halfway between the scene and someone who walks slowly would suit both.
    const float limit2 = problem.only_turns ? square(max_error_px) / noise2
                                            : lesser(square(max_error_px) / noise2, square(2 * softness));
    const float measured2 = squared_norm(rest) / noise2 + square(change) / doubt2;
    const bool inlier = squared_norm(miss) < 1e12F && measured2 < limit2;
    const float error2 = inlier ? measured2 : limit2;
    const float cost = square(track.trust * softness) * quick_log1p(error2 / square(softness));
    total.outlier_cost += inlier ? 0 : cost;
    if (!inlier) return;

    const PoseGradients d = d_pixel_d_pose(camera, camera_from_pivot, point);
    const float weight = square(track.trust) * robust_weight(error2 / square(softness));
    const Vec2 axis = squared_norm(epipolar) > 1e-12F ? (1 / norm(epipolar)) * epipolar : Vec2{1, 0};
    const auto add_row = [&](Vec2 row, float residual, float variance) {
      std::array<float, 7> gradient{};
      for (int k = 0; k < 7; ++k) gradient[k] = row.x * d.x[k] + row.y * d.y[k];
      total.equations.add(gradient, residual, weight / variance);
    };
    const Vec2 across{-axis.y, axis.x};
    add_row(across, dot(across, rest), noise2);
    // A point that would have to lie beyond infinity is free no longer.
    const bool free = inverse_depth > least_inverse_depth;
    add_row(axis, dot(axis, rest) + (free ? change * norm(epipolar) : 0), free ? along2 : noise2);
    total.inliers += 1;
    total.error2 += lesser(error2, 4 * square(softness));
    total.weights += weight;
    total.weights2 += square(weight / track.trust);
    total.inlier_cost += cost;
  };
  PoseSupport support;
  with_simplest_model(*views.camera, [&](const auto& camera) {
    support = sum<PoseSupport>(team, problem.count,
                               [&](int i, PoseSupport& total) { add(camera, views.memory->fitted[i], total); });
  });
  constexpr float kHeld = 1e8F;
  for (int k = 3; k < 6 && problem.only_turns; ++k) support.equations.lower[PoseEquations::at(k, k)] *= kHeld;
  return support;
}

}  // namespace orrery
