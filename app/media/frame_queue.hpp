// Reads a source on a thread of its own.
#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

#include "media/source.hpp"

namespace orrery::app {

struct SourceFrame {
  std::uint8_t* pixels = nullptr;
  double seconds = 0;
  bool jumped = false;  ///< It is the first after a seek.
};

class FrameQueue {
 public:
  /// One being read, one being used, and two ready.
  static constexpr int kBuffers = 4;

  /// `buffers` are at least `kBuffers` blocks of one frame each.
  FrameQueue(Source& source, std::vector<std::uint8_t*> buffers);
  FrameQueue(const FrameQueue&) = delete;
  FrameQueue& operator=(const FrameQueue&) = delete;
  ~FrameQueue();

  /// The next frame of a file, or the newest of a live source; it is valid until another is returned. Nothing if none
  /// came in time. After the last good frame, it throws whatever the source threw.
  std::optional<SourceFrame> next(std::chrono::milliseconds patience);

  /// What `next` would give or throw at once, without its pixels.
  std::optional<SourceFrame> peek();

  /// As the source's, even after its end.
  void seek(double seconds);
  /// The frame of the last seek is not yet the next one.
  bool seeking();

  /// No further frame will come.
  bool ended();

 private:
  void produce();
  void drop_oldest();
  bool has_frame();

  Source& source_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<std::uint8_t*> free_;
  std::deque<SourceFrame> ready_;
  std::uint8_t* lent_ = nullptr;
  std::optional<double> seek_to_;
  std::exception_ptr failure_;
  bool sought_ = true;  ///< The frame of the last seek was read.
  bool finished_ = false, stopping_ = false;
  std::jthread thread_;
};

}  // namespace orrery::app
