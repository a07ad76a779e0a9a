// Loops of the solve that stay on the host, on all its cores.
#pragma once

#include <functional>

namespace orrery {

/// Calls `visit(i)` for each i below `count`, in any order. With fewer than `worthwhile`, or from within another such
/// loop, all is done by the calling thread.
void in_parallel(std::size_t count, std::size_t worthwhile, const std::function<void(int)>& visit);

/// Points: so many take longer than waking the threads.
constexpr std::size_t kWorthwhilePoints = 400;

}  // namespace orrery
