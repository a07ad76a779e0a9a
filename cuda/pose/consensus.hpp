// What the RANSACs for a pose and for a rotation have in common.
#pragma once

#include "exec/team.hpp"
#include "math/vector.hpp"

namespace orrery {

/// Costs are integers, so that their sums do not depend on the order of addition.
constexpr int kOutlierCost = 255;

/// What changes from frame to frame. In device memory.
struct RansacOptions {
  float max_error_px = 4;  ///< Four times a typical detector's noise.
  std::uint64_t seed = 0;
};

template <class Model>
struct Hypothesis {
  Model model;
  int cost;
  bool valid;
};

/// The truncated squared distance between `ray` and a point of the plane z = 1. A ray that points backwards is an
/// outlier.
ORRERY_HD int truncated_cost(Vec3 ray, Vec2 observed, float inverse_threshold2) {
  const float error2 = squared_norm(to_plane(ray) - observed) * inverse_threshold2;
  const float in_front = ray.z > 0 ? error2 : 1.0F;
  return static_cast<int>(kOutlierCost * (in_front < 1 ? in_front : 1.0F));
}

/// Adds `cost(model, match)` over all matches to the cost of each valid hypothesis.
template <class Team, class Model, class Cost>
ORRERY_TEAM void score_hypotheses(Team& team, Hypothesis<Model>* hypotheses, int count, int matches, Cost cost) {
  constexpr int kChunk = 64;
  team.for_each(count * divide_up(matches, kChunk), [&](int job) {
    Hypothesis<Model>& hypothesis = hypotheses[job % count];
    if (!hypothesis.valid) return;
    const Model model = hypothesis.model;
    const int first = job / count * kChunk;
    const int end = lesser(first + kChunk, matches);
    int total = 0;
    for (int match = first; match < end; ++match) total += cost(model, match);
    atomic_add(hypothesis.cost, total);
  });
}

/// The valid hypothesis of least cost, or an invalid one if there is none. `count` is at least one.
template <class Team, class Model>
ORRERY_TEAM Hypothesis<Model> best_hypothesis(Team& team, const Hypothesis<Model>* hypotheses, int count) {
  constexpr int kNever = 0x7FFFFFFF;
  return hypotheses[cheapest(team, count, [&](int i) { return hypotheses[i].valid ? hypotheses[i].cost : kNever; })];
}

}  // namespace orrery
