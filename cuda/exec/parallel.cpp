#include "exec/parallel.hpp"

#include <algorithm>
#include <exception>

namespace orrery {

ThreadPool& host_pool() {
  constexpr int kMostThreads = 12;  // The rest of a large machine decodes and tracks.
  static ThreadPool pool(std::min(usable_cores(), kMostThreads));
  return pool;
}

void in_parallel(std::size_t count, std::size_t worthwhile, const std::function<void(int)>& visit) {
  if (count < worthwhile) {
    for (int i = 0; i < static_cast<int>(count); ++i) visit(i);
    return;
  }
  std::mutex mutex;
  std::exception_ptr failure;
  host_pool().run(static_cast<int>(count), [&](int begin, int end) {
    try {
      for (int i = begin; i < end; ++i) visit(i);
    } catch (...) {
      const std::lock_guard lock(mutex);
      failure = std::current_exception();
    }
  });
  if (failure) std::rethrow_exception(failure);
}

void in_parallel(std::initializer_list<std::function<void()>> tasks) {
  in_parallel(tasks.size(), 2, [&](int i) { std::data(tasks)[i](); });
}

}  // namespace orrery
