// After the search: whether its pose can be trusted, and the final fit to all matches.
#pragma once

#include "pose/load_matches.hpp"
#include "pose/pnp_ransac.hpp"
#include "pose/significance.hpp"

namespace orrery {

/// A result as the device leaves it.
struct PnpOutcome {
  PnpStatus status;
  TableLayout layout;
  PoseFit fit;     ///< In the layout's frame, about its origin.
  float variance;  ///< The factor on the inverse of the fit's equations that gives its covariance.
  int samples;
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
  static constexpr float kMaxDeviation = 3 * kPi / 180;
  using Scratch = InlierSample;

  const GivenMatches* given;
  const int* finite;
  const TableLayout* layout;
  PnpBatch batch;
  std::uint8_t* const* mask;  ///< Points to null if none is wanted.
  PnpOutcome* outcome;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team, InlierSample& sample) const {
    PoseProblem problem = batch.problem(0);
    PnpOutcome result{PnpStatus::kOk, *layout, *batch.fits, 0, batch.progress->drawn};
    result.status = judge(team, problem, sample, result.fit);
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
  ORRERY_TEAM PnpStatus judge(Team& team, const PoseProblem& problem, InlierSample& sample, PoseFit& fit) const {
    if (problem.count < kMinPoseInliers) return PnpStatus::kTooFewMatches;
    if (!batch.progress->any) return PnpStatus::kDegenerate;
    sample.gather(team, problem, fit.camera_from_world, batch.options->max_error_px);
    const PnpStatus status = judge_consensus(team, problem, fit, sample, batch.options->max_error_px);
    if (status != PnpStatus::kOk) return status;
    return fit.found ? try_twins(team, problem, sample, fit) : PnpStatus::kUncertain;
  }

  /// Inliers that lie near a plane also fit its twin pose, and the world's mirror image through it. Takes the twin if
  /// it is better.
  template <class Team>
  ORRERY_TEAM PnpStatus try_twins(Team& team, const PoseProblem& problem, const InlierSample& sample,
                                  PoseFit& fit) const {
    constexpr float kFlat = 0.1F;  // Of the variances across and along the plane.
    constexpr float kSameAngle = 2 * kPi / 180;
    constexpr float kDecisive =
        12;  // Twice the log of a likelihood ratio. It chooses wrongly 3 times in 10,000 at most.
    const auto count = static_cast<float>(sample.count);
    const Vec3 mean =
        (1 / count) * sum<Vec3>(team, sample.count, [&](int i, Vec3& own) { own = own + sample.points[i]; });
    const Svd3<float> axes = svd3x3(sum<Mat3>(team, sample.count, [&](int i, Mat3& own) {
      own = own + outer(sample.points[i] - mean, sample.points[i] - mean);
    }));
    if (axes.s.z > kFlat * axes.s.y) return PnpStatus::kOk;

    const Rigid pose = fit.camera_from_world;
    const Vec3 normal = axes.u.column(2) * pose.rotation;
    const Vec3 centre = inverse(pose) * mean;
    RefineOptions options = local_optimisation(batch.options->max_error_px);
    options.reach = 4;
    for (const bool mirror : {true, false}) {
      const Rigid start = mirror ? pose * reflection(normal, centre) : planar_twin(pose, normal, centre);
      PoseFit other = refine_pose(team, problem, start, fit.pivot, options);
      if (!other.found) continue;
      if (mirror) {
        if (other.support.inliers > 2 * fit.support.inliers) return PnpStatus::kMirrored;
        continue;
      }
      const float apart = norm(rotation_to_vector(other.camera_from_world.rotation * transpose(pose.rotation)));
      const float lead = other.support.cost_above(fit.support);
      if (lead < 0) fit = other;
      const float freedom = 2 * fit.support.inliers - 6;
      if (apart > kSameAngle && freedom * std::log1p(std::abs(lead) / (freedom * fit.support.noise2())) < kDecisive)
        return PnpStatus::kAmbiguous;
    }
    return PnpStatus::kOk;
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
    const RefineOptions options{limit, clamp(kSoftness * rms, 0.01F * limit, limit), 1, 0.01F};
    result.fit = refine_pose(team, problem, about(result.fit.camera_from_world, result.fit.pivot), {}, options);
    if (!result.fit.found) return PnpStatus::kUncertain;
    result.variance = effective_variance(result.fit.support, options);
    const Factorisation<6> factors(result.fit.support.equations);
    const float turn2 = factors.variance(std::array<float, 6>{1}) + factors.variance(std::array<float, 6>{0, 1}) +
                        factors.variance(std::array<float, 6>{0, 0, 1});
    return result.variance * turn2 < square(kMaxDeviation) ? PnpStatus::kOk : PnpStatus::kUncertain;
  }
};

}  // namespace orrery
