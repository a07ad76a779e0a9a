// From aligned patches to a pose, the verdict on it, and what the frame reports.
#pragma once

#include "tracking/seeds.hpp"

namespace orrery {

/// Patches as matches for `refine_pose`. They bring their weights, so none is an outlier.
struct PatchProblem {
  const Patch* patches;
  int count;
  float noise2;
};

template <class Team>
ORRERY_TEAM PoseSupport measure_support(Team& team, const PatchProblem& problem, const Rigid& camera_from_pivot,
                                        Vec3 pivot, float /*max_error_px*/, float /*softness_px*/) {
  const Pinhole plane{1, 1, 0, 0, 0};
  return sum<PoseSupport>(team, problem.count, [&](int i, PoseSupport& total) {
    const Patch& patch = problem.patches[i];
    if (patch.weight == 0) return;
    const Vec3 point = Vec3{patch.point.x, patch.point.y, 0} - pivot;
    const Vec2 residual = patch.expected - project_or(plane, camera_from_pivot * point, 1e3F) + patch.shift;
    const PoseGradients d = d_pixel_d_pose(plane, camera_from_pivot, point);
    const float weight = patch.weight / problem.noise2;
    for (const Vec2 row : {patch.whiten.x, patch.whiten.y}) {
      std::array<float, 7> gradient{};
      for (int k = 0; k < 7; ++k) gradient[k] = row.x * d.x[k] + row.y * d.y[k];
      total.equations.add(gradient, dot(row, residual), weight);
    }
    const float error2 = weight * squared_norm(patch.whiten * residual);
    total.inliers += 1;
    total.weights += 1;
    total.weights2 += 1;
    total.error2 += error2;
    total.inlier_cost += error2;
  });
}

/// Fits the pose to the patches of an alignment that has settled, and decides whether it is to be believed.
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
    TargetMemory& memory = views.memory[index];
    const PatchProblem problem{views.patches[index].data(), alignment.grid.count(), alignment.noise2};
    float twin_evidence = followed ? memory.twin_evidence : 0;
    PoseFit fit = fit_both_ways(team, problem, alignment.seed, twin_evidence);
    const bool solved = fit.found;
    fit.found = fit.found && pinned_down(fit, views.targets[index]) && fits(team, problem, fit.camera_from_world) &&
                in_step(team, fit.camera_from_world, alignment);
    team.once([&] {
      alignment.stage = Alignment::Stage::kIdle;
      memory.measured = fit;
      memory.followed = followed;
      memory.twin_evidence = twin_evidence;
      if (!solved) return;
      // Also from a pose that does not fit: a wrong focal length may be the cause.
      const Marginal<6> focal = marginal_of_last(fit.support.equations, Factorisation<6>(fit.support.equations));
      memory.focal_information = focal.information;
      memory.focal_pull = focal.pull;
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
      if (!patch.agrees) return;
      const Vec2 error =
          patch.expected + patch.shift - to_plane(camera_from_target * Vec3{patch.point.x, patch.point.y, 0});
      own = own + Vec2{square(patch.distance(error)), 1};
    });
    const float scale = Pyramid::scale(views.alignments[team.index()].grid.level);
    return scale * std::sqrt(total.x / total.y) < views.options->max_error_px;
  }

  /// Most of a chessboard matches itself some squares further on. So it must lie where its corners were found, or match
  /// up to its edges, or at least be where it was expected.
  template <class Team>
  ORRERY_TEAM bool in_step(Team& team, const Rigid& camera_from_target, const Alignment& alignment) const {
    const TargetModel& target = views.targets[team.index()];
    if (!target.is_chessboard()) return true;
    const auto pixel = [&](int i) {
      return project_anyway(*views.camera, camera_from_target * target.inner_corner(i));
    };
    const float square_px = lesser(norm(pixel(1) - pixel(0)), norm(pixel(target.board_columns) - pixel(0)));
    const BoardCorners board = views.facts->boards[team.index()];
    if (board.count > 0) {  // Means, since a board with equal halves may be found turned round.
      const auto off =
          sum<Vec2>(team, board.count, [&](int i, Vec2& own) { own = own + (pixel(i) - board.pixels[i]); });
      return norm(off) < 0.25F * square_px * static_cast<float>(board.count);
    }
    bool whole = 20 * alignment.agreeing >= 19 * alignment.tried;
    for (int i = 0; i < 4; ++i)
      whole = whole && views.camera->shows(project_anyway(*views.camera, camera_from_target * target.corner(i)));
    return whole || (views.state->targets[team.index()].seen && alignment.searched_px < 0.35F * square_px);
  }
};

