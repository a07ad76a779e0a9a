#include "timings.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace orrery::app {

void Timings::add(const std::vector<StageTime>& frame) {
  stages_.resize(frame.size());
  for (std::size_t i = 0; i < frame.size(); ++i) {
    stages_[i].first = frame[i].name;
    stages_[i].second.push_back(frame[i].ms);
  }
}

std::string Timings::table() const {
  std::string text = fmt::format("{:<12} {:>9} {:>9}\n", "ms", "median", "99%");
  for (auto [name, times] : stages_) {
    std::ranges::sort(times);
    text +=
        fmt::format("{:<12} {:>9.3f} {:>9.3f}\n", name, times[times.size() / 2], times[(times.size() - 1) * 99 / 100]);
  }
  return text;
}

}  // namespace orrery::app
