// Runs kernels on CUDA: a team is a thread block.
#pragma once

#include <cuda_runtime.h>

#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>

#include "exec/cuda_device.hpp"
#include "exec/team.hpp"

namespace orrery {

template <int kThreads>
class CudaTeam {
 public:
  __device__ int index() const { return static_cast<int>(blockIdx.x); }
  __device__ int count() const { return static_cast<int>(gridDim.x); }

  template <class Visit>
  __device__ void for_each(int count, Visit visit) const {
    __syncthreads();
    for (int i = thread(); i < count; i += kThreads) visit(i);
    __syncthreads();
  }

  template <class Visit>
  __device__ void for_each(int width, int height, Visit visit) const {
    for_each(width * height, [&](int i) { visit(i % width, i / width); });
  }

  template <class Act>
  __device__ void once(Act act) const {
    __syncthreads();
    if (thread() == 0) act();
    __syncthreads();
  }

  template <class T, class Add, class Combine>
  __device__ T reduce(int count, const T& identity, Add add, Combine combine) const {
    using Reduce = cub::BlockReduce<T, kThreads>;
    __shared__ typename Reduce::TempStorage storage;
    __shared__ cub::Uninitialized<T> total;
    T own = identity;
    __syncthreads();
    for (int i = thread(); i < count; i += kThreads) add(i, own);
    own = Reduce(storage).Reduce(own, combine);
    if (thread() == 0) total.Alias() = own;
    __syncthreads();
    return total.Alias();
  }

  template <class Size, class Emit>
  __device__ int scan(int count, Size size, Emit emit) const {
    using Scan = cub::BlockScan<int, kThreads, cub::BLOCK_SCAN_WARP_SCANS>;
    __shared__ typename Scan::TempStorage storage;
    int total = 0;
    __syncthreads();
    for (int first = 0; first < count; first += kThreads) {
      const int i = first + thread();
      const int own = i < count ? size(i) : 0;
      int offset = 0;
      int round = 0;
      Scan(storage).ExclusiveSum(own, offset, round);
      if (own > 0) emit(i, total + offset);
      total += round;
      __syncthreads();
    }
    return total;
  }

 private:
  __device__ static int thread() { return static_cast<int>(threadIdx.x); }
};

template <class Kernel>
__global__ void __launch_bounds__(Kernel::kThreads) run_kernel(const __grid_constant__ Kernel kernel) {
  __shared__ ScratchBytes<Kernel> scratch;
  CudaTeam<Kernel::kThreads> team;
  run_team(kernel, team, scratch);
}

class CudaExecutor final : public CudaDevice {
 public:
  template <class Kernel>
  void launch(int teams, const Kernel& kernel) {
    if (teams == 0) return;
    const cudaLaunchConfig_t shape{dim3(teams), dim3(Kernel::kThreads), 0, stream(), nullptr, 0};
    check_cuda(cudaLaunchKernelEx(&shape, run_kernel<Kernel>, kernel), "launch a kernel");
  }
};

}  // namespace orrery
