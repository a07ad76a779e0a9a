#include "gpu/swapchain.hpp"

#include <algorithm>
#include <cstring>

namespace orrery::render {
namespace {

bool is_blue_first(vk::Format format) {
  return format == vk::Format::eB8G8R8A8Unorm || format == vk::Format::eB8G8R8A8Srgb;
}

vk::SurfaceFormatKHR choose_format(const Context& context) {
  using Format = vk::Format;
  std::array liked{Format::eB8G8R8A8Unorm, Format::eR8G8B8A8Unorm, Format::eB8G8R8A8Srgb, Format::eR8G8B8A8Srgb};
  if (context.prefers_srgb()) std::rotate(liked.begin(), liked.begin() + 2, liked.end());
  const std::vector<vk::SurfaceFormatKHR> offered = context.physical().getSurfaceFormatsKHR(context.surface());
  for (const Format format : liked) {
    const vk::SurfaceFormatKHR wanted(format, vk::ColorSpaceKHR::eSrgbNonlinear);
    if (std::ranges::count(offered, wanted) > 0) return wanted;
  }
  throw std::runtime_error(context.name() + " offers no 8-bit format for this window");
}

/// Neither tears. Under Wayland, FIFO waits for as long as the window is hidden, and the program could not end.
vk::PresentModeKHR choose_mode(const Context& context) {
  const std::vector<vk::PresentModeKHR> offered = context.physical().getSurfacePresentModesKHR(context.surface());
  return std::ranges::count(offered, vk::PresentModeKHR::eMailbox) > 0 ? vk::PresentModeKHR::eMailbox
                                                                       : vk::PresentModeKHR::eFifo;
}

}  // namespace

Swapchain::Swapchain(const Context& context)
    : context_(context),
      format_(choose_format(context)),
      commands_(context.make_commands()),
      done_(context.device().createFence({})),
      acquired_(context.device().createSemaphore({})) {}

Swapchain::~Swapchain() {
  const vk::raii::Device& device = context_.device();
  device.getDispatcher()->vkDeviceWaitIdle(*device);  // The wrapper would throw if the device were lost.
}

vk::Format Swapchain::source_format() const {
  return is_blue_first(format_.format) ? vk::Format::eB8G8R8A8Unorm : vk::Format::eR8G8B8A8Unorm;
}

bool Swapchain::is_possible(const Context& context) {
  try {
    Swapchain(context).rebuild({1, 1});
    return true;
  } catch (const std::runtime_error&) {
    return false;
  }
}

bool Swapchain::rebuild(Size wanted) {
  const vk::SurfaceCapabilitiesKHR surface = context_.physical().getSurfaceCapabilitiesKHR(context_.surface());
  const vk::Extent2D extent(
      std::clamp(to_extent(wanted).width, surface.minImageExtent.width, surface.maxImageExtent.width),
      std::clamp(to_extent(wanted).height, surface.minImageExtent.height, surface.maxImageExtent.height));
  size_ = {static_cast<int>(extent.width), static_cast<int>(extent.height)};
  if (size_.empty()) return false;
  context_.queue().waitIdle();
  const auto info = vk::SwapchainCreateInfoKHR({}, context_.surface(), surface.minImageCount, format_.format,
                                               format_.colorSpace, extent, 1, vk::ImageUsageFlagBits::eTransferDst)
                        .setPreTransform(surface.currentTransform)
                        .setPresentMode(choose_mode(context_))
                        .setClipped(VK_TRUE)
                        .setOldSwapchain(*handle_);
  handle_ = context_.device().createSwapchainKHR(info);
  const auto images = handle_.getImages();
  images_.assign(images.begin(), images.end());
  while (copied_.size() < images_.size()) copied_.push_back(context_.device().createSemaphore({}));
  built_for_ = wanted;
  return true;
}

void Swapchain::load(const void* pixels, Size size) {
  if (size != loaded_)
    pixels_ = Buffer(context_, rgba_bytes(size), vk::BufferUsageFlagBits::eTransferSrc, Residence::kHost);
  loaded_ = size;
  std::memcpy(pixels_.memory.mapped, pixels, rgba_bytes(size));
}

void Swapchain::show() {
  constexpr std::uint64_t kPatienceNs = 100'000'000;  // A hidden window may never give an image back.
  try {
    if (loaded_ != built_for_ && !rebuild(loaded_)) return;
    const auto [result, index] = handle_.acquireNextImage(kPatienceNs, *acquired_);
    if (result != vk::Result::eSuccess && result != vk::Result::eSuboptimalKHR) return;
    copy_to_image(index);
    if (context_.queue().presentKHR({*copied_.at(index), *handle_, index}) != vk::Result::eSuccess) built_for_ = {};
  } catch (const vk::OutOfDateKHRError&) {
    built_for_ = {};
  }
}

void Swapchain::copy_to_image(std::uint32_t index) {
  const vk::Image target = images_.at(index);
  const auto change = [&](vk::ImageLayout from, vk::ImageLayout to) {
    const vk::ImageMemoryBarrier2 barrier = full_barrier(target, from, to);
    commands_.pipelineBarrier2({{}, {}, {}, barrier});
  };
  commands_.begin({vk::CommandBufferUsageFlagBits::eOneTimeSubmit});
  change(vk::ImageLayout::eUndefined, vk::ImageLayout::eTransferDstOptimal);
  // Our pixels are already encoded as sRGB. A blit would encode them again for an sRGB format, and a copy does not.
  const Size shown{std::min(loaded_.width, size_.width), std::min(loaded_.height, size_.height)};
  commands_.copyBufferToImage(
      *pixels_.handle, target, vk::ImageLayout::eTransferDstOptimal,
      vk::BufferImageCopy(0, to_extent(loaded_).width, 0, {vk::ImageAspectFlagBits::eColor, 0, 0, 1}, {},
                          vk::Extent3D(to_extent(shown), 1)));
  change(vk::ImageLayout::eTransferDstOptimal, vk::ImageLayout::ePresentSrcKHR);
  commands_.end();
  const vk::PipelineStageFlags all = vk::PipelineStageFlagBits::eAllCommands;
  context_.queue().submit(vk::SubmitInfo(*acquired_, all, *commands_, *copied_.at(index)), *done_);
  context_.wait_for(done_);
}

}  // namespace orrery::render
