// Found as libvulkan.so before the real loader, this passes everything on. Variables, after FAILING_VULKAN_:
//
//   AFTER   Once so many drawings have been submitted,
//   RESULT  each fails with this VkResult.
//   HIDDEN  While a file of this name exists, presenting does not return, as for a hidden window under Wayland.
#define VK_NO_PROTOTYPES
#include <dlfcn.h>
#include <unistd.h>
#include <vulkan/vulkan_core.h>

#include <atomic>
#include <cstdint>
#include <string_view>

#include "support/environment.hpp"

namespace {

using orrery::test::variable;

std::atomic<PFN_vkGetDeviceProcAddr> real_device_lookup = nullptr;
std::atomic<PFN_vkQueueSubmit2> real_submit = nullptr;
std::atomic<PFN_vkQueuePresentKHR> real_present = nullptr;

VkResult submit(VkQueue queue, std::uint32_t count, const VkSubmitInfo2* submissions, VkFence fence) {
  static int left = std::stoi(variable("FAILING_VULKAN_AFTER", "1000000000"));
  if (left-- > 0) return real_submit.load()(queue, count, submissions, fence);
  return static_cast<VkResult>(std::stoi(variable("FAILING_VULKAN_RESULT")));
}

VkResult present(VkQueue queue, const VkPresentInfoKHR* info) {
  while (access(variable("FAILING_VULKAN_HIDDEN").c_str(), F_OK) == 0) usleep(10000);
  return real_present.load()(queue, info);
}

PFN_vkVoidFunction look_up_in_device(VkDevice device, const char* name) {
  const PFN_vkVoidFunction real = real_device_lookup.load()(device, name);
  const auto replaced = [&]<class Call>(std::atomic<Call>& kept, Call own) {
    kept = reinterpret_cast<Call>(real);
    return reinterpret_cast<PFN_vkVoidFunction>(own);
  };
  if (real == nullptr) return real;
  if (std::string_view(name) == "vkGetDeviceProcAddr") return reinterpret_cast<PFN_vkVoidFunction>(look_up_in_device);
  if (std::string_view(name) == "vkQueueSubmit2") return replaced(real_submit, submit);
  return std::string_view(name) == "vkQueuePresentKHR" ? replaced(real_present, present) : real;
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
