// Matches pairs of photos on the device, and judges whether they overlap.
#pragma once

#include <map>

#include "features/matching.hpp"
#include "photos/fit_homographies.hpp"
#include "photos/photo_pair.hpp"
#include "photos/study.hpp"

namespace orrery {

class PhotoMatcher {
 public:
  PhotoMatcher(Device& device, const std::vector<StudiedPhoto>& photos, std::uint64_t seed)
      : device_(device), photos_(photos), seed_(seed) {}

  /// Those of them that overlap. No two photos are matched twice, and a pair lives as long as the matcher.
  PhotoPairs match(std::vector<PhotoNumbers> wanted);
  /// One answer for each of these, of which there is at least one. They are not remembered.
  std::vector<std::optional<PhotoPair>> match_anew(std::span<const PhotoNumbers> pairs);

 private:
  static constexpr std::size_t kAtOnce = 8;

  /// All have one first photo.
  std::vector<std::vector<PixelMatch>> match_features(std::span<const PhotoNumbers> pairs);

  Device& device_;
  const std::vector<StudiedPhoto>& photos_;
  std::uint64_t seed_;
  std::map<PhotoNumbers, std::optional<PhotoPair>> known_;
  GrowingArray<FeatureSet> queries_{device_};
  GrowingArray<Feature> features_{device_};
  GrowingArray<Descriptor> descriptors_{device_};
  GrowingArray<Reference> references_{device_};
  GrowingArray<Matches> matches_{device_};
  GrowingArray<RayMatch> rays_{device_};
  GrowingArray<MatchRun> runs_{device_};
  GrowingArray<Hypothesis<Mat3>> fits_{device_};
};

}  // namespace orrery
