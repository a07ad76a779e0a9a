#pragma once

#include "gpu/resources.hpp"

namespace orrery::render {

/// Times `kLaps` parts of one command buffer on the device.
template <std::uint32_t kLaps>
class Stopwatch {
 public:
  explicit Stopwatch(const Context& context)
      : tick_ms_(1e-6F * context.physical().getProperties().limits.timestampPeriod) {
    if (context.physical().getQueueFamilyProperties()[context.queue_family()].timestampValidBits == 0) return;
    pool_ = context.device().createQueryPool({{}, vk::QueryType::eTimestamp, kLaps + 1});
  }

  void start(const Commands& commands) {
    marks_ = 0;
    if (*pool_) commands.resetQueryPool(*pool_, 0, kLaps + 1);
    lap(commands);
  }

  void lap(const Commands& commands) {
    if (*pool_) commands.writeTimestamp2(vk::PipelineStageFlagBits2::eAllCommands, *pool_, marks_++);
  }

  /// Once the commands are done. All zero if nothing was timed.
  std::array<float, kLaps> milliseconds() const {
    std::array<float, kLaps> laps{};
    if (marks_ != kLaps + 1) return laps;
    using Ticks = std::array<std::uint64_t, kLaps + 1>;
    const auto [result, ticks] = pool_.getResult<Ticks>(0, marks_, sizeof(std::uint64_t), vk::QueryResultFlagBits::e64);
    for (std::uint32_t i = 0; i < kLaps; ++i) laps[i] = tick_ms_ * static_cast<float>(ticks[i + 1] - ticks[i]);
    return laps;
  }

 private:
  float tick_ms_;
  vk::raii::QueryPool pool_ = nullptr;
  std::uint32_t marks_ = 0;
};

}  // namespace orrery::render
