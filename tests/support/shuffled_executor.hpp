// An executor that takes every liberty that the team's contract allows: it shuffles the order of teams and of loops,
// reverses branches, splits reductions, and poisons scratch memory. A kernel that passes on the serial team by luck
// fails here.
#pragma once

#include <array>
#include <cstring>
#include <numeric>
#include <vector>

#include "exec/host_device.hpp"
#include "exec/team.hpp"

namespace orrery::test {

class ShuffledTeam {
 public:
  ShuffledTeam(int index, int count) : index_(index), count_(count) {}

  int index() const { return index_; }
  int count() const { return count_; }

  /// Steps through the indices with a stride that shares no factor with their number.
  template <class Visit>
  void for_each(int count, Visit visit) const {
    if (count <= 0) return;
    int stride = count * 5 / 8 + 1;
    while (std::gcd(stride, count) != 1) ++stride;
    for (int done = 0, i = (index_ + count / 2) % count; done < count; ++done, i = (i + stride) % count) visit(i);
  }

  template <class Visit>
  void for_each(int width, int height, Visit visit) const {
    for_each(width * height, [&](int i) { visit(i % width, i / width); });
  }

  template <class Act>
  void once(Act act) const {
    act();
  }

  static void add(int& total, int amount) { total += amount; }

  template <class T, class Add, class Combine>
  T reduce(int count, const T& identity, Add add, Combine combine) const {
    std::array<T, 3> parts{identity, identity, identity};
    for_each(count, [&](int i) { add(i, parts[i % 3]); });
    return combine(parts[2], combine(parts[0], parts[1]));
  }

  template <class Size, class Emit>
  int scan(int count, Size size, Emit emit) const {
    std::vector<int> offsets(count + 1);
    for_each(count, [&](int i) { offsets[i + 1] = size(i); });
    std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
    for_each(count, [&](int i) {
      if (offsets[i + 1] > offsets[i]) emit(i, offsets[i]);
    });
    return offsets.back();
  }

  template <int kMost, class From, class To, class Convert>
  void map(const From* from, To* to, int count, Convert convert) const {
    std::array<To, kMost> outputs{};
    for_each(count, [&](int i) { outputs.at(i) = convert(from[i], i); });
    for_each(count, [&](int i) { to[i] = outputs[i]; });
  }

 private:
  int index_;
  int count_;
};

class ShuffledExecutor final : public HostDevice {
 public:
  ExecutorKind kind() const override { return ExecutorKind::kShuffled; }

  void side_by_side(std::initializer_list<Enqueue> branches) override {
    for (std::size_t left = branches.size(); left > 0; --left) std::data(branches)[left - 1]();
  }

  template <class Kernel>
  void launch(int teams, const Kernel& kernel) {
    ShuffledTeam(0, 1).for_each(teams, [&](int index) {
      ScratchBytes<Kernel> scratch;
      std::memset(&scratch, 0xFF, sizeof(scratch));  // As floats, these are not numbers.
      ShuffledTeam team(index, teams);
      run_team(kernel, team, scratch);
    });
  }
};

}  // namespace orrery::test
