// What lets one source compile for both CUDA and the CPU.
#pragma once

#include <atomic>
#include <bit>
#include <cstdint>

#include "orrery/geometry.hpp"

/// A function that takes a team, and so runs only inside a kernel. Left as a call, a kernel's member would reach its
/// arguments through a pointer into the driver's own memory, which is slow, and which memcheck reports.
#ifdef __CUDACC__
#define ORRERY_TEAM __device__ __forceinline__
#else
#define ORRERY_TEAM inline
#endif

/// Before a short loop of a fixed length. The CPU vectorises only the innermost loop, which must be the team's.
#if defined(__CUDA_ARCH__)
#define ORRERY_UNROLL _Pragma("unroll")
#elif defined(__CUDACC__)
#define ORRERY_UNROLL
#else
#define ORRERY_UNROLL _Pragma("GCC unroll 32")
#endif

namespace orrery {

ORRERY_HD int count_bits(std::uint64_t bits) {
#ifdef __CUDA_ARCH__
  return __popcll(bits);
#else
  return std::popcount(bits);
#endif
}

/// The bits of a float. Non-negative floats sort as their bits do.
ORRERY_HD int float_bits(float value) {
#ifdef __CUDA_ARCH__
  return __float_as_int(value);
#else
  return std::bit_cast<int>(value);
#endif
}

/// 1 / value to within one unit in the last place. A GPU's exact division takes several times as long.
ORRERY_HD float quick_inverse(float value) {
#ifdef __CUDA_ARCH__
  asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(value));
  return value;
#else
  return 1 / value;
#endif
}

/// Returns nothing, so that no result can depend on the order of the additions.
ORRERY_HD void atomic_add(int& total, int amount) {
#ifdef __CUDA_ARCH__
  atomicAdd(&total, amount);
#else
  std::atomic_ref<int>(total).fetch_add(amount, std::memory_order_relaxed);
#endif
}

ORRERY_HD void atomic_max(int& most, int value) {
#ifdef __CUDA_ARCH__
  atomicMax(&most, value);
#else
  const std::atomic_ref<int> shared(most);
  for (int seen = shared.load(std::memory_order_relaxed); seen < value;)
    if (shared.compare_exchange_weak(seen, value, std::memory_order_relaxed)) return;
#endif
}

}  // namespace orrery
