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
  std::array<Vec2, kMost> pixels, projections;
  std::array<int, kMost> rows;
  int count, inliers;

  template <class Team>
  ORRERY_TEAM void gather(Team& team, const PoseProblem& problem, const Rigid& camera_from_world, float max_error_px) {
    team.for_each(problem.count,
                  [&](int i) { flags_[i] = problem.error2(camera_from_world, i) < square(max_error_px) ? 1 : 0; });
    const int total = sum<int>(team, problem.count, [&](int i, int& own) { own += flags_[i]; });
    const Strata ranks(total, kMost, 0);
    const int taken = ranks.count();
    constexpr int kRun = 16;  // A team of threads scans runs of rows much sooner than single ones.
    const auto end = [&](int run) { return lesser((run + 1) * kRun, problem.count); };
    team.scan(
        divide_up(problem.count, kRun),
        [&](int run) {
          int size = 0;
          for (int i = run * kRun; i < end(run); ++i) size += flags_[i];
          return size;
        },
        [&](int run, int rank) {
          for (int i = run * kRun; i < end(run); rank += flags_[i++]) {
            if (holds(i) && ranks.takes(rank)) rows[ranks.run_of(rank)] = i;
          }
        });
    team.for_each(taken, [&](int i) {
      points[i] = camera_from_world * problem.table.point(rows[i]);
      pixels[i] = problem.table.pixels[rows[i]];
      projections[i] = project_or(problem.camera, points[i], 0);
    });
    team.once([&] {
      count = taken;
      inliers = total;
    });
  }

  /// Whether a row is an inlier, sampled or not.
  ORRERY_HD bool holds(int row) const { return flags_[row] != 0; }

 private:
  std::array<std::uint8_t, kSearchedRows> flags_;
};

/// How many of the inliers are at different places, since a match that is repeated proves no more than it did once.
template <class Team>
ORRERY_TEAM float distinct_inliers(Team& team, const InlierSample& sample, float max_error_px) {
  const auto distinct = sum<float>(team, sample.count, [&](int i, float& total) {
    float copies = 0;
    for (int j = 0; j < sample.count; ++j) {
      const float apart2 = lesser(squared_norm(sample.pixels[i] - sample.pixels[j]),
                                  squared_norm(sample.projections[i] - sample.projections[j]));
      copies += apart2 < square(max_error_px) ? 1.0F : 0.0F;
    }
    total += 1 / copies;
  });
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
    const float itself2 = sample.holds(row) ? square(max_error_px) : 0;  // An inlier and its copies are no crowd.
    for (int i = 0; i < sample.count; ++i) {
      const float distance2 = squared_norm(pixel - sample.pixels[i]);
      const float weight = distance2 < itself2 ? 0.0F : 1.0F;
      for (int r = 0; r < kRadii; ++r) total[r] += distance2 < radius2(r) ? weight : 0.0F;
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

/// Points on one line leave the turn about it free, however many they are. If most inliers are, they count for the
/// five coordinates that they fix.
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
  float angle2 = square(max_error_px / problem.camera.fx);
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
  // Of a few random points, three are often that near a line. So three must be much nearer.
  if (sample.count - key / kTries == 3) angle2 *= square(0.05F);
  const Line line = line_of(key % kTries);
  const auto off = sum<Sums<2>>(team, problem.count, [&](int i, Sums<2>& total) {
    const float error2 = problem.error2(camera_from_world, i);
    if (error2 < square(max_error_px) && !on(line, camera_from_world * problem.table.point(i)))
      total = total + Sums<2>{{1, error2}};
  });
  return {lesser(evidence.inliers, 2.5F + off[0]), greater(evidence.error2, off[1] / greater(off[0], 1.0F))};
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
  if (evidence.inliers < kMinPoseInliers - 0.1F) return PnpStatus::kDegenerate;
  const float density = chance_density(team, problem, sample, max_error_px);
  if (log_false_alarms(evidence, outliers, density) < log_limit) return PnpStatus::kOk;
  return 3 * evidence.inliers < static_cast<float>(sample.inliers) ? PnpStatus::kDegenerate : PnpStatus::kNoConsensus;
}

}  // namespace orrery
