// How an anchor stands on its surface, and where a camera shows it.
#pragma once

#include "bundle/bundle.hpp"
#include "math/sim3.hpp"
#include "orrery/anchor.hpp"

namespace orrery {

/// Of a camera that is held level.
constexpr Vec3 kCameraUp{0, -1, 0};

/// Into the ground that is assumed at the end of a unit ray. It leans towards the camera where it would be seen
/// edge-on.
ORRERY_HD Vec3 into_assumed_ground(Vec3 ray, Vec3 up) {
  constexpr float kLeastSine = 0.35F;
  const float sine = -dot(up, ray);
  if (sine > kLeastSine || sine < -0.99F) return -up;
  return kLeastSine * ray + std::sqrt(1 - square(kLeastSine)) * normalized(-up - sine * ray);
}

/// A `camera_from_anchor` whose scale is the width of content that spans nearly half the frame's shorter side. Its x
/// runs along the frame's on a floor, and level on a wall.
ORRERY_HD Sim3 stand_anchor(const Camera& camera, Vec3 point, Vec3 into, Vec3 up) {
  constexpr float kShare = 0.45F;
  const bool steep = std::abs(dot(into, up)) < 0.7F;
  const Mat3 axes = frame_from(into, steep ? cross(into, up) : Vec3{1, 0, 0});
  const float span = lesser(static_cast<float>(lesser(camera.width, camera.height)) / camera.fx, 1.0F);
  return {transpose(Mat3{axes.y, axes.z, axes.x}), point, kShare * span * norm(point)};
}

/// Where the model of a pan stands: a little below the frame's centre.
ORRERY_HD Vec2 default_anchor_pixel(const Camera& camera) {
  return {0.5F * static_cast<float>(camera.width - 1), 0.65F * static_cast<float>(camera.height - 1)};
}

/// The pixel at which a rolling shutter shows a point that is at `instant` as the frame's centre is exposed.
ORRERY_HD Vec2 rolled_pixel(const BundleLens& lens, Vec2 instant, Vec2 velocity) {
  const float delay = lens.delay_of(instant);
  const float chase = lens.delay_of(instant + velocity) - delay;  // The point runs with the shutter, or against it.
  return instant + (delay / greater(1 - chase, 0.25F)) * velocity;
}

/// An anchor before one camera.
struct SeenAnchor {
  Sim3 camera_from_anchor;  ///< In the world's units. Its scale is the anchor's width.
  Vec2 velocity;            ///< Of its pixel, per second.

  AnchorResult result(const BundleLens& lens, const Rigid& world_from_camera) const {
    AnchorResult own{true, world_from_camera * camera_from_anchor.rigid(), camera_from_anchor.scale};
    if (const std::optional<Vec2> instant = project(lens.camera, camera_from_anchor.translation)) {
      if (const Vec2 pixel = rolled_pixel(lens, *instant, velocity); lens.camera.shows(pixel)) own.pixel = pixel;
    }
    return own;
  }
};

}  // namespace orrery
