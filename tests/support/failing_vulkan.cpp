// Found as libvulkan.so before the real loader, this passes everything on, until $FAILING_VULKAN_AFTER drawings have
// been submitted. From then on each fails with the VkResult $FAILING_VULKAN_RESULT.
#define VK_NO_PROTOTYPES
#include <dlfcn.h>
#include <vulkan/vulkan_core.h>

#include <cstdint>
#include <string_view>

#include "support/environment.hpp"

namespace {

PFN_vkGetDeviceProcAddr real_device_lookup = nullptr;
PFN_vkQueueSubmit2 real_submit = nullptr;

VkResult submit(VkQueue queue, std::uint32_t count, const VkSubmitInfo2* submissions, VkFence fence) {
  static int left = std::stoi(orrery::test::variable("FAILING_VULKAN_AFTER"));
  if (left-- > 0) return real_submit(queue, count, submissions, fence);
  return static_cast<VkResult>(std::stoi(orrery::test::variable("FAILING_VULKAN_RESULT")));
}

PFN_vkVoidFunction look_up_in_device(VkDevice device, const char* name) {
  const PFN_vkVoidFunction real = real_device_lookup(device, name);
  if (std::string_view(name) == "vkGetDeviceProcAddr") return reinterpret_cast<PFN_vkVoidFunction>(look_up_in_device);
  if (std::string_view(name) != "vkQueueSubmit2") return real;
  real_submit = reinterpret_cast<PFN_vkQueueSubmit2>(real);
  return reinterpret_cast<PFN_vkVoidFunction>(submit);
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" PFN_vkVoidFunction vkGetInstanceProcAddr(VkInstance instance, const char* name) {
  static const auto kRealLookup =
      reinterpret_cast<PFN_vkGetInstanceProcAddr>(dlsym(dlopen("libvulkan.so.1", RTLD_NOW), "vkGetInstanceProcAddr"));
  const PFN_vkVoidFunction real = kRealLookup(instance, name);
  if (std::string_view(name) != "vkGetDeviceProcAddr" || real == nullptr) return real;
  real_device_lookup = reinterpret_cast<PFN_vkGetDeviceProcAddr>(real);
  return reinterpret_cast<PFN_vkVoidFunction>(look_up_in_device);
}
