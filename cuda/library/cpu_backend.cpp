#include <stdexcept>

#include "exec/cpu_executor.hpp"
#include "library/basic_backend.hpp"

namespace orrery {

Context Context::cpu(int threads) {
  if (threads < 0) throw std::invalid_argument("Context::cpu: the number of threads is negative");
  return Context(std::make_unique<BasicBackend<CpuExecutor>>(threads));
}

}  // namespace orrery
