// What the host and the device tell each other of one marker.
#pragma once

#include "orrery/tracking_result.hpp"
#include "targets/fiducial/marker_code.hpp"

namespace orrery {

/// The host's part. All zero if the slot is free.
struct MarkerOrder {
  bool active;
  bool fresh;     ///< The slot held another marker, or none.
  bool detected;  ///< The host has found it at `corners`, in this frame or a little earlier.
  int target, id;
  MarkerCode code;
  std::array<Vec2, 4> corners;
};

/// In pinned memory.
struct MarkerSlots {
  std::array<MarkerOrder, kMaxMarkers> orders;
  std::array<TargetResult, kMaxMarkers> results;  ///< Of those that are active.
};

}  // namespace orrery
