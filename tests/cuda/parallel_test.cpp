// The pool that the host's loops share.
#include "exec/parallel.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <latch>
#include <stdexcept>

namespace orrery::test {

TEST_SUITE_BEGIN("math");

TEST_CASE("the host's loops visit each index once, when nested and when two threads run them") {
  constexpr int kSide = 20;
  constexpr int kRounds = 200;
  const auto count_visits = [](std::vector<int>& visits) {
    visits.resize(std::size_t{kSide} * kSide);
    for (int round = 0; round < kRounds; ++round)
      in_parallel(kSide, 2,
                  [&](int row) { in_parallel(kSide, 2, [&](int column) { ++visits[row * kSide + column]; }); });
  };
  std::array<std::vector<int>, 2> visits;
  {
    const std::jthread other([&] { count_visits(visits[0]); });
    count_visits(visits[1]);
  }
  for (const std::vector<int>& own : visits) CHECK(std::ranges::count(own, kRounds) == kSide * kSide);
}

TEST_CASE("a thread that is idle helps with a loop within a loop") {
  ThreadPool pool(2);
  std::latch both(2);  // Neither range of the inner loop ends unless the other has begun.
  std::atomic<int> ended = 0;
  pool.run(2, [&](int outer, int /*end*/) {
    if (outer == 0)
      pool.run(2, [&](int begin, int end) {
        both.arrive_and_wait();
        ended += end - begin;
      });
  });
  CHECK(ended == 2);
}

TEST_CASE("a failure in such a loop reaches its caller") {
  const auto fail_once = [](int i) {
    if (i == 77) throw std::runtime_error("no memory");
  };
  CHECK_THROWS_WITH(in_parallel(100, 2, fail_once), "no memory");
}

TEST_SUITE_END();

}  // namespace orrery::test
