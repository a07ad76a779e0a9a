#include "library/arguments.hpp"
#include "library/backend.hpp"

namespace orrery {

const char* describe(PnpStatus status) {
  switch (status) {
    case PnpStatus::kOk:
      return "A pose was found.";
    case PnpStatus::kTooFewMatches:
      return "There are fewer than 4 usable matches.";
    case PnpStatus::kDegenerate:
      return "The matches are identical or lie on one line, which leaves the pose free.";
    case PnpStatus::kNoConsensus:
      return "No more matches agree on a pose than would by chance. Check the calibration and the threshold.";
    case PnpStatus::kUncertain:
      return "The matches that agree fix the rotation to no better than 3 degrees. They must be spread wider.";
    case PnpStatus::kAmbiguous:
      return "Two poses fit equally well: the points are too few, or lie on a small or distant plane. If the noise is "
             "well below a quarter of the threshold, lower that.";
    case PnpStatus::kMirrored:
      return "The pixels show a mirror image of the points. An axis is flipped, or the points are behind the camera.";
  }
  return "";
}

PnpResult solve_pnp_ransac(Context& context, const Calibration& calibration, std::span<const Vec3d> points_in_world,
                           std::span<const Vec2> pixels, const RansacOptions& options,
                           std::span<std::uint8_t> inlier_mask) {
  const Arguments check("solve_pnp_ransac");
  check.same_size("pixels", pixels.size(), points_in_world.size());
  if (!inlier_mask.empty()) check.same_size("inlier_mask", inlier_mask.size(), pixels.size());
  check.require(pixels.size() <= kMaxMatches, "there are more than 2^24 matches");
  check.threshold(options.max_error_px);
  check.require(options.confidence > 0 && options.confidence <= 1, "confidence must be above 0 and at most 1");
  check.require(options.max_samples > 0, "max_samples must be positive");
  return Backend::of(context).solve_pnp(check.camera(calibration), points_in_world, pixels.data(), options,
                                        inlier_mask.empty() ? nullptr : inlier_mask.data());
}

}  // namespace orrery
