// The Sim3 from each submap to the world, kept up frame by frame.
#pragma once

#include "slam/map/target_alignment.hpp"

namespace orrery {

/// A frame that the front end tracked.
struct SubmapFrame {
  int submap;
  bool has_depth;       ///< Of the submap.
  float inverse_depth;  ///< Of a typical landmark.
  Rigid map_from_camera;
  RelativePose relative;
  std::optional<Rigid> world_from_camera;  ///< Nothing if the frame has no pose.
  int number;                              ///< Of the frame of reference that this is in.
  std::optional<TargetView> target;        ///< The world's, if the frame showed it.
};

/// All is relative to keyframes, so that it follows their corrections. `keyframe_poses` are those of every keyframe.
class SubmapAlignments {
 public:
  SubmapAlignments() = default;
  /// A saved map, if there is one, is the world.
  SubmapAlignments(const AlignmentOptions& options, const SavedMap* saved)
      : options_(options),
        has_saved_(saved != nullptr),
        saved_is_metric_(has_saved_ && saved->metric),
        next_number_(has_saved_ ? 1 : 0) {}

  const AlignmentOptions& options() const { return options_; }

  /// After each frame. Alignments with another world are of no use.
  void take_world(int world_target);
  void note(const std::vector<KeyframePose>& keyframe_poses, const SubmapFrame& frame, const Camera& camera);
  /// After the map has changed.
  void refit(const std::vector<KeyframePose>& keyframe_poses, const SparseMap& map);

  /// Nothing if no frame of the submap had a pose.
  std::optional<Sim3> world_from_map(const std::vector<KeyframePose>& keyframe_poses, int submap) const;
  /// Of the submap's frame of reference, as in a TrackingResult. It must have one.
  int number(const std::vector<KeyframePose>& keyframe_poses, int submap) const;
  /// That none has had.
  int next_number() const { return next_number_; }
  /// Replaces the submap's, which must exist. A saved map's stays.
  void set(const std::vector<KeyframePose>& keyframe_poses, int submap, const Sim3& world_from_map);

  /// Whether the newest submap's scale was measured for this scale group.
  bool metric(const std::vector<KeyframePose>& keyframe_poses, int scale_group) const;

 private:
  struct TargetFrame {
    RelativePose relative;
    TargetView target;
  };

  struct Alignment {
    int number;
    int keyframe;
    Sim3 world_from_keyframe;
    int measured_at = -1;  ///< A keyframe of the scale group whose scale was measured,
    float metres = 1;      ///< its unit,
    float travel = 0;      ///< and over how much travel, as in an AlignmentFit.
    std::optional<TargetFrame> last;
    bool lasts = false;  ///< Its submap has depth.

    Sim3 world_from_map(const std::vector<KeyframePose>& keyframe_poses) const;
    void attach(const std::vector<KeyframePose>& keyframe_poses, int to_keyframe, const Sim3& world_from_map);
    /// The world goes with a target that has been moved.
    void follow_target(const std::vector<KeyframePose>& keyframe_poses, const Camera& camera,
                       const AlignmentOptions& options);
  };

  /// Into `alignments_`, or -1. Of submaps that were merged, the newest in the oldest frame of reference.
  int find(const std::vector<KeyframePose>& keyframe_poses, int submap) const;

  bool is_saved(int submap) const { return has_saved_ && submap == kSavedFrame; }

  AlignmentOptions options_;
  bool has_saved_ = false, saved_is_metric_ = false;
  std::vector<Alignment> alignments_;  ///< The newest last.
  int world_target_ = -1;
  int next_number_ = 0;
};

}  // namespace orrery
