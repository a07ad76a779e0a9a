// Fits the pose to the patches of an alignment that has settled, and decides whether it is to be believed.
#pragma once

#include "tracking/board_check.hpp"
#include "tracking/patch_pose.hpp"

namespace orrery {

struct ConcludeTarget {
  static constexpr int kThreads = 256;
  static constexpr float kMaxCornerDeviationPx = 3;

  TargetViews views;
  bool followed;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team) const {
    const int index = team.index();
    Alignment& alignment = views.alignments[index];
    if (alignment.stage != Alignment::Stage::kSettled) return;
    const TargetModel& target = views.targets[index];
    TargetMemory& memory = views.memory[index];
    const PatchProblem problem{views.patches[index].data(), alignment.grid.count(), alignment.noise2, memory.shape};
    float twin_evidence = followed ? memory.twin_evidence : 0;
    const PoseFit fit = fit_both_ways(team, problem, followed ? alignment.predicted : alignment.pose(), twin_evidence);
    team.once([&] { alignment.stage = Alignment::Stage::kIdle; });
    if (!fit.found) return;

    const Rigid& pose = fit.camera_from_world;
    const float shared = shared_errors(team, problem, alignment.grid.columns, pose);
    const bool believed = pinned_down(fit, target) && fits(team, problem, pose) &&
                          (!target.is_chessboard() || BoardCheck{views, target, pose}.in_step(team));
    // In one view, a wrong shape cannot be told from a wrong focal length.
    if (believed && !target.is_chessboard() && !views.state->focal.estimated())
      learn_shape(team, problem, fit, shared, memory.shape_estimate);
    team.once([&] {
      // Also from a pose that does not fit, since the focal length may be the cause.
      const Marginal<6> focal = marginal_of_last(fit.support.equations, Factorisation<6>(fit.support.equations));
      memory.focal_information = focal.information;
      memory.focal_pull = focal.pull;
      if (!believed) return;
      memory.measured = fit;
      memory.shared_errors = shared;
      memory.followed = followed;
      memory.twin_evidence = twin_evidence;
    });
  }

  /// A small plane shows nearly the same in two poses. One that is being followed keeps its own until the frames
  /// together speak for the other.
  template <class Team>
  ORRERY_TEAM PoseFit fit_both_ways(Team& team, const PatchProblem& problem, const Rigid& seed, float& evidence) const {
    constexpr float kConvincing = 25;
    const auto total = sum<Vec3>(team, problem.count, [&](int i, Vec3& own) {
      own = own + problem.patches[i].weight * to_ray(problem.patches[i].point);
    });
    const Vec3 pivot{total.x / total.z, total.y / total.z, 0};
    const RefineOptions options{0, 0, 1, 0.01F, 12};
    const PoseFit fit = refine_pose(team, problem, seed, pivot, options);
    if (!fit.found) return fit;
    const PoseFit twin =
        refine_pose(team, problem, planar_twin(fit.camera_from_world, {0, 0, 1}, pivot), pivot, options);
    if (!twin.found) return fit;
    evidence = greater(evidence + fit.support.cost_above(twin.support) / twin.support.noise2(), 0.0F);
    if (evidence <= (followed ? kConvincing : 0)) return fit;
    evidence = 0;
    return twin;
  }

  /// The patches fix those corners that are in the frame.
  ORRERY_HD bool pinned_down(const PoseFit& fit, const TargetModel& target) const {
    const Camera& camera = *views.camera;
    const Factorisation<6> factors(fit.support.equations);
    for (int i = 0; i < 4; ++i) {
      const std::optional<Vec2> pixel = project(camera, fit.camera_from_world * target.corner(i));
      if (!pixel || !camera.shows(*pixel)) continue;
      const PoseGradients d =
          d_pixel_d_pose(camera, about(fit.camera_from_world, fit.pivot), target.corner(i) - fit.pivot);
      if (!(factors.variance(d.x) + factors.variance(d.y) < square(kMaxCornerDeviationPx))) return false;
    }
    return true;
  }

  /// A homography can follow what no pose shows, such as a stretched copy of the picture.
  template <class Team>
  ORRERY_TEAM bool fits(Team& team, const PatchProblem& problem, const Rigid& camera_from_target) const {
    const auto total = sum<Vec2>(team, problem.count, [&](int i, Vec2& own) {
      const Patch& patch = problem.patches[i];
      if (patch.agrees) own = own + Vec2{square(patch.distance(problem.error(i, camera_from_target))), 1};
    });
    const float scale = Pyramid::scale(views.alignments[team.index()].grid.level);
    return scale * std::sqrt(total.x / total.y) < views.options->max_error_px;
  }
};

}  // namespace orrery
