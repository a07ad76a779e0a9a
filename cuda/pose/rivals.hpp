// Other explanations of a pose's inliers, which the search may have passed over or cannot reach.
#pragma once

#include "pose/pnp_ransac.hpp"
#include "pose/significance.hpp"

namespace orrery {

struct RivalScratch {
  static constexpr int kTries = 32;

  std::array<Hypothesis<Rigid>, 4 * kTries> poses;
  MatchTile preview;
};

/// Of the rotation of a pose that is reported.
constexpr float kMaxDeviation = 3 * kPi / 180;
/// The most noise, as a share of the threshold, that the threshold was chosen for.
constexpr float kNoiseShare = 0.25F;
/// Poses nearer than this are one answer.
constexpr float kSameAngle = 2 * kPi / 180;

ORRERY_HD float angle_between(const Rigid& a, const Rigid& b) {
  return norm(rotation_to_vector(a.rotation * transpose(b.rotation)));
}

/// A pose from a poor sample may settle on a part of its inliers. Reaches out for the rest, for as long as that pays.
template <class Team>
ORRERY_TEAM void widen(Team& team, const PoseProblem& problem, PoseFit& fit, float max_error_px) {
  for (int i = 0; i < 4 && fit.found && 2 * fit.support.inliers < static_cast<float>(problem.count); ++i) {
    const PoseFit wider =
        refine_pose(team, problem, fit.camera_from_world, fit.pivot, RefineOptions::wide(max_error_px, 4));
    if (!wider.found || wider.support.cost_above(fit.support) >= 0) return;
    const bool grew = wider.support.inliers > 1.05F * fit.support.inliers;
    fit = wider;
    if (!grew) return;
  }
}

/// A left-handed copy of the world has no pose, yet a slice of it fits one. Whether clearly more matches fit once the
/// world is mirrored through the plane of three inliers.
template <class Team>
ORRERY_TEAM bool fits_mirrored(Team& team, const PoseProblem& problem, const InlierSample& sample, const PoseFit& fit,
                               float max_error_px, RivalScratch& s) {
  constexpr float kReach = 4;
  const float clearly_more = 1.2F * fit.support.inliers;
  if (clearly_more >= static_cast<float>(problem.count)) return false;
  team.for_each(RivalScratch::kTries, [&](int i) {
    const std::array<int, 3> picks = Random(1, i).three_below(sample.count);
    const Vec3 corner = sample.points[picks[0]];
    const Vec3 normal = normalized(cross(sample.points[picks[1]] - corner, sample.points[picks[2]] - corner));
    s.poses[i] = {i == 0 ? fit.camera_from_world : reflection(normal, corner) * fit.camera_from_world, 0, true};
  });
  const Strata preview(problem.count, MatchTile::kRows, 0);
  s.preview.fill(team, problem.table, preview);
  s.preview.score(team, problem.camera, s.poses.data(), RivalScratch::kTries, preview.count(),
                  [=](float error2) { return error2 < square(kReach * max_error_px) ? 0 : 1; });
  const Hypothesis<Rigid> best = best_hypothesis(team, s.poses.data(), RivalScratch::kTries);
  if (best.cost == s.poses[0].cost) return false;
  const PoseFit mirrored = refine_pose(team, problem, best.model, fit.pivot, RefineOptions::wide(max_error_px, kReach));
  return mirrored.found && mirrored.support.inliers > clearly_more;
}

/// The twin pose of inliers that lie near a plane.
template <class Team>
ORRERY_TEAM Hypothesis<Rigid> planar_rival(Team& team, const InlierSample& sample, const Rigid& pose) {
  constexpr float kFlat = 0.1F;  // Of the variances across and along the plane.
  const Vec3 mean = (1 / static_cast<float>(sample.count)) *
                    sum<Vec3>(team, sample.count, [&](int i, Vec3& own) { own = own + sample.points[i]; });
  const Svd3<float> axes = svd3x3(sum<Mat3>(team, sample.count, [&](int i, Mat3& own) {
    own = own + outer(sample.points[i] - mean, sample.points[i] - mean);
  }));
  return {planar_twin(pose, axes.u.column(2) * pose.rotation, inverse(pose) * mean), 0, axes.s.z < kFlat * axes.s.y};
}

/// Near face-on, a small plane's outline changes with the square of its tilt, so the fit overrates what it knows of
/// that, by two. Whether the plane may really be face-on, halfway to its twin, though that is far from the fit.
ORRERY_HD bool may_be_face_on(const PoseFit& fit, const Rigid& twin) {
  constexpr float kDeviations = 3.5F;
  const Vec3 turn = 0.5F * rotation_to_vector(twin.rotation * transpose(fit.camera_from_world.rotation));
  if (norm(turn) < kMaxDeviation) return false;
  const Vec3 axis = normalized(turn);
  const float variance = Factorisation<6>(fit.support.equations).variance(std::array<float, 6>{axis.x, axis.y, axis.z});
  return squared_norm(turn) < square(2 * kDeviations) * variance * fit.support.noise2();
}

/// A handful of inliers may also fit another of their triples' solutions. This is the one that fits them best.
template <class Team>
ORRERY_TEAM Hypothesis<Rigid> p3p_rival(Team& team, const PoseProblem& problem, const InlierSample& sample,
                                        const Rigid& pose, RivalScratch& s) {
  constexpr int kHandful = 12;
  if (sample.count > kHandful) return {};
  team.for_each(RivalScratch::kTries, [&](int attempt) {
    const std::array<int, 3> picks = Random(2, attempt).three_below(sample.count);
    const auto ray = [&](int i) { return cast<double>(sample.points[picks[i]]); };
    int count = 0;
    // On the pose's own projections, so that one solution is the pose itself.
    solve_p3p({ray(0), ray(1), ray(2)}, {ray(0), ray(1), ray(2)}, [&](const Rigidd& change) {
      const Rigid rival = cast<float>(change) * pose;
      float error2 = 0;
      for (int i = 0; i < sample.count; ++i) error2 += problem.error2(rival, sample.rows[i]);
      s.poses[4 * attempt + count++] = {rival, float_bits(error2),
                                        angle_between(rival, pose) > kSameAngle && error2 < 1e30F};
    });
    while (count < 4) s.poses[4 * attempt + count++].valid = false;
  });
  return best_hypothesis(team, s.poses.data(), 4 * RivalScratch::kTries);
}

/// Refines the rivals, and takes one that is better. kOk, kAmbiguous or kUncertain.
template <class Team>
ORRERY_TEAM PnpStatus settle_rivals(Team& team, const PoseProblem& problem, const InlierSample& sample, PoseFit& fit,
                                    float max_error_px, RivalScratch& s) {
  constexpr float kDecisive = 18;  // Twice the log of a likelihood ratio: wrong about once in 10,000, at worst.
  const Rigid pose = fit.camera_from_world;
  const Hypothesis<Rigid> twin = planar_rival(team, sample, pose);
  if (twin.valid && may_be_face_on(fit, twin.model)) return PnpStatus::kUncertain;
  for (const Hypothesis<Rigid>& start : {twin, p3p_rival(team, problem, sample, pose, s)}) {
    if (!start.valid) continue;
    const PoseFit rival = refine_pose(team, problem, start.model, fit.pivot, RefineOptions::wide(max_error_px, 16));
    if (!rival.found) continue;
    // Real errors leave several minima in one valley. A rival that came over half the way back has only found another.
    const float near = clamp(angle_between(start.model, pose) / 2, kSameAngle, 10 * kSameAngle);
    const bool apart = angle_between(rival.camera_from_world, fit.camera_from_world) > near;
    // The cost is truncated, so it makes too little of a match that does not fit at all.
    const float share = rival.support.inliers / fit.support.inliers;
    const float lead = std::abs(rival.support.cost_above(fit.support));
    if (rival.support.cost_above(fit.support) < 0) fit = rival;
    const float freedom = 2 * fit.support.inliers - 6;
    // The noise is known from the residuals, or where those are too few to tell, from the threshold.
    const bool close = freedom * std::log1p(lead / (freedom * fit.support.noise2())) < kDecisive &&
                       lead < kDecisive * greater(4 * fit.support.noise2(), square(kNoiseShare * max_error_px));
    if (apart && close && share > 0.9F) return PnpStatus::kAmbiguous;
  }
  return PnpStatus::kOk;
}

}  // namespace orrery
