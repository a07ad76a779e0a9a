// Multi-index hashing (Norouzi et al., 2012): descriptors that are near each other agree in some short run of bits.
#pragma once

#include <numeric>
#include <vector>

#include "features/feature.hpp"

namespace orrery {

class DescriptorIndex {
 public:
  /// With more `bits` in a run, it tells more descriptors apart, and misses more of those that are near.
  DescriptorIndex(std::vector<Descriptor> descriptors, int bits)
      : descriptors_(std::move(descriptors)), bits_(bits), per_word_(64 / bits), begins_((tables() << bits) + 1) {
    const auto for_each_entry = [&](auto visit) {
      for (int table = 0; table < tables(); ++table) {
        for (int i = 0; i < std::ssize(descriptors_); ++i) visit(i, bucket_of(descriptors_[i], table));
      }
    };
    for_each_entry([&](int /*i*/, int bucket) { ++begins_[bucket + 1]; });
    std::partial_sum(begins_.begin(), begins_.end(), begins_.begin());
    entries_.resize(begins_.back());
    std::vector<int> next = begins_;
    for_each_entry([&](int i, int bucket) { entries_[next[bucket]++] = i; });
  }

  /// Calls `visit(index, distance)` for most of those that are so near, some more than once.
  template <class Visit>
  void search(const Descriptor& query, int max_distance, Visit visit) const {
    constexpr int kMostRead = 32;  // Of a bucket.
    for (int table = 0; table < tables(); ++table) {
      const int bucket = bucket_of(query, table);
      const int step = 1 + (begins_[bucket + 1] - begins_[bucket]) / kMostRead;
      for (int k = begins_[bucket]; k < begins_[bucket + 1]; k += step) {
        if (const int distance = hamming_distance(query, descriptors_[entries_[k]]); distance <= max_distance)
          visit(entries_[k], distance);
      }
    }
  }

 private:
  int tables() const { return 4 * per_word_; }

  int bucket_of(const Descriptor& descriptor, int table) const {
    const std::uint64_t word = descriptor.words.at(table / per_word_);
    return (table << bits_) + static_cast<int>(word >> (table % per_word_ * bits_) & ((1U << bits_) - 1));
  }

  std::vector<Descriptor> descriptors_;
  int bits_, per_word_;
  std::vector<int> begins_, entries_;
};

}  // namespace orrery
