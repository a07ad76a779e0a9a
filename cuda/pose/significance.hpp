// Whether a pose's inliers are more than chance would give.
#pragma once

#include "math/random.hpp"
#include "orrery/pnp.hpp"
#include "pose/refine_pose.hpp"

namespace orrery {

/// Inliers spread evenly over all of them, in scratch memory.
struct InlierSample {
  static constexpr int kMost = 64;

  std::array<Vec3, kMost> points;  ///< In the camera's frame.
  std::array<Vec2, kMost> pixels;  ///< Their projections.
  std::array<int, kMost> rows;
  int count, inliers;

  template <class Team>
  ORRERY_TEAM void gather(Team& team, const PoseProblem& problem, const Rigid& camera_from_world, float max_error_px) {
    const auto inlier = [&](int i) { return problem.error2(camera_from_world, i) < square(max_error_px) ? 1 : 0; };
    // A team of threads scans runs of rows much sooner than single ones.
    constexpr int kRun = 16;
    const int runs = divide_up(problem.count, kRun);
    team.for_each(runs, [&](int run) { run_masks_[run] = 0; });
    team.for_each(problem.count, [&](int i) {
      if (inlier(i) > 0) team.add(run_masks_[i / kRun], 1 << i % kRun);
    });
    const auto size = [&](int run) { return count_bits(static_cast<std::uint64_t>(run_masks_[run])); };
    const int total = sum<int>(team, runs, [&](int run, int& own) { own += size(run); });
    const int taken = lesser(total, kMost);
    team.scan(runs, size, [&](int run, int rank) {
      for (int i = 0; i < kRun; ++i) {
        if ((run_masks_[run] >> i & 1) == 0) continue;
        if (rank * taken % total < taken) rows[rank * taken / total] = run * kRun + i;
        ++rank;
      }
    });
    team.for_each(taken, [&](int i) {
      points[i] = camera_from_world * problem.table.point(rows[i]);
      pixels[i] = project_or(problem.camera, points[i], 0);
    });
    team.once([&] {
      count = taken;
      inliers = total;
    });
  }

