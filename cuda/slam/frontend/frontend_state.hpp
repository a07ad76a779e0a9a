// What the front end knows after a frame: the camera against the submap that it is in.
#pragma once

#include "bundle/bundle.hpp"

namespace orrery {

/// Why a frame was not tracked.
enum class FrontendLoss : std::uint8_t { kNone, kNotLocated, kFewInliers };

struct FrontendState {
  bool tracked = false;
  FrontendLoss loss = FrontendLoss::kNone;
  int submap = -1;
  bool has_position = false;  ///< Landmarks of known depth are in view, so the position is measured too.
  bool confirmed = false;     ///< Tracks were followed into this frame, so it is no noise.
  bool has_depth = false;     ///< The submap has any.
  int inliers = 0;
  bool restructured = false;                    ///< It has just changed so much that the pose will jump.
  float unmapped = 0;                           ///< The share of the tracks that no keyframe holds yet.
  bool many_outliers = false;                   ///< Many tracks do not agree with the pose.
  float flow_px = 0;                            ///< Their mean step.
  Vec2 pixel_velocity{};                        ///< Their mean, per second.
  float miss_px = 0;                            ///< What they miss the pose by, as a geometric mean.
  Rigid map_from_camera{Mat3::identity(), {}};  ///< The last one that was tracked.
  Vec3 turn_rate{}, velocity{};                 ///< Along the camera's axes, per second.
  BundleLens lens;                              ///< Of this frame, with the zoom.
  float zoom = 1, zoom_rate = 0;                ///< Against the map's lens, and its logarithm's change per second.
  float inverse_depth = 1;                      ///< Of a typical landmark.

  /// Per second, of a point that stands still.
  ORRERY_HD Vec2 pixel_velocity_of(Vec3 point_in_camera) const {
    if (!lens.camera.faces(point_in_camera)) return {};
    const Vec2 from_centre = project_or(lens.camera, point_in_camera, 0) - Vec2{lens.camera.cx, lens.camera.cy};
    return d_pixel_d_point(lens.camera, point_in_camera) * (cross(point_in_camera, turn_rate) - velocity) +
           zoom_rate * from_centre;
  }
};

}  // namespace orrery
