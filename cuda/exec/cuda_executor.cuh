// Runs kernels on CUDA: a team is a thread block.
#pragma once

#include <cuda_runtime.h>

#include <array>
#include <cstring>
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
    if (width <= 0) return __syncthreads();
    int x = thread() % width;
    int y = thread() / width;
    for_each(width * height, [&](int /*i*/) {
      visit(x, y);
      x += kThreads % width;
      y += kThreads / width + (x >= width ? 1 : 0);
      x -= x >= width ? width : 0;
    });
  }

  template <class Act>
  __device__ void once(Act act) const {
    __syncthreads();
    if (thread() == 0) act();
    __syncthreads();
  }

  __device__ static void add(int& total, int amount) { atomic_add(total, amount); }

  template <class T, class Add, class Combine>
  __device__ T reduce(int count, const T& identity, Add add, Combine combine) const {
    T own = identity;
    __syncthreads();
    for (int i = thread(); i < count; i += kThreads) add(i, own);
    if constexpr (kThreads == kLanes && std::is_same_v<Combine, Lesser> && std::is_same_v<T, std::uint8_t>) {
      __syncthreads();
      return static_cast<T>(least_in_warp(own));
    } else {
      return combine_threads(own, combine);
    }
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

  /// Structs pass through shared memory, so that global memory sees only wide, coalesced accesses.
  template <int kMost, class From, class To, class Convert>
  __device__ void map(const From* from, To* to, int count, Convert convert) const {
    alignas(16) __shared__ From inputs[kMost];  // NOLINT(modernize-avoid-c-arrays)
    alignas(16) __shared__ To outputs[kMost];   // NOLINT(modernize-avoid-c-arrays)
    __syncthreads();
    copy<kMost>(inputs, from, count);
    for_each(count, [&](int i) { outputs[i] = convert(inputs[i], i); });
    copy<kMost>(to, outputs, count);
    __syncthreads();
  }

 private:
  static constexpr int kLanes = 32;

  template <class T, class Combine>
  __device__ static T combine_threads(T own, Combine combine) {
    __shared__ cub::Uninitialized<T> total;
    if constexpr (OnlyFloats<T> && std::is_same_v<Combine, Plus>) {
      std::array<float, sizeof(T) / sizeof(float)> floats;
      memcpy(&floats, &own, sizeof(T));
      sum_floats(floats, reinterpret_cast<float*>(&total));
    } else {
      using Reduce = cub::BlockReduce<T, kThreads>;
      __shared__ typename Reduce::TempStorage storage;
      own = Reduce(storage).Reduce(own, combine);
      if (thread() == 0) total.Alias() = own;
    }
    __syncthreads();
    return total.Alias();
  }

  __device__ static unsigned least_in_warp(unsigned own) {
#if __CUDA_ARCH__ >= 800
    return __reduce_min_sync(~0U, own);
#else
    for (int apart = kLanes / 2; apart > 0; apart /= 2) own = Lesser{}(own, __shfl_xor_sync(~0U, own, apart));
    return own;
#endif
  }

  /// CUB would shuffle every float five times, and leave one thread to add up all the warps.
  template <std::size_t kCount>
  __device__ static void sum_floats(const std::array<float, kCount>& own, float* totals) {
    static_assert(kThreads % kLanes == 0 && kCount <= kThreads);
    __shared__ float warps[kThreads / kLanes][kCount];  // NOLINT(modernize-avoid-c-arrays)
    sum_in_warp<kLanes / 2>(own, warps[thread() / kLanes], kCount);
    __syncthreads();
    if (thread() >= static_cast<int>(kCount)) return;
    float total = 0;
    for (const auto& warp : warps) total += warp[thread()];
    totals[thread()] = total;
  }

  /// Lanes `kApart` apart swap halves, so each goes on with half as many floats. Only the first `used` are real.
  template <int kApart, std::size_t kCount>
  __device__ static void sum_in_warp(const std::array<float, kCount>& own, float* totals, int used) {
    constexpr int kAll = kCount;
    if constexpr (kApart == 0) {
      for (int i = 0; i < kAll; ++i) {
        if (i < used) totals[i] = own[i];
      }
    } else {
      constexpr int kHalf = (kAll + 1) / 2;
      const bool upper = (thread() & kApart) != 0;
      std::array<float, kHalf> kept;
#pragma unroll
      for (int i = 0; i < kHalf; ++i) {
        const float high = i + kHalf < kAll ? own[i + kHalf] : 0;
        kept[i] = (upper ? high : own[i]) + __shfl_xor_sync(~0U, upper ? own[i] : high, kApart);
      }
      sum_in_warp<kApart / 2>(kept, totals + (upper ? kHalf : 0), upper ? used - kHalf : (used < kHalf ? used : kHalf));
    }
  }

  template <int kMost, class T>
  __device__ static void copy(T* to, const T* from, int count) {
    static_assert(kMost * sizeof(T) % sizeof(int4) == 0 && alignof(T) >= alignof(int));
    const auto addresses = reinterpret_cast<std::uintptr_t>(to) | reinterpret_cast<std::uintptr_t>(from);
    if (count == kMost && addresses % sizeof(int4) == 0) {
      constexpr int kWords = kMost * sizeof(T) / sizeof(int4);
      std::array<int4, divide_up(kWords, kThreads)> words;  // Every load is under way before the first store.
      const auto each = [](auto move) {
#pragma unroll
        for (int i = 0; i < divide_up(kWords, kThreads); ++i) {
          if (kWords % kThreads == 0 || i * kThreads + thread() < kWords) move(i, i * kThreads + thread());
        }
      };
      each([&](int i, int place) { words[i] = reinterpret_cast<const int4*>(from)[place]; });
      each([&](int i, int place) { reinterpret_cast<int4*>(to)[place] = words[i]; });
    } else {
      for (int i = thread(); i < count * static_cast<int>(sizeof(T) / sizeof(int)); i += kThreads)
        reinterpret_cast<int*>(to)[i] = reinterpret_cast<const int*>(from)[i];
    }
  }

  __device__ static int thread() {
    __builtin_assume(threadIdx.x < kThreads);  // Loops of a constant length then unroll.
    return static_cast<int>(threadIdx.x);
  }
};

