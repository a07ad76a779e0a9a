#include "gpu/context.hpp"

#include <algorithm>
#include <cstdio>
#include <map>
#include <string_view>

#include "devices.hpp"
#include "gpu/swapchain.hpp"

namespace orrery::render {
namespace {

constexpr const char* kValidationLayer = "VK_LAYER_KHRONOS_validation";
constexpr std::array kSharingExtensions{VK_KHR_EXTERNAL_MEMORY_FD_EXTENSION_NAME,
                                        VK_KHR_EXTERNAL_SEMAPHORE_FD_EXTENSION_NAME};
constexpr const char* kTooOld = "lacks Vulkan 1.3 or push descriptors";
constexpr const char* kDriverAdvice = "install your card's Vulkan driver, or mesa-vulkan-drivers to draw on the CPU";

VKAPI_ATTR VkBool32 VKAPI_CALL report(VkDebugUtilsMessageSeverityFlagBitsEXT /*severity*/,
                                      VkDebugUtilsMessageTypeFlagsEXT /*type*/,
                                      const VkDebugUtilsMessengerCallbackDataEXT* data, void* count) {
  std::fprintf(stderr, "Vulkan validation: %s\n", data->pMessage);
  ++*static_cast<std::atomic<int>*>(count);
  return VK_FALSE;
}

bool has_extension(const vk::raii::PhysicalDevice& device, std::string_view name) {
  return std::ranges::any_of(device.enumerateDeviceExtensionProperties(),
                             [&](const auto& e) { return name == e.extensionName.data(); });
}

bool can_share(const vk::raii::PhysicalDevice& device, const DeviceOptions& options) {
  const auto chain = device.getProperties2<vk::PhysicalDeviceProperties2, vk::PhysicalDeviceIDProperties>();
  return options.share_with &&
         std::ranges::equal(*options.share_with, chain.get<vk::PhysicalDeviceIDProperties>().deviceUUID) &&
         std::ranges::all_of(kSharingExtensions, [&](const char* name) { return has_extension(device, name); });
}

bool can_present(const vk::raii::PhysicalDevice& device, std::uint32_t family, vk::SurfaceKHR surface) {
  try {
    return has_extension(device, VK_KHR_SWAPCHAIN_EXTENSION_NAME) &&
           device.getSurfaceSupportKHR(family, surface) == VK_TRUE;
  } catch (const vk::SystemError&) {
    return false;  // The drivers of cards without a display fail these queries.
  }
}

std::optional<std::uint32_t> find_queue_family(const vk::raii::PhysicalDevice& device, vk::SurfaceKHR surface) {
  const auto families = device.getQueueFamilyProperties();
  for (std::uint32_t i = 0; i < families.size(); ++i) {
    const vk::QueueFlags needed = vk::QueueFlagBits::eGraphics | vk::QueueFlagBits::eCompute;
    if ((families[i].queueFlags & needed) == needed && (!surface || can_present(device, i, surface))) return i;
  }
  return std::nullopt;
}

int speed_class(vk::PhysicalDeviceType type) {
  if (type == vk::PhysicalDeviceType::eDiscreteGpu) return 2;
  return type == vk::PhysicalDeviceType::eCpu ? 0 : 1;
}

bool is_recent(const vk::raii::PhysicalDevice& device) {
  return device.getProperties().apiVersion >= VK_API_VERSION_1_3 &&
         has_extension(device, VK_KHR_PUSH_DESCRIPTOR_EXTENSION_NAME);
}

vk::raii::Context open_loader() {
  try {
    return {};
  } catch (const std::runtime_error&) {
    throw std::runtime_error(std::string("Vulkan's loader is missing: install libvulkan1, and ") + kDriverAdvice);
  }
}

vk::raii::Instance start_instance(const vk::raii::Context& loader, vk::InstanceCreateInfo info) {
  const vk::ApplicationInfo application("Orrery", 0, nullptr, 0, VK_API_VERSION_1_3);
  try {
    return {loader, info.setPApplicationInfo(&application)};
  } catch (const vk::LayerNotPresentError&) {
    throw std::runtime_error("Vulkan's validation layer is not installed (vulkan-validationlayers)");
  } catch (const vk::SystemError& error) {
    throw std::runtime_error(std::string("Vulkan could not start (") + error.what() + "): " + kDriverAdvice);
  }
}

}  // namespace

std::vector<std::string> describe_devices() {
  const vk::raii::Context loader = open_loader();
  const vk::raii::Instance instance = start_instance(loader, {});
  std::vector<std::string> lines;
  for (const vk::raii::PhysicalDevice& device : instance.enumeratePhysicalDevices()) {
    const vk::PhysicalDeviceProperties facts = device.getProperties();
    std::string line = std::string(facts.deviceName.data()) + ": " + vk::to_string(facts.deviceType) + ", Vulkan " +
                       std::to_string(VK_API_VERSION_MAJOR(facts.apiVersion)) + "." +
                       std::to_string(VK_API_VERSION_MINOR(facts.apiVersion)) + ", ";
    if (is_recent(device)) {
      const auto chain = device.getProperties2<vk::PhysicalDeviceProperties2, vk::PhysicalDeviceDriverProperties>();
      const auto& driver = chain.get<vk::PhysicalDeviceDriverProperties>();
      line.append(driver.driverName.data()).append(" ").append(driver.driverInfo.data());
    } else {
      line.append("and ").append(kTooOld);
    }
    lines.push_back(line);
  }
  return lines;
}

Context::Context(const DeviceOptions& options, Purpose purpose)
    : loader_(open_loader()), prefers_srgb_(options.presentation && options.presentation->prefer_srgb) {
  if (purpose == Purpose::kPresenting && options.presentation) {
    create_instance(options, options.presentation->instance_extensions);
    surface_ = vk::raii::SurfaceKHR(instance_, options.presentation->create_surface(*instance_));
  } else {
    create_instance(options, {});
  }
  choose_device(options);
}

void Context::create_instance(const DeviceOptions& options, std::vector<const char*> extensions) {
  using Severity = vk::DebugUtilsMessageSeverityFlagBitsEXT;
  using Type = vk::DebugUtilsMessageTypeFlagBitsEXT;
  // The callback's parameters have C's types in older headers, and C++'s of the same layout in newer ones.
  using Callback = decltype(vk::DebugUtilsMessengerCreateInfoEXT::pfnUserCallback);
  const vk::DebugUtilsMessengerCreateInfoEXT messenger(
      {}, Severity::eWarning | Severity::eError, Type::eValidation | Type::ePerformance,
      reinterpret_cast<Callback>(reinterpret_cast<void (*)()>(report)), options.validation_messages);
  const auto synchronisation = vk::ValidationFeatureEnableEXT::eSynchronizationValidation;
  const vk::ValidationFeaturesEXT features(synchronisation, {}, &messenger);
  vk::InstanceCreateInfo info;
  if (options.validation_messages != nullptr) {
    extensions.insert(extensions.end(), {VK_EXT_DEBUG_UTILS_EXTENSION_NAME, VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME});
    info.setPEnabledLayerNames(kValidationLayer).setPNext(&features);
  }
  instance_ = start_instance(loader_, info.setPEnabledExtensionNames(extensions));
  if (options.validation_messages != nullptr) messenger_ = vk::raii::DebugUtilsMessengerEXT(instance_, messenger);
}

void Context::choose_device(const DeviceOptions& options) {
  std::multimap<int, vk::raii::PhysicalDevice, std::greater<>> ranked;
  for (vk::raii::PhysicalDevice& device : instance_.enumeratePhysicalDevices()) {
    const vk::PhysicalDeviceProperties facts = device.getProperties();
    const bool named = std::string_view(facts.deviceName.data()).find(options.name) != std::string_view::npos;
    const int rank = (named ? 4 : 0) + (can_share(device, options) ? 3 : speed_class(facts.deviceType));
    ranked.emplace(rank, std::move(device));
  }
  std::string refusals;
  for (auto& [rank, device] : ranked) {
    physical_ = std::move(device);
    const std::string refusal = try_device(options);
    if (refusal.empty()) return;
    refusals += name() + " " + refusal + "; ";
  }
  throw std::runtime_error("no usable Vulkan device: " + refusals + kDriverAdvice);
}

std::string Context::try_device(const DeviceOptions& options) {
  constexpr const char* kNoDisplay = "cannot draw to this display";
  if (!*surface_ && name().find(options.name) == std::string::npos) return "is not named '" + options.name + "'";
  if (!is_recent(physical_)) return kTooOld;
  const std::optional<std::uint32_t> family = find_queue_family(physical_, *surface_);
  if (!family) return kNoDisplay;
  queue_family_ = *family;
  shares_ = can_share(physical_, options);
  is_cpu_ = physical_.getProperties().deviceType == vk::PhysicalDeviceType::eCpu;
  create_device();
  return *surface_ && !Swapchain::is_possible(*this) ? kNoDisplay : "";
}

void Context::create_device() {
  std::vector<const char*> extensions{VK_KHR_PUSH_DESCRIPTOR_EXTENSION_NAME};
  if (*surface_) extensions.push_back(VK_KHR_SWAPCHAIN_EXTENSION_NAME);
  if (shares_) extensions.insert(extensions.end(), kSharingExtensions.begin(), kSharingExtensions.end());
  auto features13 = vk::PhysicalDeviceVulkan13Features().setDynamicRendering(VK_TRUE).setSynchronization2(VK_TRUE);
  vk::PhysicalDeviceConditionalRenderingFeaturesEXT skipping(VK_TRUE);
  can_skip_ = is_cpu_ && has_extension(physical_, VK_EXT_CONDITIONAL_RENDERING_EXTENSION_NAME);
  if (can_skip_) {
    extensions.push_back(VK_EXT_CONDITIONAL_RENDERING_EXTENSION_NAME);
    features13.setPNext(&skipping);
  }
  const auto features12 = vk::PhysicalDeviceVulkan12Features().setTimelineSemaphore(VK_TRUE).setPNext(&features13);
  const float priority = 1;
  const vk::DeviceQueueCreateInfo queue({}, queue_family_, 1, &priority);
  pool_.clear();  // It may belong to a device that was tried before.
  device_ = vk::raii::Device(physical_, vk::DeviceCreateInfo({}, queue, {}, extensions, nullptr, &features12));
  queue_ = device_.getQueue(queue_family_, 0);
  pool_ = device_.createCommandPool({vk::CommandPoolCreateFlagBits::eResetCommandBuffer, queue_family_});
}

vk::raii::CommandBuffer Context::make_commands() const {
  return std::move(device_.allocateCommandBuffers({*pool_, vk::CommandBufferLevel::ePrimary, 1}).front());
}

void Context::wait_for(const vk::raii::Fence& fence) const {
  constexpr std::uint64_t kPatienceNs = 120'000'000'000;
  if (device_.waitForFences(*fence, VK_TRUE, kPatienceNs) != vk::Result::eSuccess)
    throw std::runtime_error(name() + " did not finish drawing a frame in two minutes");
  device_.resetFences(*fence);
}

void Context::run(const std::function<void(const vk::raii::CommandBuffer&)>& record) const {
  const vk::raii::CommandBuffer commands = make_commands();
  commands.begin({vk::CommandBufferUsageFlagBits::eOneTimeSubmit});
  record(commands);
  commands.end();
  queue_.submit(vk::SubmitInfo({}, {}, *commands));
  queue_.waitIdle();
}

}  // namespace orrery::render
