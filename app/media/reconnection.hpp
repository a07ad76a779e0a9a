// Waiting for a live source that has stopped, and keeping its time running meanwhile.
#pragma once

#include <chrono>
#include <functional>

#include "media/source.hpp"

namespace orrery::app {

class Reconnection {
 public:
  Reconnection(const Source& source, std::optional<double> patience_s) : source_(source), patience_s_(patience_s) {}

  /// The source's time of a frame that has just come, from that of its decoder.
  double stamp(double decoder_seconds);

  /// Warns, and calls `reopen` until it succeeds or the source is cancelled. False if the patience ran out.
  bool wait(const std::string& name, const std::string& cause, const std::function<bool()>& reopen);
  /// What to say then.
  std::string given_up(const std::string& cause) const;

 private:
  using Clock = std::chrono::steady_clock;

  const Source& source_;
  std::optional<double> patience_s_;
  double start_s_ = 0, seconds_ = 0;  ///< Of the decoder's first frame, and of the last.
  Clock::time_point last_frame_ = Clock::now();
};

}  // namespace orrery::app
