// What is known of all frames, once they have been seen.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "orrery/map.hpp"
#include "orrery/tracking_result.hpp"

namespace orrery {

class SolvedScene;

struct TimedPose {
  double time;  ///< The frame's `seconds`, as they were counted.
  Rigid world_from_camera;
};

/// How much of a solution is wanted. Each includes those before it, and may take longer.
enum class SolveFor { kCamera, kPoses, kMap };

/// One frame, as it is known at the end. The members are as a TrackingResult's.
struct FrameSolution {
  double time = 0;
  TrackingState state = TrackingState::kLost;
  LostReason reason = LostReason::kNone;
  /// The frame of reference of the pose: 0 is the world. A shot that never meets the world has its own, which begins at
  /// its first camera.
  int map = 0;
  Rigid world_from_camera{Mat3::identity(), {}};  ///< As the frame's centre was exposed.
  float focal_px = 0;                             ///< `fx`. It differs from the camera's if the lens zooms.
  int inliers = 0;
  std::optional<float> error_px;  ///< RMS, of the inliers. Nothing if only rotation tracking gave the pose.
  bool metric = false;
  std::vector<TargetResult> targets;  ///< Empty if none was seen.
  std::vector<AnchorResult> anchors;
  float inverse_depth = 0;  ///< One over the distance of a typical point. Zero if that is not known.
  std::vector<MarkerResult> markers;
};

struct FramePixel {
  std::size_t frame;  ///< Into a solution's `frames`.
  Vec2 pixel;
};

/// Where a world is to lie, by what the frames show. What is not set stays as it is.
struct WorldChoice {
  struct Distance {
    FramePixel from, to;
    float metres;
  };

  /// Turns y straight down, keeps x as nearly as it can, and drops the origin to the floor if there is one.
  bool level = false;
  /// With `level`, in place of the floor that was found: one pixel of the surface, or three points that span it.
  std::vector<FramePixel> floor;
  std::optional<FramePixel> origin;
  std::optional<Distance> scale;  ///< Only if no target gives it.
};

/// All in the last world: if a target was seen, earlier frames are in its frame too.
struct Solution {
  Calibration camera;
  FocalSource focal_source = FocalSource::kGiven;
  /// In the order of time, for the frames that have one in the world. Without a target, that is the longest shot with
  /// those that meet it.
  std::vector<TimedPose> poses;
  /// For each target, where it was last seen from a camera of known position.
  std::vector<std::optional<Rigid>> world_from_targets;
  Map map;  ///< The part of the world that most poses lie in.

  std::vector<FrameSolution> frames;  ///< Every frame, in order.
  /// Of a rolling shutter: the seconds by which the right edge is exposed after the left, and the bottom after the top.
  /// Zero unless the footage shows one.
  Vec2 readout{};
  /// What the footage says, if that is plainly not the focal length that was given. The given one is still used.
  std::optional<float> contradicting_focal_px;
  bool hurried = false;  ///< `TrackerOptions::on_progress` stopped the refinement.

  Vec3 up{0, -1, 0};              ///< In the world, by how the camera was held, and by the floor if there is one.
  std::optional<float> floor;     ///< The height along `up` of the level plane that most points lie on.
  int world_target = -1;          ///< As in a TrackingResult.
  bool automatic_anchor = false;  ///< Anchor 0 is the one of `TrackerOptions::automatic_anchor`.
  bool levelled = false, scaled = false;     ///< By `set_world`. A saved map in metres also scales it.
  std::shared_ptr<const SolvedScene> scene;  ///< For the functions below.

  /// With that frame's focal length.
  Calibration camera_of(std::size_t frame) const;

  /// As the tracker's, in any of the `frames`, which all get the anchor. Only the points, the `depths` and the
  /// outline around it tell its surface.
  bool place_anchor(int index, std::size_t frame, Vec2 pixel, std::span<const PixelDepth> depths = {});
  AnchorResult surface_at(std::size_t frame, Vec2 pixel) const;
  /// That surface in the world, but only if a target, its outline or the points about it tell its depth.
  std::optional<Rigid> measure_surface(FramePixel at) const;
  /// Whether an anchor there may slide: the camera travels, and the footage does not tell that depth.
  bool lacks_depth(FramePixel at) const;

  /// What `WorldChoice::level` alone would do.
  Rigid level_from_world() const;
  /// Moves all that is in the world to another frame. If the footage does not tell that, it throws std::runtime_error
  /// with the cause, and changes nothing.
  void set_world(const WorldChoice& choice);

  /// The frames whose position is known in `map`.
  std::vector<std::size_t> mapped_frames() const;
  /// `map`, with some of those as its keyframes, and the points that two of them see. An `id` is the frame's index.
  Map map_seen_from(std::span<const std::size_t> views) const;

  /// To keep it between runs, on either back end. The bytes have a version, and no checksum.
  std::string to_bytes() const;
  /// Throws std::invalid_argument with the cause, unless they are whole and sound.
  static Solution from_bytes(std::string_view bytes);
};

}  // namespace orrery
