// The one class that decides what the world's frame is: the first tracked camera, until a target is seen, and from then
// on that target; or else that of a saved map. Rotation tracking and the map have frames of their own, and follow this
// one.
#pragma once

#include "rotation/rotation_map.hpp"
#include "rotation/rotation_state.hpp"
#include "targets/target_detection.hpp"

namespace orrery {

/// A plain value. Within a frame it is on the device, and between frames on the host.
class WorldFrame {
 public:
  WorldFrame() = default;
  /// If it is `saved`, the first camera begins another frame of reference.
  explicit WorldFrame(bool saved) : linked_map_(saved ? 1 : 0), saved_(saved) {}

  /// The first that was seen, or -1.
  ORRERY_HD const int& target() const { return target_; }
  /// From rotation tracking to the world.
  ORRERY_HD const WorldLink& link() const { return link_; }
  /// The frame of reference that the link leads to, as in a TrackingResult.
  ORRERY_HD int linked_map() const { return linked_map_; }

  /// Before the rest, in each frame.
  ORRERY_HD void take(const RotationState& rotation, const TargetDetections& targets) {
    if (rotation.restarted && !restarted_)
      link_ = {target_ < 0 && !(saved_ && linked_map_ == 0), {}, Mat3::identity(), {kSecondStart}};
    restarted_ = rotation.restarted;
    if (saved_ || target_ >= 0 || targets.first_seen() < 0) return;
    target_ = targets.first_seen();
    link_.known = false;  // It was to the old world.
  }

  /// A target or the map has given the camera this rotation.
  ORRERY_HD void link_to(const RotationState& rotation, const Mat3& world_from_camera, int map) {
    linked_map_ = map;
    link_ = {rotation.tracked, rotation.orientation, world_from_camera, rotation.relative_rotation};
  }

  ORRERY_HD void unlink() { link_.known = false; }

  /// The rotation's keyframes have been adjusted.
  void follow(const RotationMap& map) { link_.in_scene = map.resolve(link_.relative_rotation); }

 private:
  int target_ = -1;
  WorldLink link_;
  int linked_map_ = 0;
  bool restarted_ = false, saved_ = false;
};

}  // namespace orrery
