// Robust Gauss-Newton refinement of a pose, through the lens.
#pragma once

#include "exec/team.hpp"
#include "math/least_squares.hpp"
#include "math/rigid.hpp"
#include "pose/match_table.hpp"

namespace orrery {

/// A turn about the world's origin and a shift, both along the camera's axes, then the relative change of the focal
/// length. Refinement holds the last one fixed; it is there for whoever estimates the focal length.
using PoseEquations = NormalEquations<7>;

struct PoseGradients {
  std::array<float, 7> x, y;
};

ORRERY_HD PoseGradients d_pixel_d_pose(const Camera& camera, const Rigid& camera_from_world, Vec3 point_in_world) {
  const Vec3 turned = camera_from_world.rotation * point_in_world;
  const Vec3 point_in_camera = turned + camera_from_world.translation;
  const PixelGradients d = d_pixel_d_point(camera, point_in_camera);
  const Vec2 pixel = camera.to_pixel(to_plane(point_in_camera));
  const auto row = [&](Vec3 gradient, float from_centre) {
    const Vec3 turn = cross(turned, gradient);
    return std::array<float, 7>{turn.x, turn.y, turn.z, gradient.x, gradient.y, gradient.z, from_centre};
  };
  return {row(d.x, pixel.x - camera.cx), row(d.y, pixel.y - camera.cy)};
}

ORRERY_HD Rigid stepped(const Rigid& camera_from_world, const std::array<float, 6>& step) {
  return {rotation_from_vector({step[0], step[1], step[2]}) * camera_from_world.rotation,
          camera_from_world.translation + Vec3{step[3], step[4], step[5]}};
}

/// How well a pose explains the matches.
struct PoseSupport {
  PoseEquations equations;  ///< For a noise of one pixel of each match's scale.
  int inliers;
  float error2;  ///< Sum over the inliers, in pixels of each match's scale.
  float cost;    ///< The robust cost that refinement lowers, outliers included.

  friend ORRERY_HD PoseSupport operator+(const PoseSupport& a, const PoseSupport& b) {
    return {a.equations + b.equations, a.inliers + b.inliers, a.error2 + b.error2, a.cost + b.cost};
  }
};

struct PoseFit {
  bool found;
  Rigid camera_from_world;
  PoseSupport support;
};

template <class Team>
ORRERY_TEAM PoseSupport measure_support(Team& team, const MatchTable& matches, const Camera& camera,
                                        const Rigid& camera_from_world, float max_error_px) {
  return sum<PoseSupport>(team, *matches.count, [&](int i, PoseSupport& total) {
    const std::optional<Vec2> pixel = project(camera, camera_from_world * matches.point(i));
    const Vec2 residual = matches.pixels[i] - pixel.value_or(Vec2{1e9F, 1e9F});
    const float inverse_scale2 = 1 / square(matches.scales[i]);
    const float limit2 = square(max_error_px);
    const bool inlier = squared_norm(residual) < limit2;
    const float error2 = (inlier ? squared_norm(residual) : limit2) * inverse_scale2;
    total.cost += std::log(1 + error2);
    if (!inlier) return;
    const PoseGradients d = d_pixel_d_pose(camera, camera_from_world, matches.point(i));
    const float weight = robust_weight(error2) * inverse_scale2;
    total.equations.add(d.x, residual.x, weight);
    total.equations.add(d.y, residual.y, weight);
    total.inliers += 1;
    total.error2 += error2;
  });
}

/// Chooses the inliers afresh at each step. Finds nothing if they leave the pose free, as too few or collinear ones do.
template <class Team>
ORRERY_TEAM PoseFit refine_pose(Team& team, const MatchTable& matches, const Camera& camera, const Rigid& start,
                                float max_error_px) {
  constexpr int kMaxSteps = 8;
  constexpr int kMinInliers = 4;
  constexpr float kNegligibleGain = 0.01F;  // Of the cost, where one match that is a pixel off adds about one.
  PoseFit fit{false, {orthonormalized(start.rotation), start.translation}, {}};
  for (int i = 0;; ++i) {
    fit.support = measure_support(team, matches, camera, fit.camera_from_world, max_error_px);
    const Factorisation<6> factors(fit.support.equations);
    fit.found = fit.support.inliers >= kMinInliers && factors.regular();
    if (!fit.found || i == kMaxSteps || factors.variance(fit.support.equations.right) < kNegligibleGain) return fit;
    fit.camera_from_world = stepped(fit.camera_from_world, factors.solve(fit.support.equations.right));
  }
}

}  // namespace orrery
