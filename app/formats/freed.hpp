// A camera as FreeD's message D1, after appendices A and B of Vinten's free-d Installation Manual, version 1.4.4.
#pragma once

#include <array>
#include <cstdint>

#include "orrery/calibration.hpp"
#include "orrery/geometry.hpp"

namespace orrery::app {

using FreedPacket = std::array<std::uint8_t, 29>;

/// Up is the world's -y, or its -z if the world is a target that lies `flat`.
FreedPacket freed_packet(const Rigid& world_from_camera, const Calibration& camera, bool flat);

}  // namespace orrery::app
