// What one marker's tracking carries from kernel to kernel and from frame to frame.
#pragma once

#include "orrery/tracking_result.hpp"
#include "targets/fiducial/marker_edges.hpp"
#include "targets/planar/pose_filter.hpp"

namespace orrery {

struct MarkerMemory {
  // Of this frame.
  bool seen;
  int target, id;
  TargetResult result;
  PoseFit measured;
  UncertainPose filtered;
  MarkerFit fit;
  std::array<Patch, kMaxMarkerEdges> edges;

  // Of the last frame that showed it.
  bool known;
  double seconds;
  Quad corners, velocities;
  Rigid camera_from_marker;
  Vec3 turn_rate;
  float twin_evidence;
  PoseFilter filter;
};

}  // namespace orrery
