// A camera in a world, with the motion that its rolling shutter sees.
#pragma once

#include "bundle/bundle.hpp"

namespace orrery {

/// What a pixel looks along, in the world.
struct LineOfSight {
  Vec3 origin, direction;  ///< The direction has unit length.
};

struct PosedCamera {
  BundleLens lens;
  Rigid world_from_camera{Mat3::identity(), {}};
  Vec3 turn_rate{}, velocity{};  ///< Along the camera's axes, per second.

  ORRERY_HD Vec3 centre() const { return world_from_camera.translation; }

  /// Of unit length, in the camera's frame.
  ORRERY_HD Vec3 ray(Vec2 pixel) const { return normalized(to_ray(lens.camera.from_pixel(pixel))); }

  /// `own` is the pixel's `ray`.
  ORRERY_HD LineOfSight line_of_sight(Vec2 pixel, Vec3 own) const {
    const float delay = lens.delay_of(pixel);
    return {world_from_camera * (delay * velocity),
            world_from_camera.rotation * normalized(own + delay * cross(turn_rate, own))};
  }

  /// Of the point that is so near on another camera's line.
  ORRERY_HD Vec2 pixel_of(const LineOfSight& line, float inverse_distance) const {
    const Vec3 point = (line.direction + inverse_distance * (line.origin - centre())) * world_from_camera.rotation;
    const Vec2 instant = project_anyway(lens.camera, point);
    if (squared_norm(lens.readout) == 0) return instant;
    const Vec2 place = lens.place_of(instant);
    const float delay = dot(lens.readout, {clamp(place.x, -0.5F, 0.5F), clamp(place.y, -0.5F, 0.5F)});
    return project_anyway(lens.camera, point + delay * (cross(point, turn_rate) - inverse_distance * velocity));
  }

  /// The move to another camera, as radians of parallax at a point of this one's frame. A move towards the point shows
  /// less than one across it.
  ORRERY_HD Vec3 parallax_to(const PosedCamera& other, Vec3 point_in_camera) const {
    constexpr float kForward = 0.3F;
    const Vec3 along = normalized(point_in_camera);
    const Vec3 move = (1 / norm(point_in_camera)) * ((other.centre() - centre()) * world_from_camera.rotation);
    return move - ((1 - kForward) * dot(move, along)) * along;
  }
};

/// Where a frame was taken, by its own pose and by the map.
struct ViewPose {
  PosedCamera camera;
  /// Its pose does not rest on ample patches of a target. One from a few fits them, but may miss the rest of the scene
  /// by pixels.
  bool weak = false;
  std::optional<Rigid> world_from_camera_by_map;  ///< If the map's scale has been measured.

  /// Its camera, to be matched against the other's. If either is weak, the map tells the move between them.
  ORRERY_HD PosedCamera against(const ViewPose& other) const {
    PosedCamera placed = camera;
    if ((weak || other.weak) && world_from_camera_by_map && other.world_from_camera_by_map)
      placed.world_from_camera =
          other.camera.world_from_camera * inverse(*other.world_from_camera_by_map) * *world_from_camera_by_map;
    return placed;
  }
};

constexpr int kStoredViews = 20;

/// For each slot of the store, where its view was taken, if that has a place in this frame's world.
using ViewPoses = std::array<std::optional<ViewPose>, kStoredViews>;

}  // namespace orrery
