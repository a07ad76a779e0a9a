// Condenses a target's patches into a few measured points, for the final solution.
#pragma once

#include "reconstruction/target_grid.hpp"
#include "targets/planar/patch_pose.hpp"
#include "targets/planar/target_memory.hpp"

namespace orrery {

/// One team for each cell. Its centre lies where the pose puts it, moved by the mean miss of the cell's patches.
struct SampleTarget {
  static constexpr int kThreads = 128;

  TargetViews views;
  const int* target;       ///< Or -1.
  TargetSamples* samples;  ///< In pinned memory. They are left as they are unless the target was seen.

  template <class Team>
  ORRERY_TEAM void operator()(Team& team) const {
    if (*target < 0 || !(*views.detections)[*target].seen) return;
    const TargetDetection& detection = (*views.detections)[*target];
    const TargetGrid grid{detection.half_size};
    const PatchProblem problem = PatchProblem::of(views, *target, detection.shape);
    const Rigid& pose = views.memory[*target].measured.camera_from_world;
    const auto equations = sum<NormalEquations<2>>(team, problem.count, [&](int i, NormalEquations<2>& total) {
      const Patch& patch = problem.patches[i];
      if (patch.weight == 0 || grid.cell_at(patch.point) != team.index()) return;
      const Vec2 error = problem.error(i, pose);
      for (const Vec2 row : {patch.whiten.x, patch.whiten.y})
        total.add({row.x, row.y}, dot(row, error), patch.weight / problem.noise2);
    });
    team.once([&] {
      const Camera& camera = *views.camera;
      const Vec3 centre = pose * grid.centre(team.index());
      const float least = least_eigenvalue(equations.lower[0], equations.lower[1], equations.lower[2]);
      TrackPoint& sample = (*samples)[team.index()] = {};
      if (!(least > square(camera.fx)) || !camera.faces(centre)) return;  // It must be known to a pixel.
      const std::array<float, 2> miss = Factorisation<2>(equations).solve(equations.right);
      const Sums<3>& information = equations.lower;
      const float unit = 1 / square(camera.fx);
      sample = {static_cast<TrackId>(team.index() + 1), camera.to_pixel(to_plane(centre) + Vec2{miss[0], miss[1]}),
                Spread::of(inverse(
                    Mat2{unit * Vec2{information[0], information[1]}, unit * Vec2{information[1], information[2]}}))};
    });
  }
};

}  // namespace orrery
