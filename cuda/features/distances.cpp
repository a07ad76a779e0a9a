#include "features/distances.hpp"

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace orrery {

#ifdef __x86_64__
namespace {

// A block is transposed, so that one register holds the same four bits of 32 descriptors. One shuffle then looks up how
// many of those differ from the query's, as in André, Kermarrec and Le Scouarnec's fast scan (2015).
constexpr int kBlock = 32;
constexpr std::size_t kNibbles = 2 * sizeof(Descriptor);
constexpr std::size_t kLane = 16;
constexpr std::size_t kGroup = 8;  // Queries whose sums stay in registers.
static_assert(kCpuQueries % kGroup == 0);

struct Bytes {
  __m256i all;
};
using Nibbles = std::array<Bytes, kNibbles>;

[[gnu::target("avx2")]] void tabulate(const Descriptor& query, Nibbles& tables) {
  const __m256i counts = _mm256_broadcastsi128_si256(_mm_setr_epi8(0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4));
  const __m256i values =
      _mm256_broadcastsi128_si256(_mm_setr_epi8(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15));
  for (std::size_t j = 0; j < kNibbles; ++j) {
    const auto own = static_cast<char>(query.words[j / 16] >> (j % 16 * 4) & 15);
    tables[j].all = _mm256_shuffle_epi8(counts, _mm256_xor_si256(values, _mm256_set1_epi8(own)));
  }
}

[[gnu::target("avx2")]] void transpose(const Descriptor* block, Nibbles& nibbles) {
  const __m256i low = _mm256_set1_epi8(15);
  for (std::size_t half = 0; half < 2; ++half) {
    const auto lane = [&](std::size_t i) { return reinterpret_cast<const __m128i*>(&block[i].words[2 * half]); };
    std::array<Bytes, kLane> rows;
    for (std::size_t i = 0; i < kLane; ++i) rows[i].all = _mm256_loadu2_m128i(lane(i + kLane), lane(i));
    for (int round = 0; round < 4; ++round) {
      const std::array<Bytes, kLane> last = rows;
      for (std::size_t i = 0; i < kLane / 2; ++i) {
        rows[2 * i].all = _mm256_unpacklo_epi8(last[i].all, last[i + kLane / 2].all);
        rows[2 * i + 1].all = _mm256_unpackhi_epi8(last[i].all, last[i + kLane / 2].all);
      }
    }
    for (std::size_t i = 0; i < kLane; ++i) {
      nibbles[2 * (half * kLane + i)].all = _mm256_and_si256(rows[i].all, low);
      nibbles[2 * (half * kLane + i) + 1].all = _mm256_and_si256(_mm256_srli_epi16(rows[i].all, 4), low);
    }
  }
}

[[gnu::target("avx2")]] int measure_blocks(const std::array<Descriptor, kCpuQueries>& queries, const Descriptor* known,
                                           int count, std::array<Distances, kCpuQueries>& distances) {
  std::array<Nibbles, kCpuQueries> tables;
  for (std::size_t k = 0; k < queries.size(); ++k) tabulate(queries[k], tables[k]);
  int first = 0;
  for (Nibbles nibbles; first + kBlock <= count; first += kBlock) {
    transpose(&known[first], nibbles);
    for (std::size_t group = 0; group < queries.size(); group += kGroup) {
      std::array<Bytes, kGroup> sums{};
#pragma GCC unroll 4
      for (std::size_t j = 0; j < kNibbles; ++j) {
        for (std::size_t k = 0; k < kGroup; ++k)
          sums[k].all = _mm256_adds_epu8(sums[k].all, _mm256_shuffle_epi8(tables[group + k][j].all, nibbles[j].all));
      }
      for (std::size_t k = 0; k < kGroup; ++k)
        _mm256_storeu_si256(reinterpret_cast<__m256i*>(&distances[group + k][first]), sums[k].all);
    }
  }
  return first;
}

}  // namespace
#endif

int measure_leading_distances([[maybe_unused]] const std::array<Descriptor, kCpuQueries>& queries,
                              [[maybe_unused]] const Descriptor* known, [[maybe_unused]] int count,
                              [[maybe_unused]] std::array<Distances, kCpuQueries>& distances) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2")) return measure_blocks(queries, known, count, distances);
#endif
  return 0;
}

}  // namespace orrery
