// What the tracker knows after a frame, with no look-ahead.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "orrery/anchor.hpp"
#include "orrery/calibration.hpp"
#include "orrery/geometry.hpp"

namespace orrery {

/// What gave the pose.
enum class TrackingState {
  kLost,      ///< Nothing: there is none.
  kRotation,  ///< Only the rotation was measured. The position is the last known one, or zero.
  kWorld,     ///< The map.
  kTarget,    ///< The world's target.
};

enum class LostReason { kNone, kNoDetail, kNoTarget, kOtherTarget, kUnknownView, kNoLink, kNoFit, kMirrored };

/// What happened, and what a person can do about it.
const char* describe(LostReason reason);

/// The rest is set only if it was `seen`.
struct TargetResult {
  bool seen = false;
  bool followed = false;  ///< From the last frame, with no detection.
  int inliers = 0;        ///< Patches that agree with the pose.
  Rigid camera_from_target{};
  std::array<Vec2, 4> corners{};  ///< Pixels: top left, top right, bottom right, bottom left.
  int marker = -1;                ///< Its id, if it is one.
  bool mirrored = false;          ///< It was not seen, but its mirror image was, as a front camera may show it.
};

/// One that was seen.
struct MarkerResult : TargetResult {
  int target;  ///< Its set.
};

/// Where the focal length last came from.
enum class FocalSource {
  kGiven,       ///< It is not estimated.
  kGuess,       ///< Nothing has measured it yet.
  kPan,         ///< The rotation between a frame and a keyframe.
  kPanorama,    ///< The adjustment of all such keyframes,
  kClosedTurn,  ///< once they go all round.
  kTarget,      ///< A target's perspective.
  kMap,         ///< The map's bundle adjustment.
};

/// Of the keyframes that the rotation is tracked against, and that a panorama is made of.
struct PanoramaStatus {
  int keyframes = 0;
  bool full = false;    ///< A view wanted a keyframe, and there was no room.
  bool closed = false;  ///< A full turn has met its start.
  float turn_gap = 0;   ///< Radians by which it missed, if the focal length was given and the camera only turned.
};

struct MapStatus {
  bool tracked = false;    ///< The camera is located in a submap, though that may not be aligned with the world.
  int submap = -1;         ///< The one last tracked. A loss starts a new one, and a known place merges it with the old.
  bool has_depth = false;  ///< The submap has triangulated landmarks. One that ends with none is dropped.
  std::optional<int> new_keyframe;  ///< The `Map::Keyframe::id` that this frame got.
  int keyframes = 0, landmarks = 0;
  int loops = 0;      ///< Times that a known place was recognised.
  bool full = false;  ///< It had to be thinned.
};

constexpr std::array kStageNames{"upload", "features", "following", "matching", "PnP-RANSAC", "patches",
                                 "scene",  "map",      "panorama",  "display",  "depth"};

struct TrackingResult {
  TrackingState state = TrackingState::kLost;
  LostReason reason = LostReason::kNone;  ///< Of `kLost`.
  /// The world is the first tracked camera until a target is seen, and from then on that target, wherever it is
  /// carried. While the camera is lost, this is its last known pose.
  Rigid world_from_camera{Mat3::identity(), {}};
  int world_target = -1;              ///< Into `targets`, or -1.
  int inliers = 0;                    ///< Patches, landmarks or matches that agree with the pose.
  bool metric = false;                ///< In `kWorld`: a target has measured the scale, so the position is in metres.
  bool parallax = false;              ///< In `kRotation`: the camera plainly moved too, so the rotation is in doubt.
  std::vector<TargetResult> targets;  ///< In the order in which they were added.

  Calibration camera;
  FocalSource focal_source = FocalSource::kGiven;
  float focal_deviation = 0;  ///< Relative, as far as pans and targets have told it. Zero if it was given.

  PanoramaStatus panorama;
  MapStatus map;
  std::array<float, kStageNames.size()> stage_ms{};  ///< On CUDA, stages overlap.
  /// Of the pose. 0 is the world. Without a target, a view that meets nothing known begins another, which ends when it
  /// does.
  int frame_of_reference = 0;
  /// Of a rolling shutter, as far as the pose allows for one: the seconds by which the right edge is exposed after the
  /// left, and the bottom after the top.
  Vec2 readout{};
  std::vector<AnchorResult> anchors;  ///< By their index, up to the last that was placed.
  std::vector<MarkerResult> markers;  ///< By their set, and then by their id.
};

}  // namespace orrery
