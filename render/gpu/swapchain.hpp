// Copies a finished picture to the window. Nothing is drawn into the swapchain itself.
#pragma once

#include "gpu/resources.hpp"

namespace orrery::render {

class Swapchain {
 public:
  explicit Swapchain(const Context& context);
  Swapchain(const Swapchain&) = delete;
  Swapchain& operator=(const Swapchain&) = delete;
  ~Swapchain();

  /// Makes one, since a card without a display may pass every query and fail only then.
  static bool is_possible(const Context& context);

  /// Of the images that it is given.
  vk::Format source_format() const;
  std::string format_name() const { return vk::to_string(format_.format); }

  /// Keeps a copy of these tightly packed pixels.
  void load(const void* pixels, Size size);
  /// Presents them, unless the window takes no image just now. It may wait for the display.
  void show();

 private:
  bool rebuild(Size wanted);
  void copy_to_image(std::uint32_t index);

  const Context& context_;
  vk::SurfaceFormatKHR format_;
  Buffer pixels_;
  Size loaded_;
  Commands commands_;
  vk::raii::Fence done_;
  vk::raii::Semaphore acquired_;
  std::vector<vk::raii::Semaphore> copied_;  ///< One for each image: it is free only when that image comes back.
  vk::raii::SwapchainKHR handle_ = nullptr;
  std::vector<vk::Image> images_;
  Size built_for_;  ///< Empty when the swapchain is out of date.
  Size size_;
};

}  // namespace orrery::render
