#include "exec/cuda_executor.cuh"

namespace orrery::test {
namespace {

struct Trap {
  static constexpr int kThreads = 32;

  template <class Team>
  ORRERY_TEAM void operator()(Team& /*team*/) const {
    asm volatile("trap;");
  }
};

}  // namespace

void fail_on_the_card() {
  CudaExecutor executor;
  executor.launch(1, Trap{});
  static_cast<void>(cudaDeviceSynchronize());
}

}  // namespace orrery::test
