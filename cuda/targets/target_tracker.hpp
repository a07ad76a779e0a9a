// The camera against each target.
//
// A target is first followed: searched for near where the last frames' motion puts it, and aligned. If that fails or
// leaves doubt, it is detected in the same frame, by its features or its fiducial corners and PnP-RANSAC, and aligned
// from there too. Only the patches vouch for a pose.
#pragma once

#include "pose/pnp_ransac.hpp"
#include "reconstruction/target_grid.hpp"
#include "targets/fiducial/fiducial_detector.hpp"
#include "targets/planar/cluster_seed.hpp"
#include "targets/planar/target_memory.hpp"

namespace orrery {

class TargetTracker {
 public:
  /// `views` lacks what is the tracker's own: the models, the alignments, their patches and the memory.
  TargetTracker(Device& device, const TargetViews& views);

  /// It changes what is enqueued. Throws if the picture has too little detail to track.
  void add(const Target& target);
  int count() const { return count_; }
  TargetFits fits() const;
  void reset() const;

  /// The corners lie in memory of the tracker's own until the next call.
  TargetInput make_input(double seconds, bool searches, const FiducialCorners& corners) const;

  // A frame's steps, in order. The three after the first two are needed only if `TargetFits::any_needs_search`.
  /// It writes only the tracker's own memory, so it can run beside any other stage.
  void enqueue_following() const;
  void enqueue_followed_poses() const;
  void enqueue_matches(const FeatureSet* frame) const;
  void enqueue_detection() const;
  void enqueue_detected_poses() const;
  void enqueue_report() const;
  /// `target` is in device memory.
  void enqueue_samples(const int* target) const;
  /// Of that target, once the device is done, if it was seen.
  const TargetSamples& samples() const { return *samples_; }

 private:
  void enqueue_alignment(const AlignmentViews& views) const;
  void enqueue_poses(const TargetViews& views, bool followed) const;

  Device& device_;
  Arena arena_{device_};
  int count_ = 0;
  TargetModel* models_ = arena_.make<TargetModel>(kMaxTargets);
  Reference* references_ = arena_.make<Reference>(kMaxTargets);
  Matches* matches_ = arena_.make<Matches>(kMaxTargets);
  MatchShapes* shapes_ = arena_.make<MatchShapes>(kMaxTargets);
  Votes* votes_ = arena_.make<Votes>(kMaxTargets);
  std::array<Vec2, kMaxFeatures>* corners_ = arena_.make_pinned<std::array<Vec2, kMaxFeatures>>(kMaxTargets);
  TargetSamples* samples_ = arena_.make_pinned<TargetSamples>();
  PnpRansac detection_;
  TargetViews views_;
  TargetViews detected_;  ///< With alignments of its own, so that a detection can be held against what was followed.
};

}  // namespace orrery
