#pragma once

#include <string>
#include <utility>
#include <vector>

namespace orrery::app {

struct StageTime {
  const char* name;
  float ms;
};

/// The times of a benchmark's frames.
class Timings {
 public:
  /// Every frame has the same stages.
  void add(const std::vector<StageTime>& frame);
  /// The median and the 99th percentile of each stage.
  std::string table() const;

 private:
  std::vector<std::pair<const char*, std::vector<float>>> stages_;
};

}  // namespace orrery::app
