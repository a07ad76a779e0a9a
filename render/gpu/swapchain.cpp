#include "gpu/swapchain.hpp"

#include <algorithm>

namespace orrery::render {
namespace {

/// Our pixels are already encoded as sRGB, so the format must not encode them again.
vk::SurfaceFormatKHR choose_format(const Context& context) {
  for (const vk::SurfaceFormatKHR& format : context.physical().getSurfaceFormatsKHR(context.surface())) {
    const bool plain = format.format == vk::Format::eB8G8R8A8Unorm || format.format == vk::Format::eR8G8B8A8Unorm;
    if (plain && format.colorSpace == vk::ColorSpaceKHR::eSrgbNonlinear) return format;
  }
  throw std::runtime_error(context.name() + " offers no 8-bit UNORM format for this window");
}

}  // namespace

Swapchain::Swapchain(const Context& context) : context_(context), acquired_(context.device().createSemaphore({})) {}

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
  const vk::SurfaceFormatKHR format = choose_format(context_);
  const auto info = vk::SwapchainCreateInfoKHR({}, context_.surface(), surface.minImageCount, format.format,
                                               format.colorSpace, extent, 1, vk::ImageUsageFlagBits::eTransferDst)
                        .setPreTransform(surface.currentTransform)
                        .setPresentMode(vk::PresentModeKHR::eFifo)
                        .setClipped(VK_TRUE)
                        .setOldSwapchain(*handle_);
  handle_ = context_.device().createSwapchainKHR(info);
  const auto images = handle_.getImages();
  images_.assign(images.begin(), images.end());
  while (copied_.size() < images_.size()) copied_.push_back(context_.device().createSemaphore({}));
  built_for_ = wanted;
  return true;
}

bool Swapchain::record_copy(const Commands& commands, Image& image) {
  constexpr std::uint64_t kPatienceNs = 100'000'000;  // A hidden window may never give an image back.
  try {
    if (image.size != built_for_ && !rebuild(image.size)) return false;
    const auto [result, index] = handle_.acquireNextImage(kPatienceNs, *acquired_);
    if (result != vk::Result::eSuccess && result != vk::Result::eSuboptimalKHR) return false;
    index_ = index;
  } catch (const vk::OutOfDateKHRError&) {
    built_for_ = {};
    return false;
  }
  const vk::Image target = images_.at(index_);
  const auto change = [&](vk::ImageLayout from, vk::ImageLayout to) {
    const vk::ImageMemoryBarrier2 barrier = full_barrier(target, from, to);
    commands.pipelineBarrier2({{}, {}, {}, barrier});
  };
  image.transition(commands, vk::ImageLayout::eTransferSrcOptimal);
  change(vk::ImageLayout::eUndefined, vk::ImageLayout::eTransferDstOptimal);
  commands.blitImage(*image.handle, image.layout, target, vk::ImageLayout::eTransferDstOptimal,
                     whole_blit(image.size, 0, size_, 0), vk::Filter::eNearest);
  change(vk::ImageLayout::eTransferDstOptimal, vk::ImageLayout::ePresentSrcKHR);
  return true;
}

void Swapchain::present() {
  try {
    if (context_.queue().presentKHR({*copied_.at(index_), *handle_, index_}) != vk::Result::eSuccess) built_for_ = {};
  } catch (const vk::OutOfDateKHRError&) {
    built_for_ = {};
  }
}

}  // namespace orrery::render
