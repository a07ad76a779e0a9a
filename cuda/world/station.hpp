// Where a keyframe of the map was taken.
#pragma once

#include "math/similarity.hpp"

namespace orrery {

/// The world's target, as one frame saw it.
struct TargetFix {
  Rigid target_from_camera;
  Vec2 half_size;
  int patches;
};

struct Station {
  /// Its scale starts at 1, and takes up corrections of the map's, so that what is told against it follows them.
  Similarity map_from_camera;
  double seconds = 0;
  /// Keyframes of one island share their coordinates. A new one begins after a loss, and ends by joining an old one.
  int island = 0;
  /// Keyframes of one gauge share their scale. A new one begins where all depth was out of view. -1 without depth.
  int gauge = -1;
  float nearness = 1;                            ///< Of a typical landmark.
  Rigid last_from_camera{Mat3::identity(), {}};  ///< Against the keyframe before, as it was tracked,
  bool follows_last = false;                     ///< if that was on its island.

  Rigid pose() const { return map_from_camera.rigid(); }
  Vec3 centre() const { return map_from_camera.translation; }
  bool placed() const { return gauge >= 0; }

  void move_to(const Rigid& pose) {
    map_from_camera = {cast<float>(orthonormalized(cast<double>(pose.rotation))), pose.translation,
                       map_from_camera.scale};
  }

  void carry(const Similarity& new_from_old) {
    map_from_camera = new_from_old * map_from_camera;
    move_to(pose());
    nearness /= new_from_old.scale;
  }
};

}  // namespace orrery
