// What a frame's kernels read of the map. The mapper sends one with each frame.
#pragma once

#include "anchors/anchor_pose.hpp"

namespace orrery {

struct MappedAnchor {
  int submap = -1;       ///< -1 if there is none.
  Sim3 map_from_anchor;  ///< Its scale is the anchor's width.
  bool has_patch = false;
  Vec3 patch_centre{}, patch_across{}, patch_down{};  ///< The last two are one pixel of it.
};

struct MapSnapshot {
  float noise = 1;         ///< What the landmarks really miss by, over their `noise_px`.
  bool any_depth = false;  ///< On any submap.
  int next_submap = 0;     ///< The number that a new one gets.
  int submap = -1;         ///< The one that `world_from_map` holds for, if any.
  Sim3 world_from_map;
  bool metric = false;  ///< Its scale was measured against a target.
  int number = 0;       ///< Of that frame of reference, as in a TrackingResult,
  int next_number = 0;  ///< and of one that a submap begins because it has no other.
  BundleLens lens;
  bool has_own_camera = false;  ///< Otherwise that of `lens` is the intrinsics estimator's.
  bool zooms = false;
  std::optional<Vec3> up;          ///< In that submap.
  std::uint32_t saved_points = 0;  ///< They have the first ids.
  std::array<MappedAnchor, kMaxAnchors> anchors;

  /// A submap's unit, in the world's. One that the world does not hold for keeps its own.
  ORRERY_HD float unit_of(int other) const { return other == submap ? world_from_map.scale : 1; }
};

}  // namespace orrery
