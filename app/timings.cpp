#include "timings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>

namespace orrery::app {

double milliseconds_of(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

void Timings::add(const std::vector<StageTime>& frame) {
  stages_.resize(frame.size());
  for (std::size_t i = 0; i < frame.size(); ++i) {
    stages_[i].first = frame[i].name;
    stages_[i].second.push_back(static_cast<double>(frame[i].ms));
  }
}

std::string Timings::table() const {
  std::string text = fmt::format("{:<12} {:>9} {:>9}\n", "ms", "median", "99%");
  for (auto [name, times] : stages_) {
    std::ranges::sort(times);
    text += fmt::format("{:<12} {:>9.3f} {:>9.3f}\n", name, median(times), times[(times.size() - 1) * 99 / 100]);
  }
  return text;
}

std::vector<StageTime> Timings::medians() const {
  std::vector<StageTime> medians;
  medians.reserve(stages_.size());
  for (const auto& [name, times] : stages_) medians.push_back({name, static_cast<float>(median(times))});
  return medians;
}

}  // namespace orrery::app
