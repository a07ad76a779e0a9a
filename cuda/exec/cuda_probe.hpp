#pragma once

#include <array>
#include <cstdint>
#include <string>

namespace orrery {

using DeviceUuid = std::array<std::uint8_t, 16>;

struct CudaProbe {
  bool usable = false;
  std::string text;  ///< The card's name, or why CUDA cannot be used.
  DeviceUuid uuid{};
};

/// Of the current device.
CudaProbe probe_cuda();

}  // namespace orrery
