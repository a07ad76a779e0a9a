// The camera against each target.
//
// A target is first followed: searched for near where the last frames' motion puts it, and aligned. If that fails or
// leaves doubt, it is detected in the same frame, by its features or its fiducial corners and PnP-RANSAC, and aligned
// from there too. Only the patches vouch for a pose. Markers have kernels of their own, which follow them by their
// edges.
#pragma once

#include "pose/pnp_ransac.hpp"
#include "reconstruction/target_grid.hpp"
#include "targets/fiducial/fiducial_detector.hpp"
#include "targets/fiducial/marker_slot.hpp"
#include "targets/planar/cluster_seed.hpp"
#include "targets/planar/target_memory.hpp"

namespace orrery {

class TargetTracker {
 public:
  /// `views` lacks what is the tracker's own: the models, the alignments, their patches and the memory.
  /// It makes the searches up to the `last`.
  TargetTracker(Device& device, const TargetViews& views, TargetSearch last);

  /// It changes what is enqueued. Throws if the picture has too little detail to track.
  void add(const Target& target);
  int count() const { return count_; }
  int marker_sets() const { return marker_sets_; }
  /// With chessboards.
  int pictures() const { return count_ - marker_sets_; }
  /// The host orders markers here between frames.
  MarkerSlots& marker_slots() const { return *marker_slots_; }
  /// Once the device is done.
  std::vector<MarkerResult> markers() const;
  TargetFits fits() const;
  void reset() const;

  /// `last` is the last search of this frame. The corners lie in memory of the tracker's own until the next call.
  TargetInput make_input(double seconds, std::optional<TargetSearch> last, const FiducialCorners& corners) const;

  // A frame's steps, in order. The three after the first two are needed only if `TargetFits::any_needs_search`.
  /// It writes only the tracker's own memory, so it can run beside any other stage.
  void enqueue_following() const;
  void enqueue_followed_poses() const;
  void enqueue_matches(const FeatureSet* frame, TargetSearch search) const;
  void enqueue_detection() const;
  void enqueue_detected_poses(TargetSearch search) const;
  /// Enqueues those three again, for the frames that need a rare search.
  void enqueue_rare_search(const Enqueue& steps) const;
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
  TargetSearch last_search_;
  bool* wants_rare_search_ = arena_.make<bool>();
  int count_ = 0, marker_sets_ = 0;
  TargetModel* models_ = arena_.make<TargetModel>(kMaxAllTargets);
  Reference* references_ = arena_.make<Reference>(kMaxAllTargets);
  Matches* matches_ = arena_.make<Matches>(kMaxAllTargets);
  MatchShapes* shapes_ = arena_.make<MatchShapes>(kMaxAllTargets);
  Votes* votes_ = arena_.make<Votes>(kMaxAllTargets);
  std::array<Vec2, kMaxFeatures>* corners_ = arena_.make_pinned<std::array<Vec2, kMaxFeatures>>(kMaxAllTargets);
  TargetSamples* samples_ = arena_.make_pinned<TargetSamples>();
  MarkerSlots* marker_slots_ = arena_.make_pinned<MarkerSlots>();
  MarkerMemory* markers_ = nullptr;  ///< Made with the first set.
  PnpRansac detection_;
  TargetViews views_;
  TargetViews detected_;  ///< With alignments of its own, so that a detection can be held against what was followed.
};

}  // namespace orrery
