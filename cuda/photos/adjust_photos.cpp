#include "photos/adjust_photos.hpp"

#include <algorithm>

#include "math/samples.hpp"
#include "rotation/adjust_rotations.hpp"

namespace orrery {
namespace {

Vec2 centre_of(const Camera& camera) { return {camera.cx, camera.cy}; }

/// Where two rays of the scene meet, about.
BundlePoint point_between(Vec3 one, Vec3 other, CameraMotion motion) {
  if (motion == CameraMotion::kTurning) return {.direction = normalized(normalized(one) + normalized(other))};
  // It keeps its distance from an origin far above it, and so stays on the plane for the little that it moves.
  constexpr float kDistance = 20;
  const auto on_plane = [](Vec3 ray) { return to_plane({ray.x, ray.y, greater(ray.z, 0.02F * norm(ray))}); };
  const Vec2 place = 0.5F * (on_plane(one) + on_plane(other));
  return {{place.x, place.y, 1 - kDistance}, {0, 0, 1}, 1 / kDistance, 1 / kDistance, BundlePoint::kHoldingWeight};
}

}  // namespace

std::vector<float> misses_of(const PhotoPair& pair, const Cameras& cameras, std::size_t most) {
  const PlacedCamera& first = cameras[pair.first];
  const PlacedCamera& second = cameras[pair.second];
  const Mat3 second_from_first = second.camera_from_scene() * first.scene_from_camera();
  const float far = 10 * diagonal(second.camera);
  std::vector<float> misses;
  for (const PixelMatch& match : thinned(pair.matches, most)) {
    const auto pixel = project(second.camera, second_from_first * to_ray(first.camera.from_pixel(match.first)));
    const float miss = pixel ? norm(*pixel - match.second) : far;
    misses.push_back(miss < far ? miss : far);
  }
  return misses;
}

float misfit_of(const PhotoPair& pair, const Cameras& cameras) {
  return median(misses_of(pair, cameras, 60)) / diagonal(cameras[pair.second].camera);
}

float misfit_of(const PhotoPairs& pairs, const Cameras& cameras) {
  float total = 0;
  for (const PhotoPair* pair : pairs) total += misfit_of(*pair, cameras);
  return total / static_cast<float>(pairs.size());
}

float prior_over_focal(const std::vector<int>& group, const std::vector<StudiedPhoto>& photos, const Cameras& cameras) {
  const auto deviation = [&](int photo) { return photos[photo].focal_deviation; };
  const float least = deviation(std::ranges::min(group, {}, deviation));
  std::vector<float> ratios;
  for (const int photo : group) {
    if (deviation(photo) == least) ratios.push_back(photos[photo].camera.fx / cameras[photo].camera.fx);
  }
  return median(ratios);
}

void adjust_photos(BundleAdjuster& adjuster, const std::vector<int>& group, const PhotoPairs& pairs,
                   const std::vector<StudiedPhoto>& photos, const PhotoAdjustment& options, Cameras& cameras) {
  constexpr float kLeastNoise = 1.5F;  // In a feature's own pixels.
  const float prior = prior_over_focal(group, photos, cameras);
  // The lens is a given one, or else the widest. Each photo is a zoom of it, about the same principal point.
  const int lead = std::ranges::min(group, {}, [&](int photo) {
    const Camera& own = cameras[photo].camera;
    return std::pair(photos[photo].focal_deviation > 0, own.fx / diagonal(own));
  });
  Bundle bundle{{cameras[lead].camera}};
  const Camera& lens = bundle.lens.camera;
  // Views that share points must be near each other in the list.
  const auto count = static_cast<int>(photos.size());
  const std::vector<int> from_first = hops_from(group[0], count, pairs);
  const std::vector<int> hops =
      hops_from(std::ranges::max(group, {}, [&](int photo) { return from_first[photo]; }), count, pairs);
  std::vector<int> order = group;
  std::ranges::stable_sort(order, {}, [&](int photo) { return hops[photo]; });
  std::vector<int> view_of(count);
  const bool flat = options.motion == CameraMotion::kFlat;
  for (const int photo : order) {
    view_of[photo] = static_cast<int>(bundle.views.size());
    bundle.views.push_back({cameras[photo].pose, cameras[photo].camera.fx / lens.fx, 0, !flat && photo == lead});
  }

  std::vector<float> misfits;
  for (const PhotoPair* pair : pairs) misfits.push_back(misfit_of(*pair, cameras));
  const float usual = quantile(misfits, 0.75);
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    const PhotoPair& pair = *pairs[i];
    const std::array ends{&cameras[pair.first], &cameras[pair.second]};
    const std::array scene_from_cameras{ends[0]->scene_from_camera(), ends[1]->scene_from_camera()};
    // Errors are counted in angles, or in lengths on the plane.
    const std::array per_pixel_of_second{ends[0]->scale() / ends[1]->scale(), 1.0F};
    const float size = diagonal(ends[1]->camera);
    for (const PixelMatch& match : thinned(pair.matches, options.most_matches)) {
      const std::array pixels{match.first, match.second};
      const auto ray = [&](int k) {
        return scene_from_cameras.at(k) * to_ray(ends.at(k)->camera.from_pixel(pixels.at(k)));
      };
      const float noise = greater(kLeastNoise * match.scale, usual * size);
      const float reach = &pair == options.pull ? 1e4F : greater(misfits[i] * size / noise, 1.0F);
      std::array<BundleObservation, 2> seen{};
      for (int k = 0; k < 2; ++k) {
        seen.at(k) = {view_of[k == 0 ? pair.first : pair.second],
                      static_cast<int>(bundle.points.size()),
                      pixels.at(k) - centre_of(ends.at(k)->camera) + centre_of(lens),
                      {},
                      2 * kMatchWeight / (noise * per_pixel_of_second.at(k)),
                      kMatchWeight * reach};
      }
      std::ranges::sort(seen, {}, &BundleObservation::view);
      bundle.observations.insert(bundle.observations.end(), seen.begin(), seen.end());
      bundle.points.push_back(point_between(ray(0), ray(1), options.motion));
    }
  }
  if (flat) bundle.points.front().held = bundle.points.back().held = true;  // They fix the plane's origin and unit.

  AdjustmentOptions adjustment{{.positions = flat, .zooms = options.zooms}, 20, 1e-3F};
  if (options.focal_deviation > 0)
    adjustment.freedom.lens[BundleLens::kFocal] = {std::log(prior * lens.fx), 1 / options.focal_deviation};
  if (!adjust_with_lens(adjuster, bundle, adjustment, options.radial)) return;
  for (const int photo : group) {
    const BundleView& view = bundle.views[view_of[photo]];
    const Camera& first = photos[photo].camera;
    Camera own = bundle.lens.zoomed(view.zoom);
    std::tie(own.width, own.height, own.cx, own.cy) = std::tie(first.width, first.height, first.cx, first.cy);
    cameras[photo] = {own, view.world_from_camera};
  }
}

}  // namespace orrery
