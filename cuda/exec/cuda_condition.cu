// A module of its own, which a driver that lacks conditional nodes never has to load.
#include "exec/cuda_executor.cuh"

namespace orrery {
namespace {

struct SetCondition {
  static constexpr int kThreads = 1;

  cudaGraphConditionalHandle condition;
  const bool* flag;

  __device__ void operator()(CudaTeam<kThreads>& /*team*/) const { cudaGraphSetConditional(condition, *flag ? 1 : 0); }
};

}  // namespace

void CudaExecutor::launch_condition(cudaGraphConditionalHandle condition, const bool* flag) {
  launch(1, SetCondition{condition, flag});
}

}  // namespace orrery
