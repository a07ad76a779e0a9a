#pragma once

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "math/samples.hpp"

namespace orrery::app {

/// By the wall clock.
double milliseconds_of(const std::function<void()>& work);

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
  std::vector<StageTime> medians() const;

 private:
  std::vector<std::pair<const char*, std::vector<double>>> stages_;
};

}  // namespace orrery::app
