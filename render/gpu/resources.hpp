// Buffers and images, each with its own memory.
#pragma once

#include <span>
#include <utility>

#include "gpu/context.hpp"

namespace orrery::render {

using Commands = vk::raii::CommandBuffer;

constexpr vk::Format kColourFormat = vk::Format::eR8G8B8A8Unorm;

/// The one owner of a file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  int number() const { return number_; }

 private:
  int number_;
};

enum class Residence {
  kDevice,
  kExported,  ///< On the device, with a descriptor for another API to import.
  kHost,      ///< Mapped and coherent.
};

struct Memory {
  vk::raii::DeviceMemory handle = nullptr;
  vk::DeviceSize bytes = 0;
  Descriptor descriptor;
  void* mapped = nullptr;
};

struct Buffer {
  Buffer() = default;
  Buffer(const Context& context, vk::DeviceSize size, vk::BufferUsageFlags usage, Residence residence);

  /// On the device, filled with `data`.
  static Buffer upload(const Context& context, std::span<const std::byte> data, vk::BufferUsageFlags usage);

  Memory memory;
  vk::raii::Buffer handle = nullptr;
  vk::DeviceSize bytes = 0;
};

struct ImageOptions {
  Size size;
  vk::ImageUsageFlags usage;
  vk::Format format = kColourFormat;
  vk::SampleCountFlagBits samples = vk::SampleCountFlagBits::e1;
  std::uint32_t levels = 1;
  bool cube = false;
  Residence residence = Residence::kDevice;
};

struct Image {
  Image() = default;
  Image(const Context& context, const ImageOptions& options);

  /// Filled with RGBA8 `pixels`, with mipmaps if asked, and ready to be sampled.
  static Image upload(const Context& context, Size size, const void* pixels, vk::Format format, bool mipmaps);

  /// Fills it and its mipmaps, and leaves it ready to be sampled.
  void fill(const Commands& commands, const Buffer& pixels);
  /// Makes all earlier work on the image visible to all later work, and changes its layout.
  void transition(const Commands& commands, vk::ImageLayout to);
  /// Only its top left `part`, from the same part of `pixels`, whose rows are as long as its own.
  void copy_from(const Commands& commands, const Buffer& pixels, Size part);
  /// The host may read `pixels` once the commands are done.
  void copy_to(const Commands& commands, const Buffer& pixels);

  Memory memory;
  vk::raii::Image handle = nullptr;
  vk::raii::ImageView view = nullptr;
  Size size;
  std::uint32_t levels = 1;
  vk::ImageAspectFlags aspect;
  vk::ImageLayout layout = vk::ImageLayout::eUndefined;
};

/// Orders all earlier work before all later work. A frame has so few barriers that finer ones would gain nothing.
vk::ImageMemoryBarrier2 full_barrier(vk::Image image, vk::ImageLayout from, vk::ImageLayout to,
                                     vk::ImageAspectFlags aspect = vk::ImageAspectFlagBits::eColor);

/// The same for buffers.
void memory_barrier(const Commands& commands);

/// Copies the top left `size` of an image, bit for bit. `to` is ready to be a transfer's destination.
void copy_image(const Commands& commands, Image& from, vk::Image to, Size size);

vk::raii::Semaphore make_timeline(const Context& context, bool exported);

inline vk::DeviceSize rgba_bytes(Size size) {
  return 4ULL * static_cast<vk::DeviceSize>(size.width) * static_cast<vk::DeviceSize>(size.height);
}

inline vk::Extent2D to_extent(Size size) {
  return {static_cast<std::uint32_t>(size.width), static_cast<std::uint32_t>(size.height)};
}

}  // namespace orrery::render
