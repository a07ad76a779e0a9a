#include "media/frame_queue.hpp"

#include <utility>

namespace orrery::app {

FrameQueue::FrameQueue(Source& source, std::vector<std::uint8_t*> buffers)
    : source_(source), free_(std::move(buffers)), thread_([this] { produce(); }) {}

FrameQueue::~FrameQueue() {
  source_.cancel();
  const std::lock_guard lock(mutex_);
  stopping_ = true;
  changed_.notify_all();
}

void FrameQueue::drop_oldest() {
  free_.push_back(ready_.front().pixels);
  ready_.pop_front();
}

void FrameQueue::produce() {
  std::unique_lock lock(mutex_);
  while (!finished_) {
    if (free_.empty() && source_.info().live) drop_oldest();
    changed_.wait(lock, [this] { return stopping_ || !free_.empty(); });
    if (stopping_) return;
    std::uint8_t* pixels = free_.back();
    free_.pop_back();
    lock.unlock();
    std::optional<double> seconds;
    std::exception_ptr failure;
    try {
      seconds = source_.read(pixels);
    } catch (...) {
      failure = std::current_exception();
    }
    lock.lock();
    if (seconds) ready_.push_back({pixels, *seconds});
    failure_ = failure;
    finished_ = !seconds;
    changed_.notify_all();
  }
}

std::optional<Frame> FrameQueue::next(std::chrono::milliseconds patience) {
  std::unique_lock lock(mutex_);
  if (lent_ != nullptr) free_.push_back(std::exchange(lent_, nullptr));
  changed_.notify_all();
  changed_.wait_for(lock, patience, [this] { return finished_ || !ready_.empty(); });
  if (ready_.empty()) {
    if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
    return std::nullopt;
  }
  while (source_.info().live && ready_.size() > 1) drop_oldest();
  const Frame frame = ready_.front();
  ready_.pop_front();
  lent_ = frame.pixels;
  return frame;
}

bool FrameQueue::ended() {
  const std::lock_guard lock(mutex_);
  return finished_ && ready_.empty() && !failure_;
}

}  // namespace orrery::app
