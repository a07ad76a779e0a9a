// Corrects the map when the camera proves to be back at a known place.
#pragma once

#include "exec/decision_log.hpp"
#include "slam/loop/loop_options.hpp"
#include "slam/map/target_alignment.hpp"

namespace orrery {

/// What the newest keyframe has in common with an older part of the map.
struct Loop {
  int keyframe;               ///< The old one that it is most like.
  Sim3 old_from_new;          ///< Puts the newest keyframe and its landmarks where that part says they are.
  Observations observations;  ///< Of old landmarks, in the newest keyframe.
};

/// Whether the way from the old keyframe to the newest is long enough to have drifted by so much, at these shares of
/// its length. Otherwise the place only looks like the old one, or the thing that was recognised has been moved.
bool could_be_drift(const SparseMap& map, const Loop& loop, float share);

/// Merges the newest keyframe's submap into the old one's or, if they are one, spreads the correction by a pose graph.
void close_loop(SparseMap& map, const Loop& loop);

/// The same, for a newest keyframe that was recognised in the saved map.
void move_to_saved_frame(SparseMap& map, const Sim3& saved_from_own);

/// If the newest keyframe sees the target again, and nothing else ties it to where that was last seen, it takes the
/// target's corners for landmarks and closes the loop by them. `scale` is the map's there, in metres.
bool close_loop_by_target(SparseMap& map, float scale, const LoopOptions& options, const AlignmentOptions& alignment,
                          DecisionLog& log);

}  // namespace orrery
