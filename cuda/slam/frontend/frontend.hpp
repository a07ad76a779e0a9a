// SLAM's front end: the camera's pose against the map's landmarks, in every frame.
//
// Tracks are followed from the last frame, by matching if the step is long, and PnP-RANSAC finds the pose that most
// agree with. If few are left, they are also searched for by their descriptors. The tracks that are still missing then
// get a second try, and the pose is fitted to all.
#pragma once

#include <span>

#include "pose/pnp_ransac.hpp"
#include "slam/frontend/frontend_views.hpp"

namespace orrery {

class Frontend {
 public:
  /// `views` lacks what is the front end's own: the last pyramid, the tracks, their patches and the memory.
  Frontend(Device& device, const FrontendViews& views);

  const FrontendViews& views() const { return views_; }
  /// Of the last frame that it saw, once the device is done.
  std::span<const TrackPoint> found() const { return std::span(found_->points).first(found_->count); }
  std::span<const TrackLook> born() const { return std::span(found_->looks).first(found_->born); }

  const AnchorSightings& anchor_sightings() const { return *anchor_sightings_; }

  /// Between frames: that anchor's patch is now the one about this point of the last frame, unless that is too near
  /// the edge.
  void cut_anchor_patch(int index, const MovingPoint& chosen) const;

  void reset() const;
  void enqueue() const;

 private:
  Device& device_;
  Arena arena_{device_};
  FrontendViews views_;
  FrontendMemory* memory_ = arena_.make<FrontendMemory>();
  Matches* matches_ = arena_.make<Matches>();
  FoundTracks* found_ = arena_.make_pinned<FoundTracks>();
  LandmarkPatch* anchor_patches_ = arena_.make<LandmarkPatch>(kMaxAnchors);
  AnchorSightings* anchor_sightings_ = arena_.make_pinned<AnchorSightings>();
  PnpRansac followed_, searched_;
};

}  // namespace orrery
