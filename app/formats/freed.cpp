#include "formats/freed.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace orrery::app {

FreedPacket freed_packet(const Rigid& world_from_camera, const Calibration& camera, bool flat) {
  constexpr std::uint8_t kMessageType = 0xD1;
  constexpr std::uint8_t kCameraId = 1;
  constexpr double kUnitsPerRadian = 32768 * 180 / std::numbers::pi;
  constexpr double kUnitsPerMetre = 64000;
  constexpr double kSensorWidth = 3600;  // In the zoom's hundredths of a millimetre.
  constexpr double kLargest = (1 << 23) - 1;

  // The studio's Z is up, and with no pan the camera looks along its Y.
  const Mat3d studio_from_world{
      {1, 0, 0}, flat ? Vec3d{0, -1, 0} : Vec3d{0, 0, 1}, flat ? Vec3d{0, 0, -1} : Vec3d{0, -1, 0}};
  const auto [rotation, position] = Rigidd{studio_from_world, {}} * cast<double>(world_from_camera);
  const Vec3d forward = rotation.column(2);
  const double pan = std::atan2(forward.x, forward.y);
  const double tilt = std::atan2(forward.z, std::hypot(forward.x, forward.y));
  // Measured from that pan, the roll is right even straight up or down, where any pan will do.
  const Vec3d level_right{std::cos(pan), -std::sin(pan), 0};
  const double roll = std::atan2(-dot(level_right, rotation.column(1)), dot(level_right, rotation.column(0)));

  FreedPacket packet{kMessageType, kCameraId};
  std::size_t at = 2;
  for (const double value : {kUnitsPerRadian * pan, kUnitsPerRadian * tilt, kUnitsPerRadian * roll,
                             kUnitsPerMetre * position.x, kUnitsPerMetre * position.y, kUnitsPerMetre * position.z,
                             kSensorWidth * static_cast<double>(camera.fx) / camera.width}) {
    const long field = std::lround(std::clamp(value, -kLargest, kLargest));
    for (const int shift : {16, 8, 0}) packet.at(at++) = static_cast<std::uint8_t>(field >> shift);
  }
  packet.back() = static_cast<std::uint8_t>(0x40 - std::accumulate(packet.begin(), packet.end(), 0));
  return packet;
}

}  // namespace orrery::app
