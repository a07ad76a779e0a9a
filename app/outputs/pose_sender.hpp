// Live poses for other programs. It is no `Sink`, since those are served only once the frame is being drawn.
#pragma once

#include "orrery/tracking_result.hpp"
#include "outputs/udp_sender.hpp"

namespace orrery::app {

class PoseSender {
 public:
  explicit PoseSender(const PoseReceivers& receivers);

  bool has_receiver() const { return osc_ || freed_; }
  void send(long frame, const TrackingResult& result);

 private:
  std::optional<UdpSender> osc_, freed_;
  bool freed_flat_;
  bool told_of_shift_ = false;
};

}  // namespace orrery::app
