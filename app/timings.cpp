#include "timings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

namespace orrery::app {
namespace {

std::string row(const char* name, std::vector<float> times) {
  if (times.empty()) return {};
  std::ranges::sort(times);
  return fmt::format("{:<12} {:>9.3f} {:>9.3f}\n", name, times[times.size() / 2], times[(times.size() - 1) * 99 / 100]);
}

}  // namespace

void Timings::add(const FrameResult& result, float whole_ms) {
  for (int i = 0; i < kStages; ++i) stages_[i].push_back(result.stage_ms[i]);
  vision_.push_back(std::accumulate(result.stage_ms.begin(), result.stage_ms.end(), 0.0F));
  whole_.push_back(whole_ms);
}

std::string Timings::table() const {
  std::string text = fmt::format("{:<12} {:>9} {:>9}\n", "ms", "median", "99%");
  for (int i = 0; i < kStages; ++i) text += row(kStageNames[i], stages_[i]);
  return text + row("all stages", vision_) + row("whole frame", whole_);
}

}  // namespace orrery::app
