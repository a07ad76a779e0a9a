// All that content is drawn by, whether it comes from the tracker or from a solution.
#pragma once

#include "anchors/anchor_pose.hpp"
#include "depth/posed_camera.hpp"
#include "orrery/display.hpp"
#include "slam/map/map_snapshot.hpp"
#include "tracker/frame_state.hpp"

namespace orrery {

ORRERY_HD ViewPose tracked_view_pose(const FrameState& state, const MapSnapshot& map) {
  const FramePose& pose = state.pose;
  const FrontendState& slam = state.slam;
  ViewPose own{{state.lens(), pose.world_from_camera}};
  if (pose.by_map) {
    own.camera.turn_rate = slam.turn_rate;
    own.camera.velocity = map.unit_of(slam.submap) * slam.velocity;
  }
  own.weak = pose.state != TrackingState::kTarget || pose.inliers < kAmplePatches;
  if (map.metric && slam.tracked && slam.has_position && slam.submap == map.submap &&
      !(state.plan.skipped && own.weak)) {
    const Rigid last = map.world_from_map * slam.map_from_camera;
    // A frame that the front end skipped has moved against the last as the target says.
    own.world_from_camera_by_map =
        state.plan.skipped ? last * state.plan.camera_from_target * pose.world_from_camera : last;
  }
  return own;
}

struct ContentFrame {
  ViewPose view;
  Mat3 room_from_camera = Mat3::identity();  ///< For the light.
  bool posed = false;
  std::optional<Vec3> up;  ///< In the world.
  double seconds = 0;
  bool on_target = false;  ///< The world is a target.
  std::array<ContentPose, kMaxContents> contents{};
  int reference = 0;          ///< Frames of one reference share their world.
  bool has_position = false;  ///< That was measured.
  float inverse_depth = 0;    ///< Of a typical point, if it has.

  /// Sets all but the contents and the time. It works in place, since CUDA would reserve a copy on a kernel's stack for
  /// every thread that the card can hold.
  ORRERY_HD void take_tracked(const FrameState& state, const MapSnapshot& map) {
    const FramePose& pose = state.pose;
    view = tracked_view_pose(state, map);
    on_target = state.world.target() >= 0;
    // A target may be carried through the room, and rotation tracking takes a move for a turn.
    room_from_camera = on_target ? state.rotation.shown_rotation() : pose.world_from_camera.rotation;
    posed = pose.state != TrackingState::kLost;
    up = map.up ? std::optional(map.world_from_map.rotation * *map.up) : std::nullopt;
    reference = on_target ? -1 - pose.map : pose.map;
    has_position = pose.state == TrackingState::kTarget || pose.state == TrackingState::kWorld;
    inverse_depth = pose.by_map                            ? state.slam.inverse_depth / map.unit_of(state.slam.submap)
                    : pose.state == TrackingState::kTarget ? 1 / norm(pose.world_from_camera.translation)
                                                           : 0;
  }

  ORRERY_HD const BundleLens& lens() const { return view.camera.lens; }
  ORRERY_HD const Rigid& world_from_camera() const { return view.camera.world_from_camera; }

  /// The shown one whose origin is nearest the frame's centre, or -1 if none has its origin in the frame.
  ORRERY_HD int most_central() const {
    int best = -1;
    float least = 0.5F;
    for (int i = 0; i < kMaxContents; ++i) {
      if (!contents[i].shown) continue;
      const float off = squared_norm(lens().place_of(origin_pixel(i)));
      if (off < least) best = i;
      least = lesser(least, off);
    }
    return best;
  }

  ORRERY_HD Vec2 origin_pixel(int content) const {
    return project_or(lens().camera, contents[content].camera_from_target.translation, kNoPixel);
  }
};

/// The anchor whose content this is, or -1 if it is a target's.
ORRERY_HD int anchor_of(int content, const DisplayOptions& options, bool target_is_world, bool anchors_chosen) {
  if (content < options.first_anchor_content || (content == 0 && target_is_world && !anchors_chosen)) return -1;
  return content - options.first_anchor_content;
}

ORRERY_HD ContentPose on_seen_target(const Rigid& camera_from_target) {
  return {.shown = true, .camera_from_target = camera_from_target, .target_seen = true};
}

ORRERY_HD ContentPose on_anchor(const SeenAnchor& seen, const DisplayOptions& options, bool metric) {
  const Sim3& pose = seen.camera_from_anchor;
  const float unit = options.true_to_scale && metric ? 1 : pose.scale / options.anchor_content_width_m;
  return {true, {pose.rotation, (1 / unit) * pose.translation}, unit, seen.velocity, true};
}

}  // namespace orrery