__device__ inline unsigned long long nanoseconds_now() {
  unsigned long long now = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  return now;
}

template <class Kernel>
__global__ void __launch_bounds__(Kernel::kThreads)
    run_kernel(const __grid_constant__ Kernel kernel, const LaunchScope scope) {
  if (scope.gate != nullptr && !*scope.gate) return;
  auto* span = reinterpret_cast<unsigned long long*>(scope.span);
  if (span != nullptr && threadIdx.x == 0 && blockIdx.x == 0) atomicCAS(&span[0], 0, nanoseconds_now());
  __shared__ ScratchBytes<Kernel> scratch;
  CudaTeam<Kernel::kThreads> team;
  run_team(kernel, team, scratch);
  if (span != nullptr && threadIdx.x == 0) atomicMax(&span[1], nanoseconds_now());
}

class CudaExecutor final : public CudaDevice {
 public:
  using CudaDevice::CudaDevice;

  template <class Kernel>
  void launch(int teams, const Kernel& kernel) {
    if (teams > 0) launch_on(stream(), teams, kernel);
  }

  void wake() override;

 private:
  template <class Kernel>
  void launch_on(cudaStream_t queue, int teams, const Kernel& kernel) {
    cudaLaunchAttribute urgency{};
    urgency.id = cudaLaunchAttributePriority;
    urgency.val.priority = priority();
    const cudaLaunchConfig_t shape{dim3(teams), dim3(Kernel::kThreads), 0, queue, &urgency, priority() != 0 ? 1U : 0U};
    check_cuda(cudaLaunchKernelEx(&shape, run_kernel<Kernel>, kernel, scope()), "launch a kernel");
  }

  void launch_condition(cudaGraphConditionalHandle condition, const bool* flag) override;
};

}  // namespace orrery
