#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace orrery {

/// Those that this process may run on.
int usable_cores();

class ThreadPool {
 public:
  using Job = std::function<void(int begin, int end)>;

  /// `threads` includes the caller's. With zero, there is one for each core that this process may use.
  explicit ThreadPool(int threads);
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  ~ThreadPool();

  /// Calls `job` on ranges that together cover [0, count), and returns when all are done. `job` must not throw. It may
  /// call this itself, and so may other threads meanwhile: all share the workers that are idle.
  void run(int count, const Job& job);

 private:
  /// One call of `run`.
  struct alignas(64) Loop {
    std::atomic<bool> taken = false;
    std::atomic<const Job*> job = nullptr;  ///< Null once no further helper may join.
    std::atomic<int> helpers = 0;
    std::atomic<int> next = 0;
    int count = 0, step = 1;
    int depth = 0;  ///< One more than that of the loop which it is called from.

    void take_ranges(const Job& own);
  };

  void serve();
  void help_loops_below(int depth);

  template <class Condition>
  void await(Condition condition);
  void wake();

  std::array<Loop, 16> loops_;
  std::chrono::microseconds polling_;
  std::mutex mutex_;  ///< Only for those who sleep.
  std::condition_variable changed_;
  std::atomic<unsigned> generation_ = 0;  ///< Counts the loops that were posted.
  std::atomic<bool> stopping_ = false;
  std::vector<std::jthread> workers_;
};

}  // namespace orrery
