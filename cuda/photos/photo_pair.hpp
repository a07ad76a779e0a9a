#pragma once

#include <vector>

#include "rotation/view_pair.hpp"

namespace orrery {

/// Two photos, the lower number first.
using PhotoNumbers = std::pair<int, int>;

/// Two photos that show some of the same things.
struct PhotoPair {
  int first, second;
  std::vector<PixelMatch> matches;  ///< Those near one homography. A `scale` is in the second's pixels.
  float strength;                   ///< Its inliers, times how well the pictures agree.
};

using PhotoPairs = std::vector<const PhotoPair*>;

/// For each of `count` photos, the fewest pairs that lead to it from this one, or `count` if none do.
std::vector<int> hops_from(int photo, int count, const PhotoPairs& pairs);

/// For each group that the pairs join, its strongest pairs that make no loop. Each joins a new photo to those before
/// it, from the first of `photos` that is in the group. The photos are in that order.
struct PhotoTree {
  std::vector<int> photos;
  PhotoPairs pairs;
};
std::vector<PhotoTree> span_photos(const std::vector<int>& photos, const PhotoPairs& pairs);

}  // namespace orrery
