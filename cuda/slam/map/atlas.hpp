// All that SLAM has mapped, as one value that shares only what never changes: it can be copied whole. The name is
// ORB-SLAM3's.
#pragma once

#include "slam/map/anchor.hpp"
#include "slam/map/map_update.hpp"
#include "slam/map/submap_alignments.hpp"

namespace orrery {

struct Atlas {
  SparseMap sparse;
  /// Of every keyframe that there ever was, by id: also those that `sparse` has dropped, or has not been given yet.
  /// Alignments and anchors are relative to these.
  std::vector<KeyframePose> keyframe_poses;
  Thumbnails thumbnails;  ///< Of those that `sparse` has not dropped.
  SubmapAlignments alignments;
  std::array<std::optional<Anchor>, kMaxAnchors> anchors;
  std::array<std::optional<Sim3>, kMaxAnchors> saved_anchors;  ///< Where there is none of those. As a MappedAnchor's.
  std::map<int, Level> levels;                                 ///< By submap.
  int submaps = 0;                                             ///< That were ever begun.
  int scale_group = -1;                                        ///< Of the newest keyframe in `sparse` that has one.

  /// An empty one, or one that starts from a saved map.
  static Atlas begin(const AlignmentOptions& options, const std::shared_ptr<const SavedMap>& saved);

  int newest() const { return static_cast<int>(keyframe_poses.size()) - 1; }

  /// Returns its id.
  int add_keyframe(const Rigid& map_from_camera, double seconds, int submap, float inverse_depth, float zoom);
  /// Brings the rest up to date with `sparse`, which the local mapper has changed.
  void take(const MapUpdate& update);
};

}  // namespace orrery
