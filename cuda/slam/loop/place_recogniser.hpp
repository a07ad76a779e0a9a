// Finds the newest keyframe's view in older parts of the map, wherever it is thought to be.
#pragma once

#include "slam/loop/close_loop.hpp"
#include "slam/loop/feature_locator.hpp"

namespace orrery {

class PlaceRecogniser {
 public:
  PlaceRecogniser(const LoopOptions& options, std::uint64_t seed) : options_(options), seed_(seed) {}

  /// `features` are those of the newest keyframe's frame.
  std::optional<Loop> find_loop(const SparseMap& map, const FeatureSet& features, DecisionLog& log);

 private:
  std::map<int, int> vote(const SparseMap& map, const FeatureSet& features, const std::vector<LandmarkId>& ids);

  LoopOptions options_;
  std::uint64_t seed_;
  std::size_t next_part_ = 0;
  FeatureLocator locator_;
};

/// Another map's unit over that of the newest keyframe, from the depths of points that are seen side by side. `centre`
/// is the camera's in that map.
float relative_scale(const SparseMap& map, std::span<const PointMatch> matches, Vec3 centre);

}  // namespace orrery
