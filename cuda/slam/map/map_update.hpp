// What one job of the local mapper changed, beside the map itself.
#pragma once

#include <memory>
#include <vector>

#include "anchors/level.hpp"
#include "camera/intrinsics_estimator.hpp"
#include "exec/decision_log.hpp"
#include "slam/map/cloud.hpp"
#include "slam/map/landmark.hpp"

namespace orrery {

struct MapUpdate {
  int keyframe = -1;          ///< The newest,
  int submap = -1;            ///< and the submap that it came in. It may have been merged into another since.
  Sim3 correction;            ///< Of that keyframe.
  float zoom_correction = 1;  ///< The factor on its zoom.
  bool restructured = false;  ///< Its landmarks got their depth, so the rays of other tracks are stale.
  bool calibrated = false;    ///< The map's camera was fitted.
  bool closed_loop = false;
  /// It was recognised in the saved map. The landmarks that were in view are forgotten, and measured anew.
  bool found_saved = false;
  bool full = false;  ///< Keyframes had to be dropped.
  MapCalibration calibration;
  std::vector<LandmarkId> relocalised;  ///< For the front end to look for.
  std::optional<Level> level;
  std::optional<Vec3> spot;
  std::unique_ptr<Cloud> cloud;
  DecisionLog log;

  /// The map has changed its shape.
  bool revised() const { return restructured || calibrated; }
  /// The pose against it will.
  bool jumps() const { return revised() || closed_loop; }
};

}  // namespace orrery
