// A camera's pose from points and the pixels at which it saw them, of which most may be wrong.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "orrery/calibration.hpp"
#include "orrery/context.hpp"
#include "orrery/geometry.hpp"

namespace orrery {

constexpr std::size_t kMaxMatches = 1 << 24;

struct RansacOptions {
  float max_error_px = 4;      ///< Four times a typical detector's noise.
  float confidence = 0.9999F;  ///< Of having drawn one sample without outliers. At 1, all samples are drawn.
  int max_samples = 1 << 20;   ///< Of three matches. This many reach that confidence down to 2.3% inliers.
  std::uint64_t seed = 0;      ///< The same input, seed and back end give the same result.
};

enum class PnpStatus {
  kOk,
  kTooFewMatches,  ///< Fewer than four that are finite.
  kDegenerate,     ///< The matches that agree are copies of a few, or lie on one line.
  kNoConsensus,    ///< No more matches agree than would by chance.
  kUncertain,      ///< The rotation's standard deviation is above 3 degrees.
  kAmbiguous,      ///< Two poses fit equally well, as on a small or distant plane.
  kMirrored,       ///< The pixels show a mirror image of the points.
};

/// One sentence for a person.
const char* describe(PnpStatus status);

/// Unless the status is `kOk`, only `skipped` and `samples` are set.
struct PnpResult {
  PnpStatus status = PnpStatus::kTooFewMatches;
  Rigidd world_from_camera{};
  /// Row by row, for a small turn of the camera about the world's axes in radians, then its position. The noise is
  /// estimated from the inliers.
  std::array<double, 36> covariance{};
  int inliers = 0;
  float rms_px = 0;  ///< Of the inliers' distances from their projections.
  int skipped = 0;   ///< Matches with a number that is not finite.
  int samples = 0;   ///< How many were drawn.
};

/// Returns when it is done. `inlier_mask` is empty, or gets 1 for each inlier and 0 for every other match.
PnpResult solve_pnp_ransac(Context& context, const Calibration& calibration, std::span<const Vec3d> points_in_world,
                           std::span<const Vec2> pixels, const RansacOptions& options = {},
                           std::span<std::uint8_t> inlier_mask = {});

}  // namespace orrery
