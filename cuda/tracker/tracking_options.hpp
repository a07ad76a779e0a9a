// The thresholds of all the stages that run on the device.
#pragma once

#include "rotation/rotation_options.hpp"
#include "slam/frontend/frontend_options.hpp"
#include "targets/planar/target_options.hpp"

namespace orrery {

/// When rotation tracking and SLAM run although the world's target is followed. Beyond any of these, the front end
/// could lose its tracks, or be needed at once.
struct SkipOptions {
  int max_frames = 8;            ///< From one run to the next.
  float max_pose_change = 0.1F;  ///< Of the target: radians, plus shares of its distance.
  /// Of the surroundings at their last speed, in the frame's diagonals. The target may be carried along with the
  /// camera.
  float max_flow = 0.06F;
  float min_present = 0.5F;  ///< Of the target.
  /// As `max_pose_change`, of the map's pose on a walk. Parallax soon spoils the matches of rotation tracking.
  float max_walking_change = 0.05F;
};

struct PoseChoiceOptions {
  int min_features = 60;  ///< With fewer, a loss is put down to a lack of detail.
  /// A first frame is noise if pixels that are two apart differ by this share of what any two do, in the mean square.
  float noise_share = 0.8F;
  float max_partial_miss = 0.01F;  ///< Radians, between a strip of the target and where the map expects it.
};

struct TrackingOptions {
  TargetOptions targets;
  RotationOptions rotation;
  FrontendOptions frontend;
  SkipOptions skip;
  PoseChoiceOptions pose;
};

}  // namespace orrery
