// From pairs of photos to groups, each with cameras that fit all the pairs it keeps.
#pragma once

#include "photos/adjust_photos.hpp"

namespace orrery {

struct Arrangement {
  PhotoTree tree;
  PhotoPairs pairs;  ///< That fit.
  /// The focal length that was given, over the one that the photos alone tell.
  float given_over_found = 1;
  bool focal_known = false;
};

class Arranger {
 public:
  Arranger(Device& device, const std::vector<StudiedPhoto>& photos, const PhotoSetOptions& options);

  /// Roughly. A pair that no places explain is dropped, which may split a group.
  std::vector<Arrangement> arrange(std::vector<int> photos, PhotoPairs pairs);
  /// Takes in those of these further pairs that fit, and decides on the focal lengths and the lens.
  void finish(Arrangement& group, PhotoPairs further);

  const Cameras& cameras() const { return cameras_; }

 private:
  void adjust(const Arrangement& group, const PhotoAdjustment& options, Cameras& cameras);
  /// With all free that may be.
  PhotoAdjustment loosely(const Arrangement& group) const;
  /// Moves from `waiting` to the group what nearly fits, and what can be made to.
  void admit(Arrangement& group, PhotoPairs& waiting);
  bool close_loop(Arrangement& group, const PhotoPair& pair);
  /// Photos whose focal lengths are nearly one are given just one, if that fits about as well.
  void tie_zooms(const Arrangement& group, PhotoAdjustment& options);

  /// Whether a focal length that is a tenth longer fits plainly worse.
  bool tells_focal(const Arrangement& group, PhotoAdjustment options);

  BundleAdjuster adjuster_;
  const std::vector<StudiedPhoto>& photos_;
  const PhotoSetOptions& options_;
  Cameras cameras_;
};

}  // namespace orrery
