// Which pairs of photos are worth matching. Their number grows as that of the photos does.
#pragma once

#include <set>

#include "photos/photo_pair.hpp"
#include "photos/study.hpp"

namespace orrery {

/// It names no pair twice.
class LikelyPairs {
 public:
  /// Among the `chosen`, which are in order. A sample of each one's features votes for the photos that have some like
  /// them.
  LikelyPairs(const std::vector<StudiedPhoto>& photos, std::vector<int> chosen);

  /// Each photo with those that have most of its votes, and with the next in order.
  std::vector<PhotoNumbers> first();
  /// By their votes: photos that the pairs do not join, and with `loops` also those that they join only by a detour.
  std::vector<PhotoNumbers> missing_links(const PhotoPairs& pairs, bool loops);
  /// Photos of a group that overlap where they were placed. `cameras` has all photos.
  std::vector<PhotoNumbers> overlapping(const std::vector<int>& group, const std::vector<PlacedCamera>& cameras,
                                        const PhotoPairs& pairs);

 private:
  /// Adds up to `most` new pairs of this photo, those with the highest positive `score` first.
  void propose(int photo, int most, const std::function<float(int other)>& score, std::vector<PhotoNumbers>& pairs);

  int count_;
  std::vector<int> chosen_;
  std::vector<std::vector<float>> votes_;
  std::set<PhotoNumbers> named_;
};

}  // namespace orrery
