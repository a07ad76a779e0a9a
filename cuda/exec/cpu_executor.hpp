// Runs kernels on the CPU: a team is one pool thread, and its primitives are plain loops.
#pragma once

#include "exec/host_device.hpp"
#include "exec/team.hpp"
#include "exec/thread_pool.hpp"

// Iterations of a for_each are independent by contract, which the vectoriser cannot prove through pointers.
#if defined(__GNUC__) && !defined(__clang__)
#define ORRERY_INDEPENDENT _Pragma("GCC ivdep")
#else
#define ORRERY_INDEPENDENT
#endif

namespace orrery {

class CpuTeam {
 public:
  CpuTeam(int index, int count) : index_(index), count_(count) {}

  int index() const { return index_; }
  int count() const { return count_; }

  template <class Visit>
  void for_each(int count, Visit visit) const {
    ORRERY_INDEPENDENT
    for (int i = 0; i < count; ++i) visit(i);
  }

  template <class Visit>
  void for_each(int width, int height, Visit visit) const {
    for (int y = 0; y < height; ++y) {
      ORRERY_INDEPENDENT
      for (int x = 0; x < width; ++x) visit(x, y);
    }
  }

  template <class Act>
  void once(Act act) const {
    act();
  }

  template <class T, class Add, class Combine>
  T reduce(int count, const T& identity, Add add, Combine /*combine*/) const {
    T total = identity;
    for (int i = 0; i < count; ++i) add(i, total);
    return total;
  }

  template <class Size, class Emit>
  int scan(int count, Size size, Emit emit) const {
    int total = 0;
    for (int i = 0; i < count; ++i) {
      const int own = size(i);
      if (own > 0) emit(i, total);
      total += own;
    }
    return total;
  }

 private:
  int index_;
  int count_;
};

class CpuExecutor final : public HostDevice {
 public:
  template <class Kernel>
  void launch(int teams, const Kernel& kernel) {
    pool_.run(teams, [&](int begin, int end) {
#ifdef __x86_64__
      if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return run_avx2(kernel, begin, end, teams);
#endif
      run(kernel, begin, end, teams);
    });
  }

 private:
  /// Takes the kernel by value: the compiler then knows that no store changes its views.
  template <class Kernel>
  static void run(const Kernel kernel, int begin, int end, int teams) {
    ScratchBytes<Kernel> scratch;
    for (int index = begin; index < end; ++index) {
      CpuTeam team(index, teams);
      run_team(kernel, team, scratch);
    }
  }

#ifdef __x86_64__
  /// The same code, inlined whole and compiled for the wider instruction set.
  template <class Kernel>
  [[gnu::target("avx2,fma,popcnt"), gnu::flatten]] static void run_avx2(const Kernel& kernel, int begin, int end,
                                                                        int teams) {
    run(kernel, begin, end, teams);
  }
#endif

  ThreadPool pool_;
};

}  // namespace orrery
