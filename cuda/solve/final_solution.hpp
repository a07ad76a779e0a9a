// Makes the final solution of all frames: it solves the clip's tracks and its target's, and puts them into the world.
#pragma once

#include "reconstruction/solve_clip.hpp"
#include "slam/map/target_alignment.hpp"
#include "solve/trajectory.hpp"

namespace orrery {

/// All that it is made from. A copy can go to another thread.
struct SolveInput {
  Trajectory trajectory;
  ClipPrior prior;
  RotationMap rotations;    ///< With the live camera,
  FocalSource live_source;  ///< and where that came from.
  ReconstructionOptions options;
  AlignmentOptions alignment;
  bool automatic_anchor;
};

Solution solve_all(const SolveInput& input, Device& device, DecisionLog& log, const SolveProgress& progress);

/// The frames as they were tracked, corrected only to the rotations' camera. It needs no device.
Solution solution_as_tracked(const SolveInput& input);

}  // namespace orrery
