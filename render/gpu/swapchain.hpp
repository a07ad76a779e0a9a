// Shows a finished image in the window. Nothing is drawn into the swapchain itself.
#pragma once

#include <future>

#include "gpu/resources.hpp"

namespace orrery::render {

class Swapchain {
 public:
  explicit Swapchain(const Context& context);

  /// Makes one, since a card without a display may pass every query and fail only then.
  static bool is_possible(const Context& context);

  /// Of the images that it is given.
  vk::Format source_format() const;
  std::string format_name() const { return vk::to_string(format_.format); }

  /// Records a copy of `image` to the window. The commands must then be submitted with `acquired` and `copied`, and
  /// `present` called; the last frame's must be done. False if the window takes no image just now.
  bool record_copy(const Commands& commands, Image& image);
  vk::Semaphore acquired() const { return *acquired_; }
  vk::Semaphore copied() const { return *copied_.at(index_); }
  /// A device that is the CPU presents only once it has drawn, so there this happens on a thread of its own.
  void present();
  /// For that thread. Nothing else may use the queue meanwhile.
  void wait();

 private:
  bool rebuild(Size wanted);
  void present_now();

  const Context& context_;
  vk::SurfaceFormatKHR format_;
  vk::raii::Semaphore acquired_;
  std::vector<vk::raii::Semaphore> copied_;  ///< One for each image: it is free only when that image comes back.
  vk::raii::SwapchainKHR handle_ = nullptr;
  std::vector<vk::Image> images_;
  Size built_for_;  ///< Empty when the swapchain is out of date.
  Size size_;
  std::uint32_t index_ = 0;
  std::future<void> presenting_;  ///< Last, so that it ends before what it uses.
};

}  // namespace orrery::render
