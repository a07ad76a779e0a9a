// Finds the newest keyframe's view in older parts of the map, wherever it is thought to be.
#pragma once

#include <memory>

#include "slam/loop/close_loop.hpp"

namespace orrery {

/// It runs the frame's matching and PnP kernels, on one CPU thread.
class PlaceRecogniser {
 public:
  PlaceRecogniser(const LoopOptions& options, std::uint64_t seed);
  ~PlaceRecogniser();

  /// `features` are those of the newest keyframe's frame.
  std::optional<Loop> find_loop(const SparseMap& map, const FeatureSet& features, DecisionLog& log);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace orrery
