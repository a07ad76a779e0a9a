// RANSAC for the homography between two views. It holds for a camera that turns, whatever its focal lengths, and for
// any two views of a plane.
#pragma once

#include "optim/least_squares.hpp"
#include "pose/consensus.hpp"

namespace orrery {

/// Unit rays, so that a miss is an angle, which also suits a wide lens.
struct RayMatch {
  Vec3 first, second;

  /// The squared sine of the miss.
  ORRERY_HD float miss2(const Mat3& second_from_first) const {
    const Vec3 ray = second_from_first * first;
    const float miss = squared_norm(cross(ray, second)) * quick_inverse(squared_norm(ray));
    return dot(ray, second) > 0 ? miss : 1.0F;
  }
};

struct MatchRun {
  int begin, count;
  float threshold;  ///< In radians.
  std::uint64_t seed;
};

/// Through their projective bases. Nothing if the four would be mirrored or folded over, as most random ones are.
ORRERY_HD Hypothesis<Mat3> homography_through(const std::array<RayMatch, 4>& m) {
  const Mat3 firsts{m[0].first, m[1].first, m[2].first};
  const Mat3 seconds{m[0].second, m[1].second, m[2].second};
  const Mat3 duals = cofactors(firsts);
  const Vec3 from = duals * m[3].first;
  const Vec3 to = cofactors(seconds) * m[3].second;
  const float volume = determinant(firsts);
  if (!(volume * determinant(seconds) > 0 && from.x * to.x > 0 && from.y * to.y > 0 && from.z * to.z > 0))
    return {{}, 0, false};
  const Mat3 homography =
      transpose(seconds) * Mat3{(to.x / from.x) * duals.x, (to.y / from.y) * duals.y, (to.z / from.z) * duals.z};
  return {std::copysign(1 / std::sqrt(inner(homography, homography)), volume) * homography, 0, true};
}

/// One team for each run of matches.
struct FitHomographies {
  static constexpr int kThreads = 256;
  static constexpr int kSamples = 256;  // In a round.
  static constexpr int kMostRounds = 32;
  static constexpr int kMostScored = 512;
  struct Scratch {
    std::array<Hypothesis<Mat3>, kSamples> models;
  };

  const RayMatch* all;
  const MatchRun* runs;
  Hypothesis<Mat3>* fits;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team, Scratch& s) const {
    const MatchRun run = runs[team.index()];
    const RayMatch* matches = all + run.begin;
    const int scored = lesser(run.count, kMostScored);
    const float inverse_threshold2 = 1 / square(run.threshold);
    Hypothesis<Mat3> best{{}, scored * kOutlierCost, false};
    for (int round = 0; round < kMostRounds && run.count >= 4; ++round) {
      team.for_each(kSamples, [&](int sample) {
        Random random(run.seed, round * kSamples + sample);
        const std::array<int, 3> picks = random.three_below(run.count);
        s.models[sample] = homography_through(
            {matches[picks[0]], matches[picks[1]], matches[picks[2]], matches[random.below(run.count)]});
      });
      score_hypotheses(team, s.models.data(), kSamples, scored, [&](const Mat3& model, int i) {
        return truncated_cost(matches[i * run.count / scored].miss2(model) * inverse_threshold2);
      });
      const Hypothesis<Mat3> own = best_hypothesis(team, s.models.data(), kSamples);
      if (own.valid && own.cost < best.cost) best = own;
      // Twenty samples without outliers should have been drawn, since four noisy corners seldom fit the rest well.
      const float inliers = 1 - static_cast<float>(best.cost) / static_cast<float>(scored * kOutlierCost);
      if (square(square(inliers)) * static_cast<float>((round + 1) * kSamples) > 20) break;
    }
    for (int step = 0; step < 6 && best.valid; ++step) best.model = refined(team, matches, run, best.model);
    team.once([&] { fits[team.index()] = best; });
  }

  /// One step of Gauss and Newton's method, with Cauchy's weights.
  template <class Team>
  ORRERY_TEAM static Mat3 refined(Team& team, const RayMatch* matches, const MatchRun& run, const Mat3& model) {
    constexpr float kRidge = 1e-4F;  // Matches in a narrow strip leave the perspective loose.
    auto equations = sum<NormalEquations<8>>(team, run.count, [&](int i, NormalEquations<8>& total) {
      const float error2 = matches[i].miss2(model) / square(run.threshold);
      const Vec3 ray = model * matches[i].first;
      if (!(error2 < 9 && ray.z > 0)) return;
      const Vec2 p = to_plane(ray);
      const Vec2 residual = to_plane(matches[i].second) - p;
      const float weight = robust_weight(2 * error2) * square(square(matches[i].second.z));
      total.add({p.x, p.y, 1, 0, 0, 0, -p.x * p.x, -p.x * p.y}, residual.x, weight);
      total.add({0, 0, 0, p.x, p.y, 1, -p.x * p.y, -p.y * p.y}, residual.y, weight);
    });
    for (int i = 0; i < 8; ++i) equations.lower[NormalEquations<8>::at(i, i)] *= 1 + kRidge;
    const Factorisation<8> factors(equations);
    if (!factors.regular()) return model;
    const std::array<float, 8> h = factors.solve(equations.right);
    return model + Mat3{{h[0], h[1], h[2]}, {h[3], h[4], h[5]}, {h[6], h[7], 0}} * model;
  }
};

}  // namespace orrery
