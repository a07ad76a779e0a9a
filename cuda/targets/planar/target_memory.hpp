// What one target's tracking carries from kernel to kernel and from frame to frame.
#pragma once

#include "camera/intrinsics_estimator.hpp"
#include "orrery/pnp.hpp"
#include "pose/refine_pose.hpp"
#include "targets/planar/aligner.hpp"
#include "targets/planar/pose_filter.hpp"
#include "targets/target_detection.hpp"

namespace orrery {

/// All zero before the first frame.
struct TargetMemory {
  // Of this frame.
  PoseFit measured;
  float shared_errors;  ///< The factor on the covariance of `measured`.
  bool followed;        ///< It was found without a detection.
  float present;        ///< As in its Alignment.
  TargetRefusal refusal;
  bool outdone;  ///< What was found is another picture, which looks like it.
  UncertainPose filtered;

  // Of the last frame that showed it.
  int patience;  ///< It is still looked for there in so many frames.
  double seconds;
  Rigid camera_from_target;  ///< As measured.
  Vec3 turn_rate, velocity;  ///< Of the target about the camera's centre, per second.
  float was_present;
  int steady;  ///< Frames for which it was followed without a drop.
  float softness2;
  float streaks, speeds;  ///< Fading sums, whose ratio is the exposure.
  float twin_evidence;    ///< For the other pose that shows a plane nearly the same.
  TargetShape shape;
  ShapeEstimate shape_estimate;
  PoseFilter filter;
  bool mirrored;  ///< As the last rare search found it.
  std::optional<int> lead_marker;

  /// Whether so little of it is present that it may have slipped, or been swapped, since the last frame.
  ORRERY_HD bool would_drop(float now_present, const TargetOptions& options) const {
    return now_present < was_present - options.max_present_drop;
  }

  /// It was followed, and there is no cause to look for it elsewhere.
  ORRERY_HD bool is_sure(const TargetOptions& options) const {
    return measured.found && present > options.present_when_sure && !would_drop(present, options);
  }

  ORRERY_HD bool needs_search(const TargetOptions& options) const {
    const int frames = options.frames_per_search;
    return !is_sure(options) &&
           (!measured.found || would_drop(present, options) || steady < frames || steady % frames == 0);
  }

  /// In seconds. It starts from that of a webcam in a lit room.
  ORRERY_HD float exposure() const {
    constexpr float kPriorSpeed2 = square(60.0F);  // Pixels a second. The guess counts as one frame at that speed.
    return (streaks + 0.01F * kPriorSpeed2) / (speeds + kPriorSpeed2);
  }
};

/// What the host found of one chessboard in this frame: all its inner corners, row by row, or none.
struct BoardCorners {
  const Vec2* pixels;
  int count;
};

/// What the host tells of a frame, besides its picture.
struct TargetInput {
  double seconds;
  bool searches;       ///< Targets that are not followed are looked for in it,
  bool searches_rare;  ///< and then also by their rare views.
  std::array<BoardCorners, kMaxAllTargets> boards;
};

/// The device memory that the targets' kernels share. Unless it says otherwise, each has one team for each target.
struct TargetViews : AlignmentViews {
  // Read.
  const RansacOptions* ransac;
  const TargetInput* input;
  // Read, and sent a large change of the focal length.
  IntrinsicsEstimator* intrinsics;
  // Written.
  TargetMemory* memory;
  TargetDetections* detections;
  TargetSearch search = TargetSearch::kCommon;

  /// Once it was followed, or not.
  ORRERY_HD bool searches_for(int target) const {
    if (search == TargetSearch::kRare)
      return targets[target].rare.reference.count > 0 && !memory[target].measured.found;
    return input->searches && !targets[target].is_markers && memory[target].needs_search(options);
  }

  /// Since the target was last seen.
  ORRERY_HD float elapsed(int target) const { return seconds_between(memory[target].seconds, input->seconds); }
};

struct MarkerMemory;

/// What later stages may read of the targets' fits, beside the detections. All of it is in device memory.
struct TargetFits {
  int count;
  TargetOptions options;
  const TargetInput* input;
  const TargetModel* models;
  const Alignment* alignments;
  const Patches* patches;
  const TargetMemory* memory;
  const MarkerMemory* markers;  ///< Null if there is no set of them.

  /// Once the targets have been followed.
  ORRERY_HD bool any_needs_search() const {
    bool any = false;
    for (int i = 0; i < count; ++i) any = any || (!models[i].is_markers && memory[i].needs_search(options));
    return any && input->searches;
  }

  /// Whether another target might yet turn out to be what was followed.
  ORRERY_HD bool has_rival(int target) const {
    return count > 1 && memory[target].present + options.present_lead_of_rival < 1;
  }
};

}  // namespace orrery
