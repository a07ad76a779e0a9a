// A landmark as the frame follows it: where it is, what it looks like, and where it was last found.
#pragma once

#include "camera/camera.hpp"
#include "slam/map/landmark.hpp"

namespace orrery {

constexpr int kMaxTracks = 1536;

struct Track {
  static constexpr int kProvenAge = 2;

  LandmarkId id;
  InverseDepthPoint point;
  Vec2 pixel;        ///< Where it was last found.
  float noise_px;    ///< Of `pixel`, as the patch's fit suggests.
  Spread spread_px;  ///< The same, by direction.
  Vec2 flow;         ///< From the frame before, if it was found in both.
  Mat2 shape;        ///< Of the patch, in pixels of that frame.
  Vec2 last_pixel;   ///< `pixel` and `shape`, as they were before this frame.
  Mat2 last_shape;
  Mat2 bend;           ///< `shape`, over that of a surface that faced the first camera.
  int age;             ///< Frames in which it agreed with the pose.
  int misses;          ///< Frames since it was last found.
  int outlier_frames;  ///< Frames in a row in which it was found and did not agree.
  int corner;          ///< The feature that it was born at, in that frame. Later -1.
  bool flows;          ///< It has a flow.
  bool found;          ///< In this frame.
  bool mapped;         ///< A keyframe holds it.
  bool adjusted;       ///< Its depth is from the map's bundle adjustment.
  bool stale_ray;      ///< The map has changed shape under it, so its ray must be taken anew.
  /// It is followed in the picture, and has no place in the map: it was born without a pose, or no longer fits its
  /// landmark. It becomes a new landmark at the end of the next frame that has a pose.
  bool orphan;

  ORRERY_HD bool agrees() const { return found && !orphan && outlier_frames == 0; }
  ORRERY_HD bool has_ray() const { return !stale_ray && !orphan; }
  ORRERY_HD bool proven() const { return outlier_frames == 0 && age >= kProvenAge; }

  /// Anew, through `pixel`.
  ORRERY_HD void take_ray(const Camera& camera, const Rigid& map_from_camera) {
    point = point.from(map_from_camera.translation);
    point.direction = map_from_camera.rotation * normalized(to_ray(camera.from_pixel(pixel)));
    stale_ray = false;
  }
};

/// Those that were found in one frame.
struct FoundTracks {
  int count, born;
  std::array<TrackPoint, kMaxTracks> points;
  std::array<TrackLook, kMaxTracks> looks;  ///< Of those that were born.
};

using Tracks = std::array<Track, kMaxTracks>;
using LandmarkPatches = std::array<LandmarkPatch, kMaxTracks>;

}  // namespace orrery
