#pragma once

#include <utility>

#include "frame_loop.hpp"

namespace orrery::app {

/// Hands out a file's frames no faster than they were filmed, and a live source's at once.
class Playback {
 public:
  std::optional<Frame> due_frame(FrameLoop& loop) {
    using namespace std::chrono_literals;
    if (!waiting_) waiting_ = loop.next_frame(0ms);
    if (!waiting_) return std::nullopt;
    const auto gap =
        std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(waiting_->seconds - loop.seconds()));
    const Clock::time_point due = loop.source().live ? last_ : last_ + gap;
    if (Clock::now() < due) return std::nullopt;
    last_ = std::max(due, Clock::now() - 20ms);  // A slow machine plays slowly, and does not race after a pause.
    return std::exchange(waiting_, std::nullopt);
  }

  bool waiting() const { return waiting_.has_value(); }

 private:
  using Clock = std::chrono::steady_clock;

  std::optional<Frame> waiting_;
  Clock::time_point last_;
};

}  // namespace orrery::app
