// The Vulkan instance, device and queue.
#pragma once

#include <vulkan/vulkan_raii.hpp>

#include "device_options.hpp"
#include "rect.hpp"

namespace orrery::render {

/// Only a context for presenting reaches the window, so drawing may be on a card that cannot.
enum class Purpose { kDrawing, kPresenting };

class Context {
 public:
  /// Throws, saying what is missing, if no device can do what `options` asks.
  Context(const DeviceOptions& options, Purpose purpose);

  const vk::raii::PhysicalDevice& physical() const { return physical_; }
  const vk::raii::Device& device() const { return device_; }
  const vk::raii::Queue& queue() const { return queue_; }
  std::uint32_t queue_family() const { return queue_family_; }
  /// Null unless it presents.
  vk::SurfaceKHR surface() const { return *surface_; }
  bool prefers_srgb() const { return prefers_srgb_; }
  /// Whether this is the device of `DeviceOptions::share_with`, and can export memory.
  bool shares() const { return shares_; }
  /// Whether commands can be skipped by a number in a buffer. Only a CPU gains by that.
  bool can_skip() const { return can_skip_; }
  bool is_cpu() const { return is_cpu_; }
  std::string name() const { return physical_.getProperties().deviceName; }

  vk::raii::CommandBuffer make_commands() const;
  /// And resets it.
  void wait_for(const vk::raii::Fence& fence) const;
  /// Records, submits and waits. For start-up.
  void run(const std::function<void(const vk::raii::CommandBuffer&)>& record) const;

 private:
  void create_instance(const DeviceOptions& options, std::vector<const char*> extensions);
  void choose_device(const DeviceOptions& options);
  /// Returns why `physical_` will not do, or nothing once it is ready for use.
  std::string try_device(const DeviceOptions& options);
  void create_device();

  vk::raii::Context loader_;
  vk::raii::Instance instance_ = nullptr;
  vk::raii::DebugUtilsMessengerEXT messenger_ = nullptr;
  vk::raii::SurfaceKHR surface_ = nullptr;
  vk::raii::PhysicalDevice physical_ = nullptr;
  std::uint32_t queue_family_ = 0;
  bool shares_ = false, can_skip_ = false, is_cpu_ = false, prefers_srgb_;
  vk::raii::Device device_ = nullptr;
  vk::raii::Queue queue_ = nullptr;
  vk::raii::CommandPool pool_ = nullptr;
};

}  // namespace orrery::render
