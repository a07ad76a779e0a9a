// After the search: whether its pose can be trusted, and the final fit to all matches.
#pragma once

#include <limits>

#include "pose/load_matches.hpp"
#include "pose/rivals.hpp"

namespace orrery {

/// A result as the device leaves it.
struct PnpOutcome {
  PnpStatus status;
  TableLayout layout;
  PoseFit fit;     ///< In the layout's frame, about its origin.
  float variance;  ///< The factor on the inverse of the fit's equations that gives its covariance.
  int samples;
  /// Degenerate inliers were struck from the search's rows, and enough are left for it to try again.
  bool struck;
};

/// The variance of the noise, as it acts through a fit with Cauchy's weights and a threshold. This is Huber's formula
/// for an M-estimate, mean(psi^2) / mean(psi')^2, with psi' = weight^2.
ORRERY_HD float effective_variance(const PoseSupport& support, const RefineOptions& options) {
  const float inliers = support.inliers;
  const float limit2 = square(options.max_error_px);
  // Inliers that cross the threshold as the pose moves flatten psi. Gaussian noise of variance limit2 / (2 a) has a
  // flux there of a / (e^a - 1), and leaves a mean squared error of limit2 (1 - flux) / a.
  const float mean_share = greater(support.error2 / (inliers * limit2), 0.02F);
  float flux = 0;
  for (int i = 0; i < 6; ++i) {
    const float a = (1 - flux) / mean_share;
    flux = a / std::expm1(a);
  }
  const float slope = support.weights2 / inliers;
  const float edge = flux * robust_weight(limit2 / square(options.softness_px));
  // Two degrees of freedom fewer than there are, since the noise is itself an estimate (Student's t).
  const float spread =
      square(options.softness_px) * (support.weights - support.weights2) / greater(2 * inliers - 8, 1.0F);
  return greater(spread * support.weights / (inliers * square(greater(slope - edge, 0.2F * slope))), square(1e-3F));
}

/// One team.
struct ConcludePnp {
  static constexpr int kThreads = 256;

  struct Scratch {
    InlierSample sample;
    RivalScratch rivals;
  };

  const GivenMatches* given;
  const int* finite;
  const TableLayout* layout;
  PnpBatch batch;
  std::uint8_t* const* mask;  ///< Points to null if none is wanted.
  PnpOutcome* outcome;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team, Scratch& s) const {
    PoseProblem problem = batch.problem(0);
    PnpOutcome result{PnpStatus::kOk, *layout, *batch.fits, 0, batch.progress->drawn, false};
    result.status = judge(team, problem, s, result.fit);
    if (result.status == PnpStatus::kDegenerate && batch.progress->any) {
      const int left = sum<int>(team, problem.count, [&](int i, int& own) {
        if (s.sample.holds(i)) problem.table.x[i] = std::numeric_limits<float>::quiet_NaN();
        own += std::isnan(problem.table.x[i]) ? 0 : 1;
      });
      result.struck = left >= kMinPoseInliers;
    }
    problem.count = result.layout.rows;
    if (result.status == PnpStatus::kOk) result.status = fit_all(team, problem, result);
    if (std::uint8_t* flags = *mask; flags != nullptr) {
      team.for_each(given->count, [&](int i) { flags[i] = 0; });
      team.for_each(result.status == PnpStatus::kOk ? problem.count : 0, [&](int row) {
        if (problem.error2(result.fit.camera_from_world, row) < square(batch.options->max_error_px))
          flags[finite[result.layout.finite_index(row)]] = 1;
      });
    }
    team.once([&] { *outcome = result; });
  }

  template <class Team>
  ORRERY_TEAM PnpStatus judge(Team& team, const PoseProblem& problem, Scratch& s, PoseFit& fit) const {
    if (problem.count < kMinPoseInliers) return PnpStatus::kTooFewMatches;
    if (!batch.progress->any) return PnpStatus::kDegenerate;
    const float limit = batch.options->max_error_px;
    widen(team, problem, fit, limit);
    s.sample.gather(team, problem, fit.camera_from_world, limit);
    if (const PnpStatus status = judge_consensus(team, problem, fit, s.sample, limit); status != PnpStatus::kOk)
      return status;
    if (!fit.found) return PnpStatus::kUncertain;
    if (fits_mirrored(team, problem, s.sample, fit, limit, s.rivals)) return PnpStatus::kMirrored;
    return settle_rivals(team, problem, s.sample, fit, limit, s.rivals);
  }

  /// First moves the table's origin to the pivot, so that floats lose nothing however far that is from the median.
  template <class Team>
  ORRERY_TEAM PnpStatus fit_all(Team& team, const PoseProblem& problem, PnpOutcome& result) const {
    constexpr float kSoftness = 3;  // Of the RMS error. It keeps 99% of least squares' efficiency under Gaussian noise.
    result.layout.origin = result.layout.origin + result.layout.unit * cast<double>(result.fit.pivot);
    team.for_each(problem.count, [&](int row) {
      problem.table.set_point(row, result.layout.to_table(given->points[finite[result.layout.finite_index(row)]]));
    });
    const float limit = batch.options->max_error_px;
    const float rms = std::sqrt(2 * result.fit.support.noise2());
    const RefineOptions options{limit, greater(kSoftness * rms, 0.01F * limit), 1, 0.01F};
    result.fit = refine_pose(team, problem, about(result.fit.camera_from_world, result.fit.pivot), {}, options);
    if (!result.fit.found) return PnpStatus::kUncertain;
    result.variance = effective_variance(result.fit.support, options);
    const Factorisation<6> factors(result.fit.support.equations);
    const float turn2 = factors.variance(std::array<float, 6>{1}) + factors.variance(std::array<float, 6>{0, 1}) +
                        factors.variance(std::array<float, 6>{0, 0, 1});
    // A few inliers may fit far better than their noise by luck, so allow for what it is at worst, 99 times in 100.
    const float worst = result.variance * std::exp(8 / (2 * result.fit.support.inliers - 6));
    return clamp(square(kNoiseShare * limit), result.variance, worst) * turn2 < square(kMaxDeviation)
               ? PnpStatus::kOk
               : PnpStatus::kUncertain;
  }
};

}  // namespace orrery
