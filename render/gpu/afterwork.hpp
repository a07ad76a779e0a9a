// Commands that follow a drawing, and that nobody waits for: they ready the images for the next one.
#pragma once

#include "gpu/resources.hpp"

namespace orrery::render {

class Afterwork {
 public:
  explicit Afterwork(const Context& context)
      : context_(context), commands_(context.make_commands()), done_(context.device().createFence({})) {}

  /// Waits for the last.
  void submit(const std::function<void(const Commands&)>& record) {
    wait();
    commands_.begin({vk::CommandBufferUsageFlagBits::eOneTimeSubmit});
    record(commands_);
    commands_.end();
    context_.queue().submit(vk::SubmitInfo({}, {}, *commands_), *done_);
    pending_ = true;
  }

  /// Before any image that it used is freed.
  void wait() {
    if (pending_) context_.wait_for(done_);
    pending_ = false;
  }

 private:
  const Context& context_;
  Commands commands_;
  vk::raii::Fence done_;
  bool pending_ = false;
};

}  // namespace orrery::render
