#pragma once

#include <optional>
#include <vector>

#include "anchors/thumbnail.hpp"
#include "orrery/solution.hpp"
#include "reconstruction/target_grid.hpp"
#include "reconstruction/track_store.hpp"
#include "rotation/rotation_map.hpp"
#include "slam/frontend/track.hpp"
#include "tracker/frame_state.hpp"

namespace orrery {

/// What the stages measured in one frame, besides its state.
struct FrameMeasurements {
  double seconds;
  bool tracked;  ///< The front end saw it,
  std::span<const TrackPoint> found;
  std::span<const TrackLook> born;
  std::optional<int> keyframe;
  const TargetSamples& samples;  ///< Of the world's target, if the state has seen it.
  AnchorSightings anchors{};
  std::vector<MarkerResult> markers;
};

/// What was measured of an anchor. Frames are counted as a Trajectory's entries.
struct AnchorRecord {
  std::size_t frame;
  Vec2 pixel;
  std::vector<std::pair<std::size_t, PatchSighting>> sightings;  ///< None, or that frame's and then later ones.
  std::vector<PixelDepth> depths;                                ///< About it, in the units of a solution.
};

/// Every frame's measurements and its live estimate, from which the final solution is made.
class Trajectory {
 public:
  /// A pose against a target, and the focal length that it was measured with.
  struct Fix {
    Rigid world_from_camera{Mat3::identity(), {}};
    float focal_scale = 1;

    Rigid at(float other_focal_scale) const;
  };

  struct Entry {
    double time;
    TrackingState state;
    LostReason reason;
    int inliers;
    std::vector<TargetResult> targets;  ///< Empty if none was seen.
    std::vector<MarkerResult> markers;
    float focal_scale;
    int tracked = -1;  ///< Its frame in `tracks`,
    int sampled = -1;  ///< and in `target_tracks`.
    std::optional<int> keyframe;
    Fix last_fix;  ///< Against the world's target.
    bool before_target;
    int patches;  ///< Of the target, unless it was only partly seen.
    RelativeRotation relative_rotation;
    RelativeRotation link;  ///< Of the camera of the `WorldLink`.
    Mat3 world_from_link;
    bool by_scene;              ///< Tracking against the scene gave its rotation.
    std::optional<Rigid> live;  ///< As it was reported, unless that was by a target.

    bool on_target() const { return state == TrackingState::kTarget; }
  };

  Trajectory() = default;
  /// The points of a saved map count as tracks that began in the first frame.
  explicit Trajectory(std::shared_ptr<const SavedMap> saved) : saved_(std::move(saved)) {}

  void add(const FrameState& state, const FrameMeasurements& measured, int targets);

  /// Of the last frame, unless it is null or that has one.
  void add_thumbnail(std::shared_ptr<const GreyThumbnail> picture);
  /// In the last frame.
  void place_anchor(int index, Vec2 pixel, const std::optional<PatchSighting>& patch);

  const std::array<std::optional<AnchorRecord>, kMaxAnchors>& anchors() const { return anchors_; }
  /// Null if there is none.
  const SavedMap* saved() const { return saved_.get(); }
  const std::vector<Entry>& entries() const { return entries_; }
  const Thumbnails& thumbnails() const { return thumbnails_; }
  const TrackStore& tracks() const { return tracks_; }
  /// Those of the world's target, with live poses for a camera of this focal scale.
  std::vector<TrackStore::Frame> target_tracks(float focal_scale) const;
  int target_count() const { return target_count_; }
  int world_target() const { return world_target_; }
  /// Of the world's target.
  std::optional<Vec2> half_size() const { return half_size_; }

  /// As the target or rotation tracking tell it. With no keyframes, as it was tracked.
  std::optional<Rigid> pose_without_map(const RotationMap& map, const Entry& entry) const;

 private:
  /// From its second start. Earlier rotations no longer relate to later ones.
  void restart_scene();
  /// The one whose neighbours are nearest each other, but none that an anchor needs.
  void drop_thumbnail();

  std::shared_ptr<const SavedMap> saved_;
  std::vector<Entry> entries_;
  TrackStore tracks_, target_tracks_;
  Thumbnails thumbnails_;
  std::array<std::optional<AnchorRecord>, kMaxAnchors> anchors_;
  std::optional<Entry> first_link_;  ///< The first frame that showed both the target and the scene.
  int target_count_ = 0, world_target_ = -1;
  std::optional<Vec2> half_size_;
  Fix last_fix_;
  bool restarted_ = false;
  double second_start_time_ = 0;
};

}  // namespace orrery
