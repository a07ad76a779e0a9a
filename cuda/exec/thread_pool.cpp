#include "exec/thread_pool.hpp"

#include <sched.h>

#include <algorithm>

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
  const std::lock_guard lock(mutex_);
  stopping_ = true;
  posted_.notify_all();
}

void ThreadPool::run(int count, const Job& job) {
  if (count <= 1 || workers_.empty()) return job(0, count);
  std::unique_lock lock(mutex_);
  job_ = &job;
  count_ = count;
  step_ = std::max(1, count / (kRangesPerThread * static_cast<int>(workers_.size() + 1)));
  next_ = 0;
  ++generation_;
  lock.unlock();
  posted_.notify_all();
  take_ranges(job);
  lock.lock();
  job_ = nullptr;
  idle_.wait(lock, [this] { return busy_ == 0; });
}

void ThreadPool::serve() {
  unsigned served = 0;
  std::unique_lock lock(mutex_);
  while (true) {
    posted_.wait(lock, [&] { return stopping_ || (job_ != nullptr && generation_ != served); });
    if (stopping_) return;
    served = generation_;
    const Job& job = *job_;
    ++busy_;
    lock.unlock();
    take_ranges(job);
    lock.lock();
    if (--busy_ == 0) idle_.notify_one();
  }
}

void ThreadPool::take_ranges(const Job& job) {
  for (int begin = next_.fetch_add(step_); begin < count_; begin = next_.fetch_add(step_)) {
    job(begin, std::min(begin + step_, count_));
  }
}

}  // namespace orrery
