// Bundle adjustment of a part of the live map.
#pragma once

#include "camera/intrinsics_estimator.hpp"
#include "slam/map/sparse_map.hpp"

namespace orrery {

struct BundleOptions {
  /// The keyframes that may move, oldest first. Others that saw their landmarks hold still; if there are none, the
  /// first of these does.
  std::vector<int> keyframes;
  /// Of each keyframe's landmarks, at least so many are used: those that were seen longest.
  int landmarks_each = 200;
  int iterations = 4;
  CameraFreedom camera;
  bool only_turns = false;  ///< Every landmark counts as infinitely far.
};

/// Landmarks that it does not use stay where they are.
void adjust_bundle(SparseMap& map, const BundleOptions& options);

}  // namespace orrery
