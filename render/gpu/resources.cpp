#include "gpu/resources.hpp"

#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cstring>

namespace orrery::render {
namespace {

using MemoryKind = vk::MemoryPropertyFlagBits;
using Stage = vk::PipelineStageFlagBits2;
using Access = vk::AccessFlagBits2;

constexpr auto kHandleType = vk::ExternalMemoryHandleTypeFlagBits::eOpaqueFd;

std::uint32_t find_memory_type(const Context& context, std::uint32_t allowed, Residence residence) {
  const vk::PhysicalDeviceMemoryProperties types = context.physical().getMemoryProperties();
  const vk::MemoryPropertyFlags needed =
      residence == Residence::kHost ? MemoryKind::eHostVisible | MemoryKind::eHostCoherent : vk::MemoryPropertyFlags();
  const vk::MemoryPropertyFlags liked =
      residence == Residence::kHost ? MemoryKind::eHostCached : MemoryKind::eDeviceLocal;
  for (const vk::MemoryPropertyFlags wanted : {needed | liked, needed}) {
    for (std::uint32_t i = 0; i < types.memoryTypeCount; ++i) {
      if ((allowed >> i & 1U) != 0 && (types.memoryTypes[i].propertyFlags & wanted) == wanted) return i;
    }
  }
  throw std::runtime_error(context.name() + " has no suitable memory type");
}

Memory allocate(const Context& context, const vk::MemoryRequirements& needs, Residence residence,
                vk::MemoryDedicatedAllocateInfo owner) {
  const vk::ExportMemoryAllocateInfo exported(kHandleType);
  if (residence == Residence::kExported) owner.setPNext(&exported);
  Memory memory;
  memory.bytes = needs.size;
  memory.handle =
      context.device().allocateMemory({needs.size, find_memory_type(context, needs.memoryTypeBits, residence), &owner});
  if (residence == Residence::kExported)
    memory.descriptor = Descriptor(context.device().getMemoryFdKHR({*memory.handle, kHandleType}));
  if (residence == Residence::kHost) memory.mapped = memory.handle.mapMemory(0, VK_WHOLE_SIZE);
  return memory;
}

Buffer stage(const Context& context, const void* data, vk::DeviceSize bytes) {
  Buffer staging(context, bytes, vk::BufferUsageFlagBits::eTransferSrc, Residence::kHost);
  std::memcpy(staging.memory.mapped, data, bytes);
  return staging;
}

vk::BufferImageCopy whole_copy(Size size) {
  return {0, 0, 0, {vk::ImageAspectFlagBits::eColor, 0, 0, 1}, {}, vk::Extent3D(to_extent(size), 1)};
}

/// Scales one whole level of an image to another.
vk::ImageBlit whole_blit(Size from, std::uint32_t from_level, Size to, std::uint32_t to_level) {
  const auto corners = [](Size size) { return std::array{vk::Offset3D(), vk::Offset3D(size.width, size.height, 1)}; };
  return {{vk::ImageAspectFlagBits::eColor, from_level, 0, 1},
          corners(from),
          {vk::ImageAspectFlagBits::eColor, to_level, 0, 1},
          corners(to)};
}

}  // namespace

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

Buffer::Buffer(const Context& context, vk::DeviceSize size, vk::BufferUsageFlags usage, Residence residence)
    : bytes(size) {
  const vk::ExternalMemoryBufferCreateInfo external(kHandleType);
  handle = context.device().createBuffer(
      vk::BufferCreateInfo({}, size, usage).setPNext(residence == Residence::kExported ? &external : nullptr));
  memory = allocate(context, handle.getMemoryRequirements(), residence, {{}, *handle});
  handle.bindMemory(*memory.handle, 0);
}

Buffer Buffer::upload(const Context& context, std::span<const std::byte> data, vk::BufferUsageFlags usage) {
  const Buffer staging = stage(context, data.data(), data.size());
  Buffer buffer(context, data.size(), usage | vk::BufferUsageFlagBits::eTransferDst, Residence::kDevice);
  context.run([&](const Commands& commands) {
    commands.copyBuffer(*staging.handle, *buffer.handle, vk::BufferCopy(0, 0, data.size()));
    memory_barrier(commands);
  });
  return buffer;
}

Image::Image(const Context& context, const ImageOptions& options)
    : size(options.size),
      levels(options.levels),
      aspect(options.usage & vk::ImageUsageFlagBits::eDepthStencilAttachment ? vk::ImageAspectFlagBits::eDepth
                                                                             : vk::ImageAspectFlagBits::eColor) {
  const std::uint32_t limit = context.physical().getProperties().limits.maxImageDimension2D;
  if (static_cast<std::uint32_t>(std::max(size.width, size.height)) > limit) {
    throw std::runtime_error(context.name() + " takes no image larger than " + std::to_string(limit) +
                             " pixels a side");
  }
  const vk::ExternalMemoryImageCreateInfo external(kHandleType);
  const std::uint32_t layers = options.cube ? 6 : 1;
  vk::ImageCreateInfo info({}, vk::ImageType::e2D, options.format, vk::Extent3D(to_extent(size), 1), options.levels,
                           layers, options.samples, vk::ImageTiling::eOptimal, options.usage);
  if (options.cube) info.setFlags(vk::ImageCreateFlagBits::eCubeCompatible);
  handle = context.device().createImage(info.setPNext(options.residence == Residence::kExported ? &external : nullptr));
  memory = allocate(context, handle.getMemoryRequirements(), options.residence, {*handle, {}});
  handle.bindMemory(*memory.handle, 0);
  view = context.device().createImageView({{},
                                           *handle,
                                           options.cube ? vk::ImageViewType::eCube : vk::ImageViewType::e2D,
                                           options.format,
                                           {},
                                           {aspect, 0, options.levels, 0, layers}});
}

Image Image::upload(const Context& context, Size size, const void* pixels, vk::Format format, bool mipmaps) {
  using Usage = vk::ImageUsageFlagBits;
  const auto levels = static_cast<std::uint32_t>(
      mipmaps ? std::bit_width(static_cast<unsigned>(std::max(size.width, size.height))) : 1);
  const Buffer staging = stage(context, pixels, rgba_bytes(size));
  Image image(context, {.size = size,
                        .usage = Usage::eSampled | Usage::eTransferSrc | Usage::eTransferDst,
                        .format = format,
                        .levels = levels});
  context.run([&](const Commands& commands) { image.fill(commands, staging); });
  return image;
}

void Image::fill(const Commands& commands, const Buffer& pixels) {
  using Layout = vk::ImageLayout;
  const auto size_at = [&](std::uint32_t level) {
    return Size{std::max(size.width >> level, 1), std::max(size.height >> level, 1)};
  };
  copy_from(commands, pixels, size);
  // Each level is written, and then becomes the source of the next.
  for (std::uint32_t level = 0; level < levels; ++level) {
    if (level > 0)
      commands.blitImage(*handle, Layout::eTransferSrcOptimal, *handle, Layout::eTransferDstOptimal,
                         whole_blit(size_at(level - 1), level - 1, size_at(level), level), vk::Filter::eLinear);
    vk::ImageMemoryBarrier2 barrier = full_barrier(*handle, Layout::eTransferDstOptimal, Layout::eTransferSrcOptimal);
    barrier.subresourceRange.setBaseMipLevel(level).setLevelCount(1);
    commands.pipelineBarrier2({{}, {}, {}, barrier});
  }
  layout = Layout::eTransferSrcOptimal;
  transition(commands, Layout::eShaderReadOnlyOptimal);
}

void Image::transition(const Commands& commands, vk::ImageLayout to) {
  const vk::ImageMemoryBarrier2 barrier = full_barrier(*handle, std::exchange(layout, to), to, aspect);
  commands.pipelineBarrier2({{}, {}, {}, barrier});
}

void Image::copy_from(const Commands& commands, const Buffer& pixels, Size part) {
  transition(commands, vk::ImageLayout::eTransferDstOptimal);
  commands.copyBufferToImage(*pixels.handle, *handle, layout,
                             whole_copy(part).setBufferRowLength(to_extent(size).width));
}

void Image::copy_to(const Commands& commands, const Buffer& pixels) {
  transition(commands, vk::ImageLayout::eTransferSrcOptimal);
  commands.copyImageToBuffer(*handle, layout, *pixels.handle, whole_copy(size));
  const vk::MemoryBarrier2 barrier(Stage::eAllTransfer, Access::eTransferWrite, Stage::eHost, Access::eHostRead);
  commands.pipelineBarrier2({{}, barrier, {}, {}});
}

vk::ImageMemoryBarrier2 full_barrier(vk::Image image, vk::ImageLayout from, vk::ImageLayout to,
                                     vk::ImageAspectFlags aspect) {
  return {Stage::eAllCommands,
          Access::eMemoryWrite,
          Stage::eAllCommands,
          Access::eMemoryRead | Access::eMemoryWrite,
          from,
          to,
          VK_QUEUE_FAMILY_IGNORED,
          VK_QUEUE_FAMILY_IGNORED,
          image,
          {aspect, 0, VK_REMAINING_MIP_LEVELS, 0, VK_REMAINING_ARRAY_LAYERS}};
}

void memory_barrier(const Commands& commands) {
  const vk::MemoryBarrier2 barrier(Stage::eAllCommands, Access::eMemoryWrite, Stage::eAllCommands,
                                   Access::eMemoryRead | Access::eMemoryWrite);
  commands.pipelineBarrier2({{}, barrier, {}, {}});
}

void copy_image(const Commands& commands, Image& from, vk::Image to, Size size) {
  const vk::ImageSubresourceLayers whole(vk::ImageAspectFlagBits::eColor, 0, 0, 1);
  from.transition(commands, vk::ImageLayout::eTransferSrcOptimal);
  commands.copyImage(*from.handle, from.layout, to, vk::ImageLayout::eTransferDstOptimal,
                     vk::ImageCopy(whole, {}, whole, {}, vk::Extent3D(to_extent(size), 1)));
}

vk::raii::Semaphore make_timeline(const Context& context, bool exported) {
  const vk::ExportSemaphoreCreateInfo external(vk::ExternalSemaphoreHandleTypeFlagBits::eOpaqueFd);
  const vk::SemaphoreTypeCreateInfo type(vk::SemaphoreType::eTimeline, 0, exported ? &external : nullptr);
  return context.device().createSemaphore({{}, &type});
}

}  // namespace orrery::render
