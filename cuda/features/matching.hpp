// Brute-force matching of a frame's features against several references at once.
#pragma once

#include "exec/device.hpp"
#include "exec/team.hpp"
#include "features/distances.hpp"

namespace orrery {

constexpr float kMaxMatchRatio = 0.8F;  ///< Of a match's distance to its rival's.
/// A reference holds the same spot at several scales. Within this many of its pixels, a second match is no rival.
constexpr float kSameSpot = 6;

/// Features to match against: those of a target or of a keyframe. With a count of zero it costs nothing.
struct Reference {
  const Feature* features;
  const Descriptor* descriptors;
  int count;
};

/// For each feature of the frame, its match in one reference, or -1. Left as it is if the reference is empty.
using Matches = std::array<int, kMaxFeatures>;

/// `kTeams` for each reference. A team takes a few features, so that a reference is read less often.
template <bool kCpu>
struct MatchFeatures {
  static constexpr int kThreads = 128;
  static constexpr int kQueries = kCpu ? kCpuQueries : 4;
  static constexpr int kTeams = kMaxFeatures / kQueries;
  static constexpr int kMaxDistance = 64;
  static constexpr int kFar = 255;
  static constexpr int kRun = 32;
  static_assert(kMaxReferenceFeatures % kRun == 0 && kMaxFeatures % kQueries == 0);

  /// The least distance in each run. Hardly any run has a candidate.
  using Runs = std::array<std::uint8_t, kMaxReferenceFeatures / kRun>;

  struct Scratch {
    std::array<Distances, kQueries> distances;
    std::array<Runs, kQueries> nearest;
  };

  const FeatureSet* frame;
  const Reference* references;
  Matches* matches;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team, Scratch& s) const {
    const Reference reference = references[team.index() / kTeams];
    const int first = team.index() % kTeams * kQueries;
    if (first >= frame->count || reference.count == 0) return;
    std::array<Descriptor, kQueries> queries;
    for (int k = 0; k < kQueries; ++k) queries[k] = frame->descriptors[first + k];
    int done = 0;
    if constexpr (kCpu) done = measure_leading_distances(queries, reference.descriptors, reference.count, s.distances);
    team.for_each(reference.count - done, [&](int i) {
      const Descriptor known = reference.descriptors[done + i];
      for (int k = 0; k < kQueries; ++k)
        s.distances[k][done + i] = static_cast<std::uint8_t>(lesser(hamming_distance(queries[k], known), kFar));
    });
    team.for_each(divide_up(reference.count, kRun) * kRun - reference.count, [&](int i) {
      for (Distances& distances : s.distances) distances[reference.count + i] = kFar;
    });
    const int runs = divide_up(reference.count, kRun);
    team.for_each(runs, kQueries, [&](int run, int k) {
      std::uint8_t nearest = kFar;
      for (int i = 0; i < kRun; ++i) nearest = lesser(nearest, s.distances[k][run * kRun + i]);
      s.nearest[k][run] = nearest;
    });
    team.for_each(lesser(kQueries, frame->count - first), [&](int k) {
      matches[team.index() / kTeams][first + k] = choose(s.distances[k], s.nearest[k], runs, reference.features);
    });
  }

  ORRERY_HD static int choose(const Distances& distances, const Runs& nearest, int runs, const Feature* features) {
    constexpr int kIndexBits = 16;
    int key = kFar << kIndexBits;
    for (int run = 0; run < runs; ++run) key = lesser(key, nearest[run] << kIndexBits | run);
    const int distance = key >> kIndexBits;
    if (distance > kMaxDistance) return -1;
    int best = (key & ((1 << kIndexBits) - 1)) * kRun;
    while (distances[best] != distance) ++best;
    const Feature spot = features[best];
    const int too_close = static_cast<int>(static_cast<float>(distance) / kMaxMatchRatio);
    for (int run = 0; run < runs; ++run) {
      for (int i = run * kRun; nearest[run] <= too_close && i < (run + 1) * kRun; ++i) {
        if (distances[i] <= too_close && norm(features[i].pixel - spot.pixel) > kSameSpot * spot.scale) return -1;
      }
    }
    return best;
  }
};

void enqueue_matching(Device& device, const FeatureSet* frame, const Reference* references, int count,
                      Matches* matches);

}  // namespace orrery
