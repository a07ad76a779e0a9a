// Bundle adjustment for a camera that turns on the spot.
#pragma once

#include "bundle/bundle_adjuster.hpp"
#include "rotation/rotation_map.hpp"
#include "rotation/view_pair.hpp"

namespace orrery {

/// Against the priors, for a miss of the loss's scale, which is several times the noise. Matches share their errors,
/// so some twenty count as one that is independent.
constexpr float kMatchWeight = 1.5F;

/// If `radial`, k1 and k2 are free too, as far as real lenses go. False if the lens then folds within the frame.
bool adjust_with_lens(BundleAdjuster& adjuster, Bundle& bundle, AdjustmentOptions options, bool radial);

struct AdjustOptions {
  /// Of the focal scale's logarithm, from that of the first guess. With zero, the focal length is held.
  float focal_deviation = 0;
  bool radial = false;   ///< Whether k1 and k2 are free. The lens must then have no other terms.
  int most_matches = 0;  ///< Of one pair.
  /// Along `travel_of` a pair, and across it. Matches that miss by more count less and less.
  Vec2 noise_px{1, 1};
  /// By how much the noise along grows for each focal length below the frame's middle. The ground is near, so it has
  /// the most parallax.
  float ground = 0;
};

/// Fits the keyframes' rotations and the camera to the pairs. Of each group of keyframes that pairs join, the first
/// stays at its relative rotation. Leaves the map as it is if the fit gives a lens that folds within the
/// frame.
void adjust_rotations(RotationMap& map, const Pairs& pairs, const AdjustOptions& options);

}  // namespace orrery
