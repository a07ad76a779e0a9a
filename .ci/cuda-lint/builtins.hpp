// Debian 12's clang cannot read the CUDA toolkit's device headers. With these declarations in their place, clang-tidy
// reads our .cu files as plain C++.
#pragma once

#include <cuda_runtime.h>
#include <device_launch_parameters.h>

#undef __launch_bounds__
#define __launch_bounds__(...)
#undef __grid_constant__
#define __grid_constant__

void __syncthreads();
unsigned long long atomicCAS(unsigned long long* place, unsigned long long expected, unsigned long long value);
unsigned long long atomicMax(unsigned long long* place, unsigned long long value);
void cudaGraphSetConditional(cudaGraphConditionalHandle condition, unsigned value);
float __shfl_xor_sync(unsigned lanes, float value, int mask);
unsigned __shfl_xor_sync(unsigned lanes, unsigned value, int mask);

namespace cub {

enum BlockScanAlgorithm { BLOCK_SCAN_WARP_SCANS };

template <class T>
struct Uninitialized {
  T& Alias();
};

template <class T, int kThreads>
struct BlockReduce {
  struct TempStorage {};
  explicit BlockReduce(TempStorage& storage);
  template <class Combine>
  T Reduce(T value, Combine combine) {
    return combine(value, value);
  }
};

template <class T, int kThreads, BlockScanAlgorithm kAlgorithm>
struct BlockScan {
  struct TempStorage {};
  explicit BlockScan(TempStorage& storage);
  void ExclusiveSum(T value, T& before, T& total);
};

}  // namespace cub
