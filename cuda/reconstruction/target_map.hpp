// A target as a reconstruction whose points are known, so that it tells the lens by the same model as a scene. Its
// frames hold the tracks of a TargetGrid, and each has a `live` pose against the target.
#pragma once

#include "reconstruction/target_grid.hpp"
#include "reconstruction/workshop.hpp"

namespace orrery {

/// The workshop's frames are the target's, and there must be one. Their poses hold for `live`.
Reconstruction solve_target(TargetGrid grid, const CameraModel& model, const Camera& live, Workshop& workshop);

struct TargetFit {
  BundleView view;  ///< Its world is the target.
  float error_px;   ///< RMS.
};

/// One frame's pose through the map's lens. `zoom` serves if the map has none of its own.
TargetFit localise_on_target(const Reconstruction& map, Frames frames, int frame, const Camera& live,
                             std::optional<float> zoom);

/// What the frame's own pose misses by, through that camera.
float target_error_px(TargetGrid grid, const TrackStore::Frame& frame, const Camera& camera);

}  // namespace orrery
