// The CPU's tuned twin of a loop over `hamming_distance`.
#pragma once

#include "features/feature.hpp"

namespace orrery {

constexpr int kMaxReferenceFeatures = 6144;
constexpr int kCpuQueries = 16;

/// Of one query from each known descriptor, and at most 255.
using Distances = std::array<std::uint8_t, kMaxReferenceFeatures>;

/// Returns how many of the first `known` it did: whole blocks of 32, and none on a processor without AVX2.
int measure_leading_distances(const std::array<Descriptor, kCpuQueries>& queries, const Descriptor* known, int count,
                              std::array<Distances, kCpuQueries>& distances);

}  // namespace orrery
