#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

struct VkInstance_T;
struct VkSurfaceKHR_T;

namespace orrery::render {

/// How to reach a window.
struct Presentation {
  std::vector<const char*> instance_extensions;
  std::function<VkSurfaceKHR_T*(VkInstance_T*)> create_surface;
  bool prefer_srgb = false;  ///< Of the swapchain's formats. The window looks the same either way.
};

struct DeviceOptions {
  std::optional<Presentation> presentation;
  /// The UUID of the device that will write the frames. If Vulkan can draw there too, its memory is shared.
  std::optional<std::array<std::uint8_t, 16>> share_with;
  std::string name;  ///< If not empty, only a device whose name contains this draws.
  /// If set, the validation layer runs with its synchronisation checks; its messages go to stderr and are counted here.
  std::atomic<int>* validation_messages = nullptr;
};

}  // namespace orrery::render
