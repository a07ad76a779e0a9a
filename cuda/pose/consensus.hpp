// Scoring hypotheses against matches: what the RANSACs for a pose and for a rotation have in common.
#pragma once

#include "exec/team.hpp"
#include "math/random.hpp"
#include "orrery/pnp.hpp"
#include "pose/match_table.hpp"

namespace orrery {

/// Costs are integers, so that their sums do not depend on the order of addition.
constexpr int kOutlierCost = 255;

template <class Model>
struct Hypothesis {
  Model model;
  int cost;
  bool valid;
};

/// For a squared error in units of the threshold. What is not a number is an outlier.
ORRERY_HD int truncated_cost(float error2) { return static_cast<int>(kOutlierCost * (error2 < 1 ? error2 : 1.0F)); }

/// Adds `cost(model, match)` over all matches to the cost of each valid hypothesis.
template <class Team, class Model, class Cost>
ORRERY_TEAM void score_hypotheses(Team& team, Hypothesis<Model>* hypotheses, int count, int matches, Cost cost) {
  constexpr int kChunk = 64;
  team.for_each(count, divide_up(matches, kChunk), [&](int index, int chunk) {
    Hypothesis<Model>& hypothesis = hypotheses[index];
    if (!hypothesis.valid) return;
    const Model model = hypothesis.model;
    const int end = lesser((chunk + 1) * kChunk, matches);
    int total = 0;
    for (int match = chunk * kChunk; match < end; ++match) total += cost(model, match);
    team.add(hypothesis.cost, total);
  });
}

/// The valid hypothesis of least cost, or an invalid one if there is none. `count` is at least one.
template <class Team, class Model>
ORRERY_TEAM Hypothesis<Model> best_hypothesis(Team& team, const Hypothesis<Model>* hypotheses, int count) {
  constexpr int kNever = 0x7FFFFFFF;
  return hypotheses[cheapest(team, count, [&](int i) { return hypotheses[i].valid ? hypotheses[i].cost : kNever; })];
}

/// A few matches in scratch memory, for many poses to be scored on.
struct alignas(32) MatchTile {
  static constexpr int kRows = 256;

  std::array<float, kRows> x, y, z, u, v;

  ORRERY_HD void set(int i, Vec3 point, Vec2 pixel) {
    x[i] = point.x;
    y[i] = point.y;
    z[i] = point.z;
    u[i] = pixel.x;
    v[i] = pixel.y;
  }

  template <class Team>
  ORRERY_TEAM void fill(Team& team, const MatchTable& table, const Strata& rows) {
    team.for_each(rows.count(), [&](int i) {
      const int row = rows.pick(i);
      set(i, table.point(row), table.pixels[row]);
    });
  }

  /// Adds `cost(squared error in pixels)` over the first `rows` to the cost of each pose.
  template <class Team, class Cost>
  ORRERY_TEAM void score(Team& team, const Camera& camera, Hypothesis<Rigid>* poses, int count, int rows,
                         Cost cost) const {
    with_simplest_model(camera, [&](const auto model) {
      score_hypotheses(team, poses, count, rows, [&](const Rigid& camera_from_world, int i) {
        return cost(squared_norm(reprojection_error(model, camera_from_world * Vec3{x[i], y[i], z[i]}, {u[i], v[i]})));
      });
    });
  }
};

}  // namespace orrery
