// A landmark as the frame follows it: where it is, what it looks like, and where it was last found.
#pragma once

#include <optional>

#include "anchors/anchor_pose.hpp"
#include "anchors/patch_sighting.hpp"
#include "slam/map/landmark.hpp"

namespace orrery {

constexpr int kMaxTracks = 1536;

struct Track {
  static constexpr int kProvenAge = 2;

  LandmarkId id;
  InverseDepthPoint point;
  Vec2 pixel;                   ///< Where it was last found.
  float noise_px;               ///< Of `pixel`, as the patch's fit suggests.
  Spread spread_px;             ///< The same, by direction.
  Vec2 flow;                    ///< From the frame before, if it was found in both.
  Vec2 velocity, acceleration;  ///< As in a MovingPoint, by that and the step before. Otherwise a typical track's.
  float trust;                  ///< As in a ScenePoint.
  Mat2 shape;                   ///< Of the patch, in pixels of that frame.
  Vec2 last_pixel;              ///< `pixel` and `shape`, as they were before this frame.
  Mat2 last_shape;
  std::optional<Vec2> last_flow;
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

  ORRERY_HD MovingPoint seen() const { return {{0, pixel, spread_px}, velocity, acceleration}; }
  /// Where a global shutter would have shown it.
  ORRERY_HD Vec2 instant_pixel(const BundleLens& lens) const { return seen().before(lens.delay_of(pixel)); }

  /// Anew, through its pixel.
  ORRERY_HD void take_ray(const BundleLens& lens, const Rigid& map_from_camera) {
    point = point.from(map_from_camera.translation);
    point.direction = map_from_camera.rotation * normalized(to_ray(lens.camera.from_pixel(instant_pixel(lens))));
    stale_ray = false;
  }
};

/// Those that were found in one frame.
struct FoundTracks {
  int count, born;
  std::array<TrackPoint, kMaxTracks> points;
  std::array<TrackLook, kMaxTracks> looks;  ///< Of those that were born.
};

using AnchorSightings = std::array<std::optional<PatchSighting>, kMaxAnchors>;
using Tracks = std::array<Track, kMaxTracks>;
using LandmarkPatches = std::array<LandmarkPatch, kMaxTracks>;

}  // namespace orrery
