// Where a keyframe of the map was taken.
#pragma once

#include <span>

#include "math/sim3.hpp"

namespace orrery {

/// The world's target, as one frame saw it.
struct TargetView {
  Rigid target_from_camera;
  Vec2 half_size;
  int patches;
};

/// The submap and the scale group of a saved map, if there is one.
constexpr int kSavedFrame = 0;

struct KeyframePose {
  /// Its scale starts at 1, and takes up corrections of the map's, so that what is relative to it follows them.
  Sim3 map_from_camera;
  double seconds = 0;
  /// Keyframes of one submap share their coordinates. A new one begins after a loss, and ends by joining an old one.
  int submap = 0;
  /// Keyframes of one scale group share their scale. A new one begins where all depth was out of view. -1 without
  /// depth.
  int scale_group = -1;
  float inverse_depth = 1;  ///< Of a typical landmark.
  float zoom = 1;

  Rigid rigid() const { return map_from_camera.rigid(); }
  Vec3 centre() const { return map_from_camera.translation; }
  bool has_position() const { return scale_group >= 0; }

  void move_to(const Rigid& pose) {
    map_from_camera = {cast<float>(orthonormalized(cast<double>(pose.rotation))), pose.translation,
                       map_from_camera.scale};
  }

  void transform(const Sim3& new_from_old) {
    map_from_camera = new_from_old * map_from_camera;
    move_to(rigid());
    inverse_depth /= new_from_old.scale;
  }
};

/// A pose relative to a keyframe, so that it can follow when that is corrected.
struct RelativePose {
  int keyframe = 0;
  Rigid keyframe_from_camera{Mat3::identity(), {}};

  static RelativePose to_newest(std::span<const KeyframePose> keyframes, const Rigid& map_from_camera) {
    return {static_cast<int>(keyframes.size()) - 1, inverse(keyframes.back().map_from_camera) * map_from_camera};
  }
};

}  // namespace orrery
