#include "bench/bundle_problems.hpp"

#include "bench/problems.hpp"
#include "bundle/reprojection.hpp"

namespace orrery::app {
namespace {

float noise(Random& random, float deviation) { return deviation * static_cast<float>(gaussian(random)); }

}  // namespace

Bundle make_walk(const WalkRecipe& recipe, std::uint64_t seed) {
  constexpr int kShortest = 3;
  constexpr int kLongest = 20;
  constexpr float kStride = 0.1F;
  Random random(seed, 0);
  Bundle bundle{recipe.lens};
  Vec3 centre{};
  for (int i = 0; i < recipe.views; ++i) {
    const auto t = static_cast<float>(i);
    const Mat3 heading = rotation_from_vector({0, 0.8F * std::sin(0.04F * t), 0});
    const Vec3 sway{0.1F * std::sin(0.3F * t), 0.1F * std::sin(0.23F * t), 0.05F * std::sin(0.4F * t)};
    bundle.views.push_back({{heading * rotation_from_vector(sway), centre}, std::exp(recipe.zoom_step * t), 1, i == 0});
    if (recipe.travels) centre = centre + kStride * (heading * Vec3{0.8F, 0.1F * std::sin(t), 0.6F});
  }
  const Camera& camera = bundle.lens.camera;
  const auto random_pixel = [&] {
    return Vec2{random.uniform(0, static_cast<float>(camera.width)),
                random.uniform(0, static_cast<float>(camera.height))};
  };
  for (int first = 1 - kLongest / 2; first + 1 < recipe.views; ++first) {
    for (int k = 0; k < recipe.points_per_view / (kLongest / 2); ++k) {
      const int end = std::min(first + kShortest + random.below(kLongest - kShortest + 1), recipe.views);
      const BundleView& middle = bundle.views[std::clamp((first + end) / 2, 0, recipe.views - 1)];
      const Vec3 ray = normalized(to_ray(bundle.lens.zoomed(middle.zoom).from_pixel(random_pixel())));
      const float inverse_depth = recipe.travels ? random.uniform(0.05F, 0.4F) : 0;
      const BundlePoint point{middle.world_from_camera.translation, middle.world_from_camera.rotation * ray,
                              inverse_depth, inverse_depth, 1};
      std::vector<BundleObservation> own;
      for (int view = std::max(first, 0); view < end; ++view) {
        BundleObservation seen{
            view,
            static_cast<int>(bundle.points.size()),
            {camera.cx, camera.cy},
            {400 * std::sin(static_cast<float>(2 * view)), 300 * std::cos(static_cast<float>(3 * view))},
            1 / recipe.noise_px};
        for (int round = 0; round < 4; ++round)
          seen.pixel = seen.pixel - Reprojection(bundle.lens, bundle.views[view], point, seen).miss();
        const float deviation = recipe.noise_px * (random.uniform() < recipe.outlier_share ? 20.0F : 1.0F);
        seen.pixel = seen.pixel + Vec2{noise(random, deviation), noise(random, deviation)};
        if (camera.shows(seen.pixel)) own.push_back(seen);
      }
      if (std::ssize(own) < kShortest) continue;
      bundle.points.push_back(point);
      bundle.observations.insert(bundle.observations.end(), own.begin(), own.end());
    }
  }
  return bundle;
}

Bundle disturbed(Bundle bundle, const BundleFreedom& freedom, std::uint64_t seed) {
  constexpr float kAngle = 0.001F;
  Random random(seed, 1);
  for (BundleView& view : bundle.views) {
    std::array<float, BundleFreedom::kMostViewTerms> step{};
    for (int k = 0; k < freedom.view_terms(); ++k) step.at(k) = noise(random, k < 3 ? kAngle : 4 * kAngle);
    if (!view.held) view = stepped(view, step.data(), freedom);
  }
  for (BundlePoint& point : bundle.points)
    point = stepped(point, {noise(random, kAngle), noise(random, kAngle), noise(random, 0.02F * point.inverse_depth)});
  if (freedom.lens[BundleLens::kFocal].weight > 0) bundle.lens.camera = bundle.lens.zoomed(1.005F);
  return bundle;
}

}  // namespace orrery::app