 private:
  std::array<int, kSearchedRows / 16> run_masks_;
};

/// How many of the inliers are at different places, since a match that is repeated proves no more than it did once.
template <class Team>
ORRERY_TEAM float distinct_inliers(Team& team, const InlierSample& sample, float max_error_px) {
  const auto distinct = static_cast<float>(sum<int>(team, sample.count, [&](int i, int& total) {
    int copies = 0;
    for (int j = 0; j < i; ++j)
      copies += squared_norm(sample.pixels[i] - sample.pixels[j]) < square(max_error_px) ? 1 : 0;
    total += copies == 0 ? 1 : 0;
  }));
  // From the sample to the whole: by proportion, or by the birthday problem if that gives less.
  const auto sampled = static_cast<float>(sample.count);
  return lesser(distinct * static_cast<float>(sample.inliers) / sampled,
                distinct + distinct * (distinct - 1) / (2 * (sampled - distinct) + 1));
}

/// The chance, per square pixel, that a wrong match falls at an inlier's place. It is even over the image unless the
/// matches crowd there.
template <class Team>
ORRERY_TEAM float chance_density(Team& team, const PoseProblem& problem, const InlierSample& sample,
                                 float max_error_px) {
  constexpr int kRadii = 4;            // From the threshold on, each four times the last.
  constexpr float kCoincidences = 12;  // So few near pairs are no sign of a crowd.
  const auto radius2 = [=](int i) { return square(max_error_px) * static_cast<float>(1 << 4 * i); };
  const Strata others(problem.count, 256, 0);
  const auto near = sum<Sums<kRadii>>(team, others.count(), [&](int other, Sums<kRadii>& total) {
    const int row = others.pick(other);
    const Vec2 pixel = problem.table.pixels[row];
    for (int i = 0; i < sample.count; ++i) {
      const float distance2 = sample.rows[i] == row ? 1e30F : squared_norm(pixel - sample.pixels[i]);
      for (int r = 0; r < kRadii; ++r) total[r] += distance2 < radius2(r) ? 1.0F : 0.0F;
    }
  });
  const Vec2 size = to_vec2(problem.camera.width, problem.camera.height);
  const auto pairs = static_cast<float>(sample.count * (others.count() - 1));
  float density = 1 / (size.x * size.y);
  for (int r = 0; r < kRadii; ++r) {
    if (near[r] > kCoincidences) density = greater(density, near[r] / (pairs * kPi * radius2(r)));
  }
  return density;
}

/// What speaks for a pose: so many independent inliers, with this mean squared error.
struct Evidence {
  float inliers, error2;
};

/// Points on one line leave the turn about it free, however many they are. If most inliers are, they count as three.
template <class Team>
ORRERY_TEAM Evidence discount_line(Team& team, const PoseProblem& problem, const Rigid& camera_from_world,
                                   const InlierSample& sample, float max_error_px, Evidence evidence) {
  constexpr int kTries = 16;
  struct Line {
    Vec3 point, direction;
  };
  const auto line_of = [&](int attempt) {
    const std::array<int, 3> picks = Random(0, attempt).three_below(sample.count);
    return Line{sample.points[picks[0]], normalized(sample.points[picks[1]] - sample.points[picks[0]])};
  };
  const float angle2 = square(max_error_px / problem.camera.fx);
  const auto on = [&](const Line& line, Vec3 point) {
    return squared_norm(cross(point - line.point, line.direction)) < angle2 * square(point.z);
  };
  const int key = least(team, kTries, INT32_MAX, [&](int attempt) {
    const Line line = line_of(attempt);
    int off = 0;
    for (int i = 0; i < sample.count; ++i) off += on(line, sample.points[i]) ? 0 : 1;
    return off * kTries + attempt;
  });
  if (2 * (key / kTries) >= sample.count) return evidence;
  const Line line = line_of(key % kTries);
  const auto off = sum<Sums<2>>(team, problem.count, [&](int i, Sums<2>& total) {
    const float error2 = problem.error2(camera_from_world, i);
    if (error2 < square(max_error_px) && !on(line, camera_from_world * problem.table.point(i)))
      total = total + Sums<2>{{1, error2}};
  });
  return {lesser(evidence.inliers, 3 + off[0]), greater(evidence.error2, off[1] / greater(off[0], 1.0F))};
}

/// The logarithm of how many subsets of random matches would fit as well: the "number of false alarms" of Moisan and
/// Stival (2004). There are C(n, k) subsets, each with C(k, 3) triples of about two poses, and the other 2 (k - 3)
/// coordinates must fall within a ball of squared radius k error2.
ORRERY_HD float log_false_alarms(const Evidence& evidence, int outliers, float density) {
  const auto log_factorial = [](float x) {  // Gosper's form of Stirling's formula, which holds down to zero.
    return x * std::log(greater(x, 1e-9F)) - x + 0.5F * std::log(2 * kPi * x + kPi / 3);
  };
  const float k = evidence.inliers;
  const auto wrong = static_cast<float>(outliers);
  return log_factorial(wrong + k) - log_factorial(wrong) - 2 * log_factorial(k - 3) - std::log(3.0F) +
         (k - 3) * std::log(kPi * density * k * evidence.error2);
}

/// kOk, kDegenerate or kNoConsensus.
template <class Team>
ORRERY_TEAM PnpStatus judge_consensus(Team& team, const PoseProblem& problem, const PoseFit& fit,
                                      const InlierSample& sample, float max_error_px) {
  // One in a million, but four or five matches could seldom meet that. So it is eased where few or none disagree.
  const int outliers = problem.count - sample.inliers;
  const float log_limit = -std::log(10.0F) * static_cast<float>(2 + lesser(outliers, 4));
  constexpr float kLeastErrorPx = 0.01F;
  if (sample.inliers < kMinPoseInliers) return PnpStatus::kNoConsensus;
  const Evidence distinct{distinct_inliers(team, sample, max_error_px),
                          greater(fit.support.error2 / fit.support.inliers, square(kLeastErrorPx))};
  const Evidence evidence = discount_line(team, problem, fit.camera_from_world, sample, max_error_px, distinct);
  if (evidence.inliers < kMinPoseInliers) return PnpStatus::kDegenerate;
  const float density = chance_density(team, problem, sample, max_error_px);
  if (log_false_alarms(evidence, outliers, density) < log_limit) return PnpStatus::kOk;
  return 2 * evidence.inliers < distinct.inliers ? PnpStatus::kDegenerate : PnpStatus::kNoConsensus;
}

}  // namespace orrery
