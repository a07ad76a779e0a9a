// Runs kernels on the CPU: a team is one pool thread, and its primitives are plain loops.
#pragma once

#include <algorithm>
#include <array>
#include <utility>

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

  static void add(int& total, int amount) { total += amount; }

  template <class T, class Add, class Combine>
  T reduce(int count, const T& identity, Add add, Combine combine) const {
    constexpr int kRun = 4096;  // One long sum of floats would round its last terms away.
    T total = identity;
    for (int first = 0; first < count; first += kRun) {
      T part = identity;
      for (int i = first, end = first + std::min(kRun, count - first); i < end; ++i) add(i, part);
      total = first == 0 ? part : combine(total, part);
    }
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

  /// Long structs are turned into columns first: compilers vectorise no loop over them as they are.
  template <int kMost, class From, class To, class Convert>
  void map(const From* from, To* to, int count, Convert convert) const {
    if constexpr (sizeof(From) <= sizeof(Vec3)) {
      for_each(count, [&](int i) { to[i] = convert(from[i], i); });
    } else {
      Columns<From, kMost> inputs;
      Columns<To, kMost> outputs;
      for (int i = 0; i < count; ++i) inputs.set(i, from[i]);
      for_each(count, [&](int i) { outputs.set(i, convert(inputs.get(i), i)); });
      for (int i = 0; i < count; ++i) to[i] = outputs.get(i);
    }
  }

 private:
  /// Structs of floats or of doubles.
  template <class T, int kRows>
  struct Columns {
    using Number = std::conditional_t<alignof(T) == alignof(double), double, float>;
    static constexpr std::size_t kCount = sizeof(T) / sizeof(Number);

    std::array<std::array<Number, kRows>, kCount> columns;

    T get(int row) const {
      return [&]<std::size_t... kIndex>(std::index_sequence<kIndex...>) {
        return std::bit_cast<T>(std::array{columns[kIndex][row]...});
      }
      (std::make_index_sequence<kCount>());
    }

    void set(int row, const T& value) {
      const auto numbers = std::bit_cast<std::array<Number, kCount>>(value);
      [&]<std::size_t... kIndex>(std::index_sequence<kIndex...>) { ((columns[kIndex][row] = numbers[kIndex]), ...); }
      (std::make_index_sequence<kCount>());
    }
  };

  int index_;
  int count_;
};

class CpuExecutor final : public HostDevice {
 public:
  /// As for a ThreadPool.
  explicit CpuExecutor(int threads = 0) : own_pool_(threads), pool_(own_pool_) {}
  explicit CpuExecutor(ThreadPool& shared) : own_pool_(1), pool_(shared) {}

  ExecutorKind kind() const override { return ExecutorKind::kCpu; }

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

  ThreadPool own_pool_;
  ThreadPool& pool_;
};

}  // namespace orrery
