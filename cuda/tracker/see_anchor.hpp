// Where an anchor is before the frame's camera: by the map, or in a pan by rotation tracking, which does not drift.
#pragma once

#include <optional>

#include "slam/map/map_snapshot.hpp"
#include "tracker/frame_state.hpp"

namespace orrery {

/// An anchor as rotation tracking knows it: a pixel of a frame whose rotation was tracked.
struct TurnedAnchor {
  Vec2 pixel;
  Orientation in_scene;
  RelativeRotation relative_rotation;  ///< The same.
  int frame_of_reference;
};

using TurnedAnchors = std::array<std::optional<TurnedAnchor>, kMaxAnchors>;

/// One unit away.
ORRERY_HD Sim3 on_assumed_ground(const Camera& camera, Vec2 pixel) {
  const Vec3 ray = normalized(to_ray(camera.from_pixel(pixel)));
  return stand_anchor(camera, ray, into_assumed_ground(ray, kCameraUp), kCameraUp);
}

/// In the world's units.
ORRERY_HD SeenAnchor seen_by_map(const FrameState& state, const MapSnapshot& map, const Sim3& camera_from_anchor) {
  const float unit = map.unit_of(state.slam.submap);
  return {Sim3{.scale = unit} * camera_from_anchor, state.slam.pixel_velocity_of(camera_from_anchor.translation)};
}

ORRERY_HD std::optional<SeenAnchor> see_anchor(const FrameState& state, const MapSnapshot& map,
                                               const TurnedAnchors& turned, int index) {
  const FrontendState& slam = state.slam;
  if (state.pose.state == TrackingState::kLost) return std::nullopt;
  const std::optional<TurnedAnchor>& own = turned[index];
  const bool only_turns = !(slam.tracked && slam.has_depth) && state.rotation.tracked && !state.pose.by_map;
  if (own && only_turns && (own->frame_of_reference == state.pose.map || state.pose.state == TrackingState::kTarget)) {
    const Mat3 turn = transpose(state.rotation.shown_rotation()) * own->in_scene.at(state.intrinsics.focal_scale());
    return SeenAnchor{Sim3{turn} * on_assumed_ground(state.camera(), own->pixel), {}};
  }
  const MappedAnchor& mapped = map.anchors[index];
  if (!slam.tracked || slam.submap != mapped.submap) return std::nullopt;
  return seen_by_map(state, map, inverse(Sim3::of(slam.map_from_camera)) * mapped.map_from_anchor);
}

}  // namespace orrery
