#pragma once

#include <cstddef>

namespace orrery {

/// When a place counts as recognised. A false loop spoils the whole map, so all of these must hold.
struct LoopOptions {
  int min_votes = 7;             ///< Of 256 features, for one old keyframe. It only spares the rest of the work.
  std::size_t min_inliers = 30;  ///< Of PnP-RANSAC against that keyframe's landmarks and its neighbours'.
  float max_error = 0.003F;      ///< Its threshold, in the frame's diagonals.
  /// Of 6 x 6 over the frame, that hold an inlier. One poster that hangs twice must not pass for a place.
  std::size_t min_cells = 10;
  /// The correction, as a share of the way since the old keyframe. More is no drift, but a place that looks alike.
  float max_drift = 0.15F;
  float max_target_drift = 0.02F;  ///< The same for a return to the target. It is less, since a target is often moved.
  int min_keyframes_away = 8;      ///< From the target, before a return to it counts as a loop.
};

/// When a frame counts as found in a saved map.
struct SavedMapOptions {
  float min_votes = 5;         ///< Of 256 features, for one of its views. It only spares the rest of the work.
  std::size_t most_views = 3;  ///< That are tried.
  /// In the frame's diagonals. The lens is not known yet, and a point shows the error of its depth from a new side.
  float max_error = 0.005F;
  std::size_t min_agreeing = 10;   ///< Matches by their looks, on one pose.
  std::size_t min_confirmed = 30;  ///< Once that pose has said where to look.
  std::size_t min_cells = 10;      ///< As in LoopOptions.
};

}  // namespace orrery
