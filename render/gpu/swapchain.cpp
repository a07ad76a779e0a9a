#include "gpu/swapchain.hpp"

#include <algorithm>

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

}  // namespace

Swapchain::Swapchain(const Context& context)
    : context_(context), format_(choose_format(context)), acquired_(context.device().createSemaphore({})) {}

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
  change(vk::ImageLayout::eUndefined, vk::ImageLayout::eTransferDstOptimal);
  // Our pixels are already encoded as sRGB. A blit would encode them again for an sRGB format, and a copy does not.
  copy_image(commands, image, target,
             {std::min(image.size.width, size_.width), std::min(image.size.height, size_.height)});
  change(vk::ImageLayout::eTransferDstOptimal, vk::ImageLayout::ePresentSrcKHR);
  return true;
}

void Swapchain::present() {
  if (!context_.is_cpu()) return present_now();
  presenting_ = std::async(std::launch::async, [this] { present_now(); });
}

void Swapchain::wait() {
  if (presenting_.valid()) presenting_.get();
}

void Swapchain::present_now() {
  try {
    if (context_.queue().presentKHR({*copied_.at(index_), *handle_, index_}) != vk::Result::eSuccess) built_for_ = {};
  } catch (const vk::OutOfDateKHRError&) {
    built_for_ = {};
  }
}

}  // namespace orrery::render
