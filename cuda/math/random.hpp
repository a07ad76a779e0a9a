#pragma once

#include <array>

#include "exec/portable.hpp"

namespace orrery {

/// Counter-based random numbers (SplitMix64): a stream depends on its seed and index alone, never on who ran first.
class Random {
 public:
  ORRERY_HD Random(std::uint64_t seed, std::uint64_t stream) : state_(mix(mix(seed) + stream)) {}

  ORRERY_HD std::uint64_t bits() { return mix(state_ += 0x9E3779B97F4A7C15ULL); }
  /// In [0, 1).
  ORRERY_HD float uniform() { return static_cast<float>(bits() >> 40) * 0x1p-24F; }
  ORRERY_HD float uniform(float low, float high) { return low + (high - low) * uniform(); }
  /// In [0, count).
  ORRERY_HD int below(int count) { return static_cast<int>((bits() >> 32) * static_cast<std::uint64_t>(count) >> 32); }

  /// Three different numbers below `count`, which must be at least three.
  ORRERY_HD std::array<int, 3> three_below(int count) {
    const int a = below(count);
    int b = below(count - 1);
    int c = below(count - 2);
    b += b >= a ? 1 : 0;
    c += c >= (a < b ? a : b) ? 1 : 0;
    c += c >= (a < b ? b : a) ? 1 : 0;
    return {a, b, c};
  }

 private:
  ORRERY_HD static std::uint64_t mix(std::uint64_t z) {
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9ULL;
    z = (z ^ z >> 27) * 0x94D049BB133111EBULL;
    return z ^ z >> 31;
  }

  std::uint64_t state_;
};

/// A fair sample without repeats: it cuts [0, total) into even runs, and picks one number from each.
class Strata {
 public:
  /// All numbers, if there are at most `most`. The product of the two must fit an int.
  ORRERY_HD Strata(int total, int most, std::uint64_t seed)
      : total_(total), most_(most), seed_(static_cast<std::uint32_t>(seed)) {}

  ORRERY_HD int count() const { return total_ < most_ ? total_ : most_; }

  ORRERY_HD int pick(int run) const {
    if (total_ <= most_) return run;
    const int first = run * total_ / most_;
    const int length = (run + 1) * total_ / most_ - first;
    const std::uint32_t mixed = (seed_ + static_cast<std::uint32_t>(run)) * 0x9E3779B1U;
    return first +
           static_cast<int>(((mixed ^ mixed >> 15) * 0x85EBCA6BU >> 16) * static_cast<std::uint32_t>(length) >> 16);
  }

  ORRERY_HD int run_of(int number) const { return total_ <= most_ ? number : ((number + 1) * most_ - 1) / total_; }
  ORRERY_HD bool takes(int number) const { return pick(run_of(number)) == number; }

 private:
  int total_, most_;
  std::uint32_t seed_;
};

}  // namespace orrery
