#include "exec/thread_pool.hpp"

#include <sched.h>

#include <algorithm>
#include <chrono>

namespace orrery {
namespace {

constexpr int kMaxThreads = 16;       // Launches are too short to repay waking more.
constexpr int kRangesPerThread = 16;  // Evens out teams of unequal cost.

}  // namespace

int usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof(cores), &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

ThreadPool::ThreadPool(int threads) {
  for (int i = threads > 0 ? threads : std::min(usable_cores(), kMaxThreads); i > 1; --i)
    workers_.emplace_back([this] { serve(); });
}

ThreadPool::~ThreadPool() {
  stopping_ = true;
  wake(posted_);
}

/// Jobs come in bursts, and many are shorter than it takes to wake a thread. So it first polls for a moment.
template <class Condition>
void ThreadPool::await(std::condition_variable& signal, Condition condition) {
  constexpr std::chrono::microseconds kPolling{200};
  for (const auto end = std::chrono::steady_clock::now() + kPolling; std::chrono::steady_clock::now() < end;) {
    if (condition()) return;
    std::this_thread::yield();
  }
  std::unique_lock lock(mutex_);
  signal.wait(lock, condition);
}

void ThreadPool::wake(std::condition_variable& signal) {
  { const std::lock_guard lock(mutex_); }  // Whoever saw the old state is asleep by now.
  signal.notify_all();
}

void ThreadPool::run(int count, const Job& job) {
  if (count <= 1 || workers_.empty() || taken_.exchange(true)) return job(0, count);
  count_ = count;
  step_ = std::max(1, count / (kRangesPerThread * static_cast<int>(workers_.size() + 1)));
  next_ = 0;
  job_ = &job;
  ++generation_;
  wake(posted_);
  take_ranges(job);
  job_ = nullptr;
  await(idle_, [this] { return busy_ == 0; });
  taken_ = false;
}

void ThreadPool::serve() {
  for (unsigned served = 0;;) {
    await(posted_, [&] { return stopping_ || generation_ != served; });
    if (stopping_) return;
    served = generation_;
    ++busy_;
    if (const Job* job = job_) take_ranges(*job);
    if (--busy_ == 0 && job_ == nullptr) wake(idle_);
  }
}

void ThreadPool::take_ranges(const Job& job) {
  for (int begin = next_.fetch_add(step_); begin < count_; begin = next_.fetch_add(step_)) {
    job(begin, std::min(begin + step_, count_));
  }
}

}  // namespace orrery
