// A camera in a world, with the motion that its rolling shutter sees.
#pragma once

#include "bundle/bundle.hpp"

namespace orrery {

/// What a pixel looks along, in the world.
struct LineOfSight {
  Vec3 origin, direction;  ///< The direction has unit length.
};

struct PosedCamera {
  static constexpr int kRoughPatches = 40;  ///< A pose from fewer of a target's patches is rough.

  BundleLens lens;
  Rigid world_from_camera{Mat3::identity(), {}};
  Vec3 turn_rate{}, velocity{};  ///< Along the camera's axes, per second.
  bool rough = false;            ///< It fits its target, but the rest of the scene may miss by pixels.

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

constexpr int kStoredViews = 20;

/// For each slot of the store, the camera of its view, if that has a place in this frame's world.
using ViewCameras = std::array<std::optional<PosedCamera>, kStoredViews>;

}  // namespace orrery
