// Brute-force matching of a frame's features against several references at once.
#pragma once

#include "exec/team.hpp"
#include "features/feature.hpp"

namespace orrery {

constexpr int kMaxReferenceFeatures = 6144;

/// Features to match against: those of a target or of a keyframe. With a count of zero it costs nothing.
struct Reference {
  const Feature* features;
  const Descriptor* descriptors;
  int count;
};

/// For each feature of the frame, its match in one reference, or -1. Left as it is if the reference is empty.
using Matches = std::array<int, kMaxFeatures>;

/// One team for each pair of a reference and a feature.
struct MatchFeatures {
  static constexpr int kThreads = 128;
  static constexpr int kMaxDistance = 64;
  static constexpr float kMaxRatio = 0.8F;
  /// A reference holds the same spot at several scales. Within this many of its pixels, a second match is no rival.
  static constexpr float kSameSpot = 6;
  struct Scratch {
    std::array<std::int16_t, kMaxReferenceFeatures> distances;
  };

  const FeatureSet* frame;
  const Reference* references;
  Matches* matches;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team, Scratch& s) const {
    const int query = team.index() % kMaxFeatures;
    if (query >= frame->count || references[team.index() / kMaxFeatures].count == 0) return;
    const int match = find(team, s, frame->descriptors[query], references[team.index() / kMaxFeatures]);
    team.once([&] { matches[team.index() / kMaxFeatures][query] = match; });
  }

  template <class Team>
  ORRERY_TEAM static int find(Team& team, Scratch& s, const Descriptor query, const Reference reference) {
    constexpr int kIndexBits = 16;
    constexpr int kFar = 256;
    constexpr int kRun = 32;
    static_assert(kMaxReferenceFeatures % kRun == 0);
    const int runs = divide_up(reference.count, kRun);
    team.for_each(runs * kRun - reference.count, [&](int i) { s.distances[reference.count + i] = kFar; });
    team.for_each(reference.count, [&](int i) {
      s.distances[i] = static_cast<std::int16_t>(hamming_distance(query, reference.descriptors[i]));
    });
    const int key =
        least(team, reference.count, kFar << kIndexBits, [&](int i) { return s.distances[i] << kIndexBits | i; });
    const int distance = key >> kIndexBits;
    if (distance > kMaxDistance) return -1;
    const int best = key & ((1 << kIndexBits) - 1);
    const Feature spot = reference.features[best];
    const int too_close = static_cast<int>(static_cast<float>(distance) / kMaxRatio);
    const int rivals = sum<int>(team, runs, [&](int run, int& total) {
      std::int16_t nearest = kFar;  // Hardly any run has a candidate, and this test vectorises.
      for (int i = 0; i < kRun; ++i) nearest = lesser(nearest, s.distances[run * kRun + i]);
      for (int i = run * kRun; i < (run + 1) * kRun && nearest <= too_close; ++i) {
        total += s.distances[i] <= too_close && norm(reference.features[i].pixel - spot.pixel) > kSameSpot * spot.scale
                     ? 1
                     : 0;
      }
    });
    return rivals == 0 ? best : -1;
  }
};

template <class Executor>
void enqueue_matching(Executor& executor, const FeatureSet* frame, const Reference* references, int count,
                      Matches* matches) {
  executor.launch(count * kMaxFeatures, MatchFeatures{frame, references, matches});
}

}  // namespace orrery
