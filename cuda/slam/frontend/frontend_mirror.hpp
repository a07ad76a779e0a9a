// The front end between frames: the host's way to its tracks, and to correct it when the map has changed.
#pragma once

#include "anchors/thumbnail.hpp"
#include "slam/frontend/frontend_views.hpp"
#include "slam/map/map_update.hpp"
#include "slam/map/sparse_map.hpp"

namespace orrery {

class FrontendMirror {
 public:
  /// `state` is the host's copy.
  FrontendMirror(Device& device, const FrontendViews& views, FrontendState& state);

  const FrontendState& state() const { return state_; }
  /// As they were last fetched.
  const Tracks& tracks() const { return copy_->tracks; }
  void fetch_tracks();
  /// The tracks and the features.
  void fetch_frame();

  /// The last frame's tracks, for a keyframe. They count as mapped from now on. It fetches the tracks and the features.
  std::vector<NewObservation> take_observations();
  const FeatureSet& features() const { return copy_->features; }
  /// Of the last frame.
  GreyThumbnail read_thumbnail() const;

  /// The last frame's pose through this lens, by the tracks whose depth the map has adjusted.
  BundleView resect(const BundleLens& lens, const BundleView& start, bool zooms, float noise) const;

  /// Corrects the pose and the tracks, which it fetches. False if they are in another submap than the update's.
  bool take(const SparseMap& map, const MapUpdate& update);

 private:
  /// In pinned memory.
  struct Copy {
    Tracks tracks;
    LandmarkPatches patches;
    FeatureSet features;
  };

  void send_tracks();

  Device& device_;
  Arena arena_{device_};
  FrontendViews views_;
  FrontendState& state_;
  Copy* copy_ = arena_.make_pinned<Copy>();
};

}  // namespace orrery
