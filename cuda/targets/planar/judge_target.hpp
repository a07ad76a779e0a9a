// Whether a pose that was fitted to patches is to be believed.
#pragma once

#include "targets/planar/board_check.hpp"
#include "targets/planar/patch_pose.hpp"
#include "targets/planar/target_memory.hpp"

namespace orrery {

struct TargetJudge {
  const TargetViews& views;
  int index;
  const PatchProblem& problem;
  const PoseFit& fit;
  bool followed;

  template <class Team>
  ORRERY_TEAM TargetRefusal refusal(Team& team) const {
    if (!fit.found) return TargetRefusal::kNoPose;
    if (!shows_enough()) return TargetRefusal::kTooLittlePresent;
    if (!pinned_down()) return TargetRefusal::kUncertain;
    if (!fits(team)) return TargetRefusal::kMisfit;
    return !target().repeats() || in_step(team) ? TargetRefusal::kNone : TargetRefusal::kMayHaveSlipped;
  }

 private:
  ORRERY_HD const TargetModel& target() const { return views.targets[index]; }
  ORRERY_HD const Alignment& alignment() const { return views.alignments[index]; }
  ORRERY_HD Vec2 pixel(Vec3 point) const { return project_anyway(*views.camera, fit.camera_from_world * point); }

  /// Other pictures may share a part, such as a banner. So a newcomer must show more than a target that a hand is
  /// covering, and a second place for one that was followed must show more than the first.
  ORRERY_HD bool shows_enough() const {
    const TargetMemory& memory = views.memory[index];
    if (memory.measured.found) return alignment().present > memory.present + views.options.present_lead_to_move;
    return memory.patience > 0 || alignment().present > views.options.min_present_when_new;
  }

  /// The patches fix those corners that are in the frame.
  ORRERY_HD bool pinned_down() const {
    const Camera& camera = *views.camera;
    const Factorisation<6> factors(fit.support.equations);
    for (int i = 0; i < 4; ++i) {
      const std::optional<Vec2> seen = project(camera, fit.camera_from_world * target().corner(i));
      if (!seen || !camera.shows(*seen)) continue;
      const PoseGradients d =
          d_pixel_d_pose(camera, about(fit.camera_from_world, fit.pivot), target().corner(i) - fit.pivot);
      if (!(factors.variance(d.x) + factors.variance(d.y) < square(views.options.max_corner_deviation_px)))
        return false;
    }
    return true;
  }

  /// A homography can follow what no pose shows, such as a stretched copy of the picture.
  template <class Team>
  ORRERY_TEAM bool fits(Team& team) const {
    const auto total = sum<Vec2>(team, problem.count, [&](int i, Vec2& own) {
      const Patch& patch = problem.patches[i];
      if (patch.agrees) own = own + Vec2{square(patch.distance(problem.error(i, fit.camera_from_world))), 1};
    });
    return Pyramid::scale(alignment().grid.level) * std::sqrt(total.x / total.y) < views.ransac->max_error_px;
  }

  /// Most of a repeating picture matches itself a period further on. What gives a slip away is the strip at one edge,
  /// which goes missing all at once.
  template <class Team>
  ORRERY_TEAM bool in_step(Team& team) const {
    if (target().is_chessboard()) {
      const BoardCheck board{views, target(), fit.camera_from_world};
      if (views.input->boards[index].count > 0) return board.lies_on(team, views.input->boards[index]);
      for (int edge = 0; edge < 4; ++edge) {
        if (board.ends_elsewhere(team, edge)) return false;
      }
    }
    bool whole = alignment().present > views.options.present_when_whole;
    for (int i = 0; i < 4; ++i) whole = whole && views.camera->shows(pixel(target().corner(i)));
    return whole || (followed && views.detections->all[index].seen &&
                     alignment().searched_px < views.options.max_repeating_shift_px &&
                     !views.memory[index].would_drop(alignment().present, views.options));
  }
};

/// One team for each target. Two pictures that share a part, as cards share a border, are both found on either. A spot
/// of the frame belongs to the one that is more nearly all there. The other picture may also be no target at all.
struct SettleRivalry {
  static constexpr int kThreads = 128;

  TargetViews views;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team) const {
    TargetMemory& memory = views.memory[team.index()];
    bool outdone = is_found_picture(team.index()) && memory.patience == 0 && is_partly_another(team);
    for (int other = 0; other < team.count() && memory.measured.found && !outdone; ++other) {
      if (is_found_picture(other) && views.memory[other].present > memory.present + views.options.present_lead_of_rival)
        outdone = shares_most_with(team, other);
    }
    team.once([&] { memory.outdone = outdone; });
  }

  ORRERY_HD bool is_found_picture(int target) const {
    return views.memory[target].measured.found && !views.targets[target].is_markers;
  }

  ORRERY_HD bool claims(int target, Vec2 pixel) const {
    const int there = views.alignments[target].grid.index_at(pixel);
    return there >= 0 && views.patches[target][there].agrees;
  }

  /// Whether much of it shows something else, which is no target that may lie before it.
  template <class Team>
  ORRERY_TEAM bool is_partly_another(Team& team) const {
    const Alignment& own = views.alignments[team.index()];
    const auto unlike = sum<float>(team, own.grid.count(), [&](int i, float& total) {
      const Patch& patch = views.patches[team.index()][i];
      if (!patch.tried || patch.correlation >= views.options.unlike_correlation) return;
      for (int other = 0; other < team.count(); ++other) {
        if (is_found_picture(other) && claims(other, views.camera->to_pixel(patch.expected))) return;
      }
      total += 1;
    });
    return unlike >= views.options.max_unlike_when_new * static_cast<float>(own.tried);
  }

  template <class Team>
  ORRERY_TEAM bool shares_most_with(Team& team, int other) const {
    const Alignment& own = views.alignments[team.index()];
    const int shared = sum<int>(team, own.grid.count(), [&](int i, int& total) {
      const Patch& patch = views.patches[team.index()][i];
      total += patch.agrees && claims(other, views.camera->to_pixel(patch.expected)) ? 1 : 0;
    });
    return 2 * shared > own.agreeing;
  }
};

}  // namespace orrery
