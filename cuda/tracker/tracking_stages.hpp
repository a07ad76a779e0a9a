// What the device does with a frame to find its pose, in order.
#pragma once

#include <optional>

#include "features/extractor.hpp"
#include "orrery/tracker_options.hpp"
#include "rotation/rotation_tracker.hpp"
#include "slam/frontend/frontend.hpp"
#include "targets/target_tracker.hpp"
#include "tracker/see_anchor.hpp"
#include "tracker/stage_timer.hpp"
#include "tracker/tracking_options.hpp"

namespace orrery {

/// What the host sends with each frame, besides its picture.
struct FrameInput {
  RansacOptions ransac;
  TargetInput targets;
  MapSnapshot map;
  TurnedAnchors turned_anchors;
};

/// Every pointer is to device memory.
class TrackingStages {
 public:
  TrackingStages(Device& device, const TrackerOptions& tracker, bool estimates_focal, const TrackingOptions& options,
                 const FrameInput* input, FrameState* state, PartSpans* spans);

  /// All but the state.
  void reset() const;
  /// If there is a way to `show_colour`, the frame is shown, and needs its rotation even if it skips rotation tracking.
  /// `walks` is as the last frame's state says.
  void enqueue(bool walks, const Enqueue& show_colour) const;

  /// Only converts the frame to colour and grey.
  void enqueue_picture() const;

  /// Where the frame goes, as decoded.
  std::uint8_t* picture() const { return picture_; }
  const FrameFormat& format() const { return format_; }
  const ColourImage& colour() const { return colour_; }
  const GreyImage& grey() const { return pyramid_.levels[0]; }
  float feature_pixel_size() const { return extractor_.pixel_size(); }
  TargetTracker& targets() { return targets_; }
  const TargetTracker& targets() const { return targets_; }
  // Null if the mode has none.
  RotationTracker* rotation() const { return rotation_.get(); }
  const Frontend* frontend() const { return frontend_.get(); }

 private:
  void enqueue_search(TargetSearch search) const;
  void enqueue_map() const;
  void enqueue_rotations() const;
  void enqueue_keyframes() const;
  void enqueue_scene() const;
  void enqueue_walk() const;

  Device& device_;
  Arena arena_{device_};
  FrameFormat format_;
  TrackingOptions options_;
  bool may_skip_;  ///< Not between photos, of which each may show anything.
  bool estimates_focal_, keeps_history_;
  const FrameInput* input_;
  FrameState* state_;
  StageTimer timed_;
  std::uint8_t* picture_;
  Pyramid pyramid_;
  ColourImage colour_;
  Mask mask_;
  FeatureExtractor extractor_;
  TargetTracker targets_;
  std::unique_ptr<RotationTracker> rotation_;
  std::unique_ptr<Frontend> frontend_;
};

}  // namespace orrery
