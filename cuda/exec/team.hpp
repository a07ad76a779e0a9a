// The kernel model, and the primitives that are built from a team's own.
//
// A kernel is a struct of views with `kThreads`, CUDA's block size, and a call operator that takes a team, and also a
// `Scratch&` if the kernel declares that type. Every kind of team offers:
//
//   index(), count()                 which of the launch's teams this is
//   for_each(n, f(i))                in any order
//   for_each(width, height, f(x, y))
//   once(f())
//   add(total, amount)               within a 2D for_each, to an int that only calls with this x add to
//   reduce(n, identity, add(i, T&), combine(T, T))
//   scan(n, size(i), emit(i, offset))   offsets in the order of i; returns the total
//   map<kMost>(from, to, n, f(from[i], i))   sets to[i], for n <= kMost structs of numbers; `to` may be `from`
//
// Code outside these calls runs in every thread of the team, so it may read memory but must write only its own
// variables, and must take the same branches everywhere. Each call is a barrier, before and after. Scratch starts
// undefined. Teams of one launch must not read what another writes.
#pragma once

#include <cstddef>

#include "exec/portable.hpp"

namespace orrery {

template <class Kernel>
concept HasScratch = requires {
  typename Kernel::Scratch;
};

/// Raw memory for a kernel's scratch.
template <class Kernel>
struct alignas(32) ScratchBytes {
  static constexpr std::size_t size() {
    if constexpr (HasScratch<Kernel>) {
      return sizeof(typename Kernel::Scratch);
    } else {
      return 1;
    }
  }
  unsigned char bytes[size()];  // NOLINT(modernize-avoid-c-arrays): shared memory must have no constructor
};

template <class Kernel, class Team>
ORRERY_TEAM void run_team(const Kernel& kernel, Team& team, ScratchBytes<Kernel>& scratch) {
  if constexpr (HasScratch<Kernel>) {
    kernel(team, *reinterpret_cast<typename Kernel::Scratch*>(scratch.bytes));
  } else {
    kernel(team);
  }
}

ORRERY_HD constexpr int divide_up(int count, int step) { return count / step + (count % step > 0 ? 1 : 0); }

/// A kernel's argument that the host knows, where the kernel could also take a pointer to device memory.
template <class T>
struct ByValue {
  T value;

  ORRERY_HD const T& operator*() const { return value; }
};

struct Plus {
  template <class T>
  ORRERY_HD T operator()(const T& a, const T& b) const {
    return a + b;
  }
};

struct Lesser {
  template <class T>
  ORRERY_HD T operator()(T a, T b) const {
    return b < a ? b : a;
  }
};

/// A struct says so if it is nothing but floats, which its + adds one by one. CUDA sums those faster.
template <class T>
concept OnlyFloats = T::kOnlyFloats;

/// The total that `add(i, total)` builds up from zero.
template <class T, class Team, class Add>
ORRERY_TEAM T sum(Team& team, int count, Add add) {
  return team.reduce(count, T{}, add, Plus{});
}

/// The least `key(i)`, or `none` if that is less.
template <class T, class Team, class Key>
ORRERY_TEAM T least(Team& team, int count, T none, Key key) {
  return team.reduce(
      count, none, [&](int i, T& best) { best = Lesser{}(best, key(i)); }, Lesser{});
}

/// The first i with the least non-negative `cost(i)`, or -1 if `count` is zero.
template <class Team, class Cost>
ORRERY_TEAM int cheapest(Team& team, int count, Cost cost) {
  const std::uint64_t key = least(team, count, ~std::uint64_t{0}, [&](int i) {
    return static_cast<std::uint64_t>(cost(i)) << 32 | static_cast<std::uint64_t>(i);
  });
  return static_cast<int>(static_cast<std::uint32_t>(key));
}

/// Copies this team's share of an array.
template <class Team, class T>
ORRERY_TEAM void copy_share(Team& team, T* to, const T* from, int count) {
  const int share = divide_up(count, team.count());
  const int first = team.index() * share;
  team.for_each(count - first < share ? count - first : share, [=](int i) { to[first + i] = from[first + i]; });
}

constexpr int kRowsPerTeam = 2;

ORRERY_HD constexpr int teams_for_rows(int height) { return divide_up(height, kRowsPerTeam); }

/// Calls `visit(x, y)` for this team's share of an image, in a launch of `teams_for_rows(height)` teams.
template <class Team, class Visit>
ORRERY_TEAM void for_each_pixel(Team& team, int width, int height, Visit visit) {
  const int top = team.index() * kRowsPerTeam;
  const int rows = height - top < kRowsPerTeam ? height - top : kRowsPerTeam;
  team.for_each(width, rows, [=](int x, int y) { visit(x, top + y); });
}

}  // namespace orrery
