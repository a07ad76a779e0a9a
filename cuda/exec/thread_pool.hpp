#pragma once

#include <atomic>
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

  /// Calls `job` on ranges that together cover [0, count), and returns when all are done. `job` must not throw.
  /// While the pool runs another job, as when one calls this, the caller does all.
  void run(int count, const Job& job);

 private:
  void serve();
  void take_ranges(const Job& job);

  template <class Condition>
  void await(std::condition_variable& signal, Condition condition);
  void wake(std::condition_variable& signal);

  std::mutex mutex_;  ///< Only for those who sleep.
  std::condition_variable posted_;
  std::condition_variable idle_;
  std::atomic<bool> taken_ = false;
  std::atomic<const Job*> job_ = nullptr;  ///< Null once no further worker may join.
  int count_ = 0;
  int step_ = 1;
  std::atomic<int> busy_ = 0;
  std::atomic<unsigned> generation_ = 0;
  std::atomic<bool> stopping_ = false;
  std::atomic<int> next_ = 0;
  std::vector<std::jthread> workers_;
};

}  // namespace orrery
