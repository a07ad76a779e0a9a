// Loops that stay on the host on either back end, such as those of mapping and of the final solve.
#pragma once

#include <initializer_list>

#include "exec/thread_pool.hpp"

namespace orrery {

/// One for the process, since its users come and go in milliseconds.
ThreadPool& host_pool();

/// Calls `visit(i)` for each i below `count`, in any order. With fewer than `worthwhile`, all is done by the calling
/// thread.
void in_parallel(std::size_t count, std::size_t worthwhile, const std::function<void(int)>& visit);

/// Runs tasks of which none writes what another uses.
void in_parallel(std::initializer_list<std::function<void()>> tasks);

/// Points: so many take longer than handing them to the threads.
constexpr std::size_t kWorthwhilePoints = 64;

}  // namespace orrery
