// What the kernels that show a frame read of the stages that tracked it. They write none of it.
#pragma once

#include "layout.h"
#include "rotation/rotation_views.hpp"
#include "slam/frontend/frontend_views.hpp"
#include "targets/planar/target_memory.hpp"
#include "tracker/frame_state.hpp"

namespace orrery {

static_assert(kMaxContents == layout::kMaxContents);

/// The pointers are to device memory.
struct DisplayViews {
  const FrameState* state;
  const MapSnapshot* map;
  const RansacOptions* ransac;
  TargetFits targets;
  // Null without rotation tracking.
  const RotationMemory* rotation;
  RotationBatch rotation_fits;
  // Null without SLAM.
  const Track* tracks;
  const FrontendMemory* frontend;
};

}  // namespace orrery
