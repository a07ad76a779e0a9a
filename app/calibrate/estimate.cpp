#include "calibrate/estimate.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "formats/calibration.hpp"
#include "session/error_scale.hpp"

namespace orrery::app {
namespace {

constexpr float kStrayFactor = 3;      // Times the median view's error.
constexpr float kNeverStrayPx = 0.3F;  // However good the others are.
constexpr int kMostRefits = 3;
constexpr float kMinTiltDegrees = 12;
constexpr float kMostDoubt = 0.025F;  // Of the focal length.
constexpr float kGoodDoubt = 0.01F;
constexpr float kGoodCoverage = 0.5F;
// Errors, as for `error_scale`.
constexpr float kGoodRmsPx = 1;
constexpr float kMostRmsPx = 3;

constexpr const char* kTilt = "tilt the board by 20 to 45 degrees, to the left, to the right, up and down";

std::string what_else_to_try(LensTerms terms) {
  return fmt::format(
      "keep the board flat and still, fix the focus and the zoom, and {}",
      terms.fisheye ? "leave out --lens fisheye for an ordinary lens" : "give --lens fisheye for a very wide lens");
}

LensFit fit_or_refuse(const Shoot& shoot, const std::vector<BoardView>& views, LensTerms terms) {
  if (views.size() < kMinViews) {
    throw PoorViews(
        fmt::format("too few different views of the board: {} usable, and a calibration needs {}, better 15; "
                    "move the board over the whole frame, and {}",
                    views.size(), kMinViews, kTilt));
  }
  std::optional<LensFit> fit = fit_lens(shoot, views, terms);
  if (!fit) throw PoorViews(fmt::format("no camera fits the views; {}; {}", kTilt, what_else_to_try(terms)));
  return std::move(*fit);
}

/// Whether there were any.
bool drop_strays(Estimate& estimate) {
  const std::vector<float>& errors = estimate.fit.view_rms_px;
  std::vector<float> sorted = errors;
  std::ranges::sort(sorted);
  // A very bad view drags good ones along, so only those near the worst go at once.
  const float limit = std::max({kStrayFactor * sorted[sorted.size() / 2], kNeverStrayPx, 0.5F * sorted.back()});
  std::vector<BoardView> kept;
  for (std::size_t i = 0; i < errors.size(); ++i) {
    if (errors[i] > limit) {
      estimate.dropped.push_back(estimate.views[i].name);
    } else {
      kept.push_back(estimate.views[i]);
    }
  }
  estimate.views = std::move(kept);
  return sorted.back() > limit;
}

float widest_tilt_degrees(const std::vector<Vec3>& normals) {
  float least = 1;
  for (const Vec3 a : normals) {
    for (const Vec3 b : normals) least = lesser(least, std::abs(dot(a, b)));
  }
  return std::acos(least) * 180 / kPi;
}

/// Past the outermost view nothing holds the polynomial, and it may turn back before the frame's corners.
bool turns_back(const Camera& camera) {
  return camera.lens.max_radius2 < 0.99F * Lens::kWidest2 && folds_in_frame(camera, 0.5F);
}

/// A fit with fewer terms, if there is one that does not fold and is nearly as close.
LensFit unfolded(const Shoot& shoot, const std::vector<BoardView>& views, const LensFit& full) {
  if (!turns_back(full.camera)) return full;
  for (const LensTerms terms : {LensTerms{false, 5}, LensTerms{false, 4}, LensTerms{true, 2}}) {
    if (terms.fisheye != full.terms.fisheye || terms.count >= full.terms.count) continue;
    const std::optional<LensFit> fit = fit_lens(shoot, views, terms);
    if (fit && !turns_back(fit->camera) && fit->rms_px < 1.05F * full.rms_px) return *fit;
  }
  return full;
}

void require_sound(const Shoot& shoot, const LensFit& fit) {
  const Camera& camera = fit.camera;
  if (widest_tilt_degrees(fit.normals) < kMinTiltDegrees) {
    throw PoorViews(
        fmt::format("the views are too similar: the board faces the same way in all of them, which leaves the "
                    "focal length free; {}",
                    kTilt));
  }
  if (fit.rms_px > kMostRmsPx * error_scale(shoot.width, shoot.height)) {
    throw PoorViews(
        fmt::format("the best camera misses the corners by {:.1f} px; {}", fit.rms_px, what_else_to_try(fit.terms)));
  }
  if (!(fit.doubt_px <= kMostDoubt * camera.fx))
    throw PoorViews(fmt::format("the views are too similar to fix the focal length; come closer, and {}", kTilt));
  const float field = field_of_view(camera);
  if (!camera.shows({camera.cx, camera.cy}) || field < kMinFieldOfView || field > kMaxFieldOfView) {
    throw PoorViews(
        fmt::format("the views give no plausible camera; move the board over the whole frame, and {}", kTilt));
  }
}

std::vector<std::string> advise(const Shoot& shoot, const Estimate& estimate) {
  const LensFit& fit = estimate.fit;
  std::vector<std::string> advice;
  if (estimate.coverage.share < kGoodCoverage) {
    advice.push_back("The lens is only guessed where the board never was. Add views at the frame's " +
                     estimate.coverage.barest + ".");
  }
  if (turns_back(fit.camera)) {
    advice.push_back(fmt::format(
        "The lens model does not reach the frame's corners, so nothing is tracked there. Add views in the corners{}.",
        fit.terms.fisheye ? ", if the lens shows them" : ", or try another --lens"));
  }
  if (fit.rms_px > kGoodRmsPx * error_scale(shoot.width, shoot.height))
    advice.push_back("The error is high: " + what_else_to_try(fit.terms) + ".");
  if (fit.doubt_px > kGoodDoubt * fit.camera.fx)
    advice.push_back(fmt::format("The focal length is uncertain: come closer, and {}.", kTilt));
  return advice;
}

}  // namespace

Estimate estimate_camera(const Shoot& shoot, std::vector<BoardView> views, LensTerms terms) {
  Estimate estimate{fit_or_refuse(shoot, views, terms), std::move(views)};
  for (int refit = 0; refit < kMostRefits && drop_strays(estimate); ++refit)
    estimate.fit = fit_or_refuse(shoot, estimate.views, terms);
  estimate.fit = unfolded(shoot, estimate.views, estimate.fit);
  require_sound(shoot, estimate.fit);
  estimate.coverage = measure_coverage(shoot, estimate.views);
  estimate.advice = advise(shoot, estimate);
  return estimate;
}

}  // namespace orrery::app
