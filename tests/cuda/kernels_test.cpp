#include <algorithm>

#include "cuda/kernel_cases.hpp"
#include "exec/cpu_executor.hpp"
#include "support/shuffled_executor.hpp"

ORRERY_TEST_KERNELS("cpu-kernels", orrery::CpuExecutor)
ORRERY_TEST_KERNELS("shuffled-kernels", orrery::test::ShuffledExecutor)

namespace orrery::test {

TEST_CASE("the CPU's tuned distances are the portable ones" * doctest::test_suite("cpu-kernels")) {
  Random random(8, 0);
  std::vector<Descriptor> known(100);
  std::array<Descriptor, kCpuQueries> queries{};
  for (Descriptor& descriptor : known) std::ranges::generate(descriptor.words, [&] { return random.bits(); });
  std::copy_n(known.begin() + 20, kCpuQueries, queries.begin());
  for (std::uint64_t& word : queries[3].words) word = ~word;  // 256 from its origin, which a byte cannot hold.
  std::array<Distances, kCpuQueries> distances{};
  const int done = measure_leading_distances(queries, known.data(), 100, distances);
#ifdef __x86_64__
  CHECK(done == (__builtin_cpu_supports("avx2") ? 96 : 0));
#endif
  for (int k = 0; k < kCpuQueries; ++k) {
    Distances expected{};
    for (int i = 0; i < done; ++i)
      expected[i] = static_cast<std::uint8_t>(lesser(hamming_distance(queries[k], known[i]), 255));
    CHECK(distances[k] == expected);
  }
}

}  // namespace orrery::test
