#include "formats/osc.hpp"

#include <fmt/format.h>
#include <lo/lo.h>

#include <memory>

#include "camera/calibrations.hpp"
#include "formats/calibration.hpp"
#include "formats/poses.hpp"
#include "math/rigid.hpp"

namespace orrery::app {
namespace {

void add_argument(lo_message message, int value) { lo_message_add_int32(message, value); }
void add_argument(lo_message message, float value) { lo_message_add_float(message, value); }
void add_argument(lo_message message, const char* value) { lo_message_add_string(message, value); }

void add_argument(lo_message message, const Rigid& pose) {
  const Vec3 p = pose.translation;
  const Quaternion<float> q = to_quaternion(pose.rotation);
  for (const float value : {p.x, p.y, p.z, q.xyz.x, q.xyz.y, q.xyz.z, q.w}) add_argument(message, value);
}

/// liblo only encodes it: its own sockets may block, and Debian builds them without IPv6.
template <class... Arguments>
OscMessage osc_message(const std::string& address, const Arguments&... arguments) {
  const std::unique_ptr<std::remove_pointer_t<lo_message>, void (*)(lo_message)> message(lo_message_new(),
                                                                                         lo_message_free);
  if (!message) throw std::bad_alloc();
  (add_argument(message.get(), arguments), ...);
  OscMessage bytes(lo_message_length(message.get(), address.c_str()));
  lo_message_serialise(message.get(), address.c_str(), bytes.data(), nullptr);
  return bytes;
}

}  // namespace

std::vector<OscMessage> osc_messages(long frame, const TrackingResult& result) {
  const auto number = static_cast<int>(frame);
  const bool lost = result.state == TrackingState::kLost;
  const int map = lost ? -1 : result.frame_of_reference;
  std::vector<OscMessage> messages{osc_message("/orrery/state", number, name_of(result.state), map)};
  if (!lost) {
    messages.push_back(osc_message(map == 0 ? "/orrery/camera" : "/orrery/local_camera", number,
                                   result.world_from_camera, field_of_view(to_camera(result.camera))));
  }
  for (std::size_t i = 0; i < result.targets.size(); ++i) {
    if (const TargetResult& target = result.targets[i]; target.seen)
      messages.push_back(osc_message(fmt::format("/orrery/target/{}", i), number, inverse(target.camera_from_target)));
  }
  for (const MarkerResult& marker : result.markers) {
    messages.push_back(osc_message(fmt::format("/orrery/marker/{}/{}", marker.target, marker.marker), number,
                                   inverse(marker.camera_from_target)));
  }
  for (std::size_t i = 0; i < result.anchors.size(); ++i) {
    if (const AnchorResult& anchor = result.anchors[i]; anchor.known && map == 0)
      messages.push_back(osc_message(fmt::format("/orrery/anchor/{}", i), number, anchor.world_from_anchor));
  }
  return messages;
}

}  // namespace orrery::app
