// Encodes images beside the thread that makes them.
#pragma once

#include <algorithm>
#include <deque>
#include <future>

#include "exec/thread_pool.hpp"

namespace orrery::app {

/// A job's failure is thrown by a later call. The other jobs then end unheard, since they would only say the same.
class Encoders {
 public:
  /// It waits until a core is free.
  void start(std::function<void()> job) {
    constexpr int kMostEncoding = 8;
    finish(std::min(usable_cores(), kMostEncoding) - 1);
    jobs_.push_back(std::async(std::launch::async, std::move(job)));
  }

  void finish(int leaving = 0) {
    try {
      for (; std::ssize(jobs_) > leaving; jobs_.pop_front()) jobs_.front().get();
    } catch (const std::exception&) {
      jobs_.clear();
      throw;
    }
  }

 private:
  std::deque<std::future<void>> jobs_;
};

}  // namespace orrery::app
