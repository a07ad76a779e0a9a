#include "outputs/pose_sender.hpp"

#include "cli/report.hpp"
#include "formats/freed.hpp"
#include "formats/osc.hpp"
#include "session/advice.hpp"

namespace orrery::app {

PoseSender::PoseSender(const PoseReceivers& receivers) : freed_flat_(receivers.freed_flat) {
  if (receivers.osc) osc_.emplace(*receivers.osc);
  if (receivers.freed) freed_.emplace(*receivers.freed);
}

void PoseSender::send(long frame, const TrackingResult& result) {
  if (const std::optional<std::string> advice = told_of_shift_ ? std::nullopt : advice_on_lens_shift(result.camera)) {
    told_of_shift_ = true;
    warn("the poses that are sent have no lens shift, so " + *advice);
  }
  // FreeD cannot say that a pose is old, or that it is not in the world.
  if (freed_ && result.state != TrackingState::kLost && result.frame_of_reference == 0)
    freed_->send(freed_packet(result.world_from_camera, result.camera, freed_flat_));
  if (!osc_) return;
  for (const OscMessage& message : osc_messages(frame, result)) osc_->send(message);
}

}  // namespace orrery::app
