// Bundle adjustment for a group of photos, and how well they then fit.
#pragma once

#include "bundle/bundle_adjuster.hpp"
#include "photos/chain.hpp"

namespace orrery {

/// For at most `most` of its matches: how far the cameras miss each, in the second photo's pixels.
std::vector<float> misses_of(const PhotoPair& pair, const Cameras& cameras, std::size_t most = SIZE_MAX);
/// The median miss, as a share of the diagonal.
float misfit_of(const PhotoPair& pair, const Cameras& cameras);
/// The mean over the pairs.
float misfit_of(const PhotoPairs& pairs, const Cameras& cameras);

struct PhotoAdjustment {
  CameraMotion motion;
  /// Of all focal lengths together, about what the best known of the photos were first taken to have. With zero, they
  /// are held.
  float focal_deviation;
  bool zooms = false;               ///< Whether each has its own. Otherwise their ratios stay.
  bool radial = false;              ///< Whether k1 and k2 are free, which all share.
  std::size_t most_matches = 30;    ///< Of a pair.
  const PhotoPair* pull = nullptr;  ///< It counts fully, however far it misses.
};

/// The focal length that the best known of these photos were first taken to have, over the one that they have.
float prior_over_focal(const std::vector<int>& group, const std::vector<StudiedPhoto>& photos, const Cameras& cameras);

/// The pairs join all of the group.
void adjust_photos(BundleAdjuster& adjuster, const std::vector<int>& group, const PhotoPairs& pairs,
                   const std::vector<StudiedPhoto>& photos, const PhotoAdjustment& options, Cameras& cameras);

}  // namespace orrery
