// An anchor of the live map. It keeps what was measured of it, and is fitted anew whenever that or the map changes.
#pragma once

#include <optional>
#include <vector>

#include "anchors/level.hpp"
#include "anchors/outline.hpp"
#include "slam/map/map_snapshot.hpp"
#include "slam/map/map_update.hpp"
#include "slam/map/sparse_map.hpp"

namespace orrery {

/// `keyframe_poses` are those of every keyframe.
class Anchor {
 public:
  struct Neighbour {
    LandmarkId id;  ///< Zero for a point of the dense depth.
    InverseDepthPoint point;
    float noise_px;
  };

  /// What a frame's pose rested on. Only a keyframe's is fitted anew when that changes.
  struct Basis {
    float focal;
    bool has_position;
  };

  /// At a pixel of that keyframe, with the `patch` about it if there is room for one.
  Anchor(int keyframe, const MovingPoint& chosen, const std::optional<PatchSighting>& patch,
         std::vector<Neighbour> neighbours, bool upright);

  int keyframe() const { return keyframe_; }

  /// The last frame showed its patch. A keyframe has no `basis`.
  void see(const PatchSighting& patch, const RelativePose& pose, float zoom, const std::optional<Basis>& basis);

  /// After a job.
  void follow(const SparseMap& map, const MapUpdate& update);

  /// Between frames. It does nothing once it has settled, until there is news.
  void refit(const std::vector<KeyframePose>& keyframe_poses, const Thumbnails& thumbnails, const BundleLens& lens,
             const std::optional<Level>& level);

  MappedAnchor in_map(const std::vector<KeyframePose>& keyframe_poses, const BundleLens& lens) const;

 private:
  struct Sight {
    RelativePose pose;
    float zoom;  ///< Over its keyframe's.
    PatchSighting patch;
    int frame = 0;  ///< Counted as `seen_`.
    std::optional<Basis> basis;
  };

  int keyframe_;
  MovingPoint chosen_;
  bool upright_;
  std::vector<Neighbour> neighbours_;
  std::vector<Sight> sights_;          ///< Its keyframe's first.
  int seen_ = 0, fitted_at_ = 0;       ///< Frames that showed the patch, by now and by the last fit.
  std::optional<Sim3> fitted_;         ///< Against its keyframe's camera, in the map's units,
  Mat3 shown_{};                       ///< and the rotation that is eased towards that.
  std::vector<SurfacePoint> outline_;  ///< In the same terms.
  int outline_due_ = 1;                ///< In keyframes after its own.
  bool stale_ = true, outline_stale_ = true;
};

}  // namespace orrery
