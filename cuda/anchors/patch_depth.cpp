#include "anchors/patch_depth.hpp"

#include <algorithm>

#include "math/samples.hpp"
#include "optim/least_squares.hpp"

namespace orrery {

std::optional<PatchDepth> measure_patch(const SurfaceEvidence& evidence) {
  constexpr float kArm = 6;              // Pixels of the patch.
  constexpr float kPoseError = 1e-4F;    // Of the diagonal.
  constexpr float kShapeError = 0.012F;  // Relative.
  constexpr float kVague = 0.3F;         // Noise, in pixels of the patch.
  constexpr float kShapeFrailty = 16;    // The shape fails at half of that noise.
  constexpr float kSlide = 0.3F;         // The relative error in depth of a patch with no detail.
  constexpr float kEdge = 1.5F;          // The noise along it, over that across it.
  constexpr int kRounds = 4;
  constexpr std::array<Vec2, 5> kOffsets{{{}, {kArm, 0}, {-kArm, 0}, {0, kArm}, {0, -kArm}}};
  using Rays = std::array<Vec3, kOffsets.size()>;
  struct View {
    Rays rays;
    Vec3 centre;
    float deviation;  ///< Radians.
    float weight = 0;
  };
  if (evidence.sightings.size() < 2) return std::nullopt;
  std::vector<View> views;
  for (const auto& [view, patch] : evidence.sightings) {
    const float noise_px = std::hypot(2 * patch.centre.noise_px.rms(), kPoseError * diagonal(evidence.lens.camera));
    View own{{}, view.world_from_camera.translation, noise_px / (view.zoom * evidence.lens.camera.fx)};
    for (std::size_t k = 0; k < kOffsets.size(); ++k) {
      MovingPoint point = patch.centre;
      point.pixel = point.pixel + patch.shape * kOffsets.at(k);
      own.rays.at(k) = view.world_from_camera.rotation * instant_ray(evidence.lens, view.zoom, point);
    }
    views.push_back(own);
  }
  const Rays first = views.front().rays;
  views.erase(views.begin());
  const auto lever = [](const View& view, std::size_t k) { return cross(view.rays.at(k), view.centre); };
  const auto parallax = [&](const View& view, std::size_t k) { return cross(view.rays.at(k), first.at(k)); };
  const auto fit = [&](std::size_t k) {
    Vec2 total{0, 1e-12F};
    for (const View& view : views)
      total = total + view.weight * Vec2{dot(lever(view, k), parallax(view, k)), squared_norm(lever(view, k))};
    return total.x / total.y;
  };
  // A patch that slides, or that something carries off, does so in the end. So the views count alike at first.
  std::vector<float> guesses;
  guesses.reserve(views.size());
  for (const View& view : views)
    guesses.push_back(dot(lever(view, 0), parallax(view, 0)) / (squared_norm(lever(view, 0)) + 1e-12F));
  float inverse_depth = median(std::move(guesses));
  float spread = 1;
  for (int round = 0; round < kRounds; ++round) {
    std::vector<float> misses;
    misses.reserve(views.size());
    for (const View& view : views)
      misses.push_back(norm(parallax(view, 0) - inverse_depth * lever(view, 0)) / view.deviation);
    spread = std::max(median(misses), 1.0F);
    for (std::size_t i = 0; i < views.size(); ++i)
      views[i].weight = robust_weight(square(misses[i] / (2 * spread))) / square(views[i].deviation);
    inverse_depth = fit(0);
  }
  // The views share their errors, so all count as the best one.
  float best = 0;
  float information = 0;
  float weights = 0;
  for (const View& view : views) {
    best = std::max(best, view.weight * squared_norm(lever(view, 0)));
    information += view.weight * squared_norm(lever(view, 0));
    weights += view.weight;
  }
  if (!(information > 1e-6F)) return std::nullopt;
  const float baseline = std::sqrt(information / weights);
  std::vector<float> noises;
  noises.reserve(evidence.sightings.size());
  for (const PosedSighting& seen : evidence.sightings) {
    // Along an edge, what seems to hold the patch is the picture's own noise.
    const Spread& noise = seen.patch.centre.noise_px;
    const float edge = std::max(norm(noise.along) / (kEdge * noise.round), 1.0F);
    noises.push_back(edge * noise.rms() / std::sqrt(std::abs(determinant(seen.patch.shape))));
  }
  const float vagueness = square(square(median(std::move(noises)) / kVague));
  const float trust = robust_weight(vagueness);
  const float shape_trust = robust_weight(kShapeFrailty * vagueness);
  const auto slope = [&](std::size_t k) {
    const Vec3 across = first.at(k) - first.at(k + 1);
    return PlaneConstraint{across, fit(k) - fit(k + 1), kShapeError * norm(across) / (shape_trust * baseline)};
  };
  const float deviation = std::hypot(spread / (trust * std::sqrt(best)), kSlide * square(1 - trust) * inverse_depth);
  return PatchDepth{{first[0], inverse_depth, deviation}, {slope(1), slope(3)}, trust};
}

}  // namespace orrery
