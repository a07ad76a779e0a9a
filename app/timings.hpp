#pragma once

#include <string>
#include <vector>

#include "frame/pipeline.hpp"

namespace orrery::app {

/// The times of a benchmark's frames.
class Timings {
 public:
  /// `whole_ms` is the wall-clock time from the decoded frame to the finished Vulkan image.
  void add(const FrameResult& result, float whole_ms);
  /// The median and the 99th percentile of each stage, of their sum, and of the whole.
  std::string table() const;

 private:
  std::array<std::vector<float>, kStages> stages_;
  std::vector<float> vision_, whole_;
};

}  // namespace orrery::app
