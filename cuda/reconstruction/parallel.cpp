#include "reconstruction/parallel.hpp"

#include <exception>

#include "exec/thread_pool.hpp"

namespace orrery {

void in_parallel(std::size_t count, std::size_t worthwhile, const std::function<void(int)>& visit) {
  thread_local bool within = false;
  if (count < worthwhile || within) {
    for (int i = 0; i < static_cast<int>(count); ++i) visit(i);
    return;
  }
  thread_local ThreadPool pool(0);
  std::mutex mutex;
  std::exception_ptr failure;
  pool.run(static_cast<int>(count), [&](int begin, int end) {
    within = true;
    try {
      for (int i = begin; i < end; ++i) visit(i);
    } catch (...) {
      const std::lock_guard lock(mutex);
      failure = std::current_exception();
    }
    within = false;
  });
  if (failure) std::rethrow_exception(failure);
}

}  // namespace orrery
