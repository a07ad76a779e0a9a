#include "exec/thread_pool.hpp"

#include <sched.h>

#include <algorithm>
#include <chrono>
#include <utility>

namespace orrery {
namespace {

constexpr int kMaxThreads = 16;       // Launches are too short to repay waking more.
constexpr int kRangesPerThread = 16;  // Evens out teams of unequal cost.
constexpr std::chrono::microseconds kPollingPerThread{70};

thread_local int own_depth = 0;  // Of the loop that this thread is in.

}  // namespace

int usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof(cores), &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

ThreadPool::ThreadPool(int threads) {
  if (threads == 0) threads = std::min(usable_cores(), kMaxThreads);
  polling_ = threads * kPollingPerThread;
  for (int i = 1; i < threads; ++i) workers_.emplace_back([this] { serve(); });
}

ThreadPool::~ThreadPool() {
  stopping_ = true;
  wake();
}

/// Jobs come in bursts, and many are shorter than it takes to wake the threads. So they first poll for a moment.
template <class Condition>
void ThreadPool::await(Condition condition) {
  for (const auto end = std::chrono::steady_clock::now() + polling_; std::chrono::steady_clock::now() < end;) {
    if (condition()) return;
    std::this_thread::yield();
  }
  std::unique_lock lock(mutex_);
  changed_.wait(lock, condition);
}

void ThreadPool::wake() {
  { const std::lock_guard lock(mutex_); }  // Whoever saw the old state is asleep by now.
  changed_.notify_all();
}

void ThreadPool::run(int count, const Job& job) {
  if (count <= 1 || workers_.empty()) return job(0, count);
  Loop* loop = std::ranges::find_if(loops_, [](Loop& own) { return !own.taken && !own.taken.exchange(true); });
  if (loop == loops_.end()) return job(0, count);
  loop->count = count;
  loop->step = std::max(1, count / (kRangesPerThread * static_cast<int>(workers_.size() + 1)));
  loop->depth = own_depth + 1;
  loop->next = 0;
  loop->job = &job;
  unsigned seen = ++generation_ - 1;
  wake();
  loop->take_ranges(job);
  loop->job = nullptr;
  while (loop->helpers > 0) {
    if (const unsigned now = generation_; std::exchange(seen, now) != now) help_loops_below(loop->depth);
    await([&] { return loop->helpers == 0 || generation_ != seen; });
  }
  loop->taken = false;
}

void ThreadPool::serve() {
  for (unsigned seen = 0;;) {
    await([&] { return stopping_ || generation_ != seen; });
    if (stopping_) return;
    seen = generation_;
    help_loops_below(0);
  }
}

/// Whoever waits for a loop helps only with deeper ones, so no two wait for each other.
void ThreadPool::help_loops_below(int depth) {
  for (Loop& loop : loops_) {
    if (loop.job == nullptr) continue;
    ++loop.helpers;
    if (const Job* job = loop.job; job != nullptr && loop.depth > depth) loop.take_ranges(*job);
    if (--loop.helpers == 0 && loop.job == nullptr) wake();
  }
}

void ThreadPool::Loop::take_ranges(const Job& own) {
  const int outer = std::exchange(own_depth, depth);
  for (int begin = next.fetch_add(step); begin < count; begin = next.fetch_add(step))
    own(begin, std::min(begin + step, count));
  own_depth = outer;
}

}  // namespace orrery
