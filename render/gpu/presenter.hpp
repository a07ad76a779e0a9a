// Shows the newest finished picture in the window.
//
// A driver may hold a present, and its queue, until the display's next refresh, or for as long as the window is hidden.
// So presenting has a thread and a device of its own, and pictures reach it through the host.
#pragma once

#include <condition_variable>
#include <thread>

#include "gpu/swapchain.hpp"

namespace orrery::render {

class Presenter {
 public:
  /// Pictures are drawn with `drawing`, which must outlive it.
  Presenter(const Context& drawing, const DeviceOptions& options);
  Presenter(const Presenter&) = delete;
  Presenter& operator=(const Presenter&) = delete;
  ~Presenter();

  /// Of the images that it is given.
  vk::Format source_format() const { return swapchain_.source_format(); }
  std::string format_name() const { return swapchain_.format_name(); }

  /// Records a copy of `image`, and returns what those commands must signal. The last such commands must be done.
  /// Throws if presenting has failed.
  vk::SemaphoreSubmitInfo record_copy(const Commands& commands, Image& image);
  /// Once they are submitted. It takes the place of a picture that is still waiting.
  void offer();

 private:
  struct Copy {
    Buffer pixels;
    Size size;
    std::uint64_t number = 0;  ///< `copied_` reaches it when the pixels are there.
  };

  /// Waits for an offer, and hands its pixels to the swapchain. False at the end.
  bool take_offer();
  void present_offers();

  const Context& drawing_;
  Context context_;
  Swapchain swapchain_;
  vk::raii::Semaphore copied_;
  std::array<Copy, 2> copies_;
  Copy* recorded_ = nullptr;
  std::uint64_t count_ = 0;

  std::mutex mutex_;
  std::condition_variable changed_;
  Copy* offered_ = nullptr;
  const Copy* taken_ = nullptr;  ///< The thread is reading it.
  std::exception_ptr failure_;
  std::atomic<bool> stopping_ = false;
  std::jthread thread_;  ///< Last, so that it ends before what it uses.
};

}  // namespace orrery::render