/// Filters the measured pose, reports it, and remembers what the next frame's prediction needs.
struct RecordTarget {
  static constexpr int kThreads = 32;
  static constexpr int kPatience = 15;
  /// Neighbouring patches share some of their errors, above all in compressed video. Found by comparing with the truth.
  static constexpr double kSharedErrors = 2;

  TargetViews views;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team) const {
    const int index = team.index();
    TargetMemory& memory = views.memory[index];
    TargetSighting& sighting = views.state->targets[index];
    if (!memory.measured.found) {
      return team.once([&] {
        sighting = {};
        memory.patience = greater(memory.patience - 1, 0);
        memory.turn_rate = memory.velocity = {};
      });
    }
    const float seconds = sighting.seen && memory.followed ? views.elapsed(index) : 0;
    const UncertainPose filtered =
        memory.filter.update(team, with_covariance(memory.measured), static_cast<double>(seconds));
    team.once([&] {
      remember(memory, views.alignments[index].blur, seconds);
      memory.filtered = filtered;
      sighting = {true, memory.followed, views.alignments[index].agreeing, inverse(filtered.pose), {}};
      for (int i = 0; i < 4; ++i)
        sighting.corners[i] =
            project_anyway(*views.camera, sighting.camera_from_target * views.targets[index].corner(i));
    });
  }

  ORRERY_HD static UncertainPose with_covariance(const PoseFit& fit) {
    const Factorisation<6> factors(fit.support.equations);
    const auto block = [&](int row, int column) {
      const auto part = [&](int i) {
        const std::array<float, 6> all = factors.inverse_column(row + i);
        return kSharedErrors * cast<double>(Vec3{all[column], all[column + 1], all[column + 2]});
      };
      return Mat3d{part(0), part(1), part(2)};
    };
    // A turn w about the pivot t and a shift s move the camera by -(s + t x w), along its own axes.
    const Mat3d lever = cross_matrix(cast<double>(fit.camera_from_world * fit.pivot));
    const Mat3d turn = block(0, 0);
    const Mat3d turn_shift = block(0, 3);
    const Mat3d turn_position = turn * transpose(lever) + turn_shift;
    const Mat3d position = lever * turn_position + transpose(lever * turn_shift) + block(3, 3);
    const Mat3d rotation = cast<double>(fit.camera_from_world.rotation);
    const auto in_target = [&](const Mat3d& m) { return transpose(rotation) * m * rotation; };
    return {inverse(fit.camera_from_world), in_target(turn), in_target(turn_position), in_target(position)};
  }

  /// `seconds` is zero if the last frame says nothing of the motion.
  ORRERY_HD void remember(TargetMemory& memory, const Blur& blur, float seconds) const {
    constexpr float kFading = 0.9F;
    const Rigid pose{orthonormalized(memory.measured.camera_from_world.rotation),
                     memory.measured.camera_from_world.translation};
    memory.turn_rate = memory.velocity = {};
    if (seconds > 0) {
      const Rigid motion = pose * inverse(memory.camera_from_target);
      memory.turn_rate = (1 / seconds) * rotation_to_vector(motion.rotation);
      memory.velocity = (1 / seconds) * motion.translation;
      const Vec2 speed = (1 / seconds) * Flow::between(memory.camera_from_target, pose, *views.camera).shift;
      memory.streaks = kFading * memory.streaks + std::abs(dot(blur.streak, speed));
      memory.speeds = kFading * memory.speeds + squared_norm(speed);
    }
    memory.patience = kPatience;
    memory.seconds = views.facts->seconds;
    memory.camera_from_target = pose;
    // What a coarse level says of the lens's softness is too rough to keep.
    memory.softness2 = lesser(blur.softness2, memory.softness2 + 0.5F);
  }
};

}  // namespace orrery
