#include "rotation/adjust_rotations.hpp"

#include <algorithm>

#include "exec/cpu_executor.hpp"
#include "rotation/pair_misses.hpp"
#include "rotation/viewpoints.hpp"

namespace orrery {
namespace {

/// In an open pan, a much longer lens with a strong pincushion would explain some of the parallax, and so spoil the
/// focal length; but hardly any camera has one. This is how far it may move the frame's corner, over its radius.
constexpr float kMostPincushion = 0.05F;

/// Each match is a point at infinity. Its first view holds it, so its miss is the one in the second.
void add_pair(const RotationMap& map, const ViewPair& pair, const AdjustOptions& options, Bundle& bundle) {
  constexpr float kHolding = 5;  // The factor on the first view's weight.
  const Vec2 along = travel_of(map, pair).x;
  const std::size_t count = std::min<std::size_t>(pair.matches.size(), options.most_matches);
  for (std::size_t i = 0; i < count; ++i) {
    const PixelMatch& match = pair.matches[i * pair.matches.size() / count];
    const Vec2 noise = match.scale * options.noise_px;
    const float on_ground = 1 + options.ground * std::max(map.camera.from_pixel(match.second).y, 0.0F);
    const float weight = kMatchWeight / noise.y;
    const auto point = static_cast<int>(bundle.points.size());
    bundle.points.push_back(
        {.direction = map.scene_from(pair.first) * normalized(to_ray(map.camera.from_pixel(match.first)))});
    std::array seen{BundleObservation{pair.first, point, match.first, {}, kHolding * weight, 1e2F * kMatchWeight},
                    BundleObservation{pair.second,
                                      point,
                                      match.second,
                                      {},
                                      weight,
                                      kMatchWeight,
                                      std::sqrt(std::max(1 - noise.y / (noise.x * on_ground), 0.0F)) * along}};
    std::ranges::sort(seen, {}, &BundleObservation::view);
    bundle.observations.insert(bundle.observations.end(), seen.begin(), seen.end());
  }
}

float pincushion_of(const Camera& camera) {
  return radial_gain(square(0.5F * diagonal(camera) / camera.fx), camera.lens.k1, camera.lens.k2) - 1;
}

}  // namespace

bool adjust_with_lens(BundleAdjuster& adjuster, Bundle& bundle, AdjustmentOptions options, bool radial) {
  constexpr std::array kRadialDeviations{0.1F, 0.02F};  // Of how far k1 and k2 move the corner, over its radius.
  Camera& camera = bundle.lens.camera;
  std::array<LensPrior, BundleLens::kTerms>& priors = options.freedom.lens;
  const float corner2 = square(0.5F * diagonal(camera) / camera.fx);
  if (radial) {
    priors[BundleLens::kK1] = {0, corner2 / kRadialDeviations[0]};
    priors[BundleLens::kK2] = {0, square(corner2) / kRadialDeviations[1]};
  }
  adjuster.adjust(bundle, options);
  if (const float pincushion = pincushion_of(camera); radial && pincushion > kMostPincushion) {
    const float share = kMostPincushion / pincushion;
    camera.lens = Lens{.k1 = share * camera.lens.k1, .k2 = share * camera.lens.k2}.with_fold();
    priors[BundleLens::kK1] = priors[BundleLens::kK2] = {};
    adjuster.adjust(bundle, options);
  }
  return !(radial && folds_before(camera, {-0.5F, -0.5F}, 0.1F));
}

void adjust_rotations(RotationMap& map, const Pairs& pairs, const AdjustOptions& options) {
  if (pairs.empty()) return;
  const std::vector<int> groups = group_keyframes(map.keyframes.size(), pairs);
  Bundle bundle{{map.camera}};
  for (int i = 0; i < std::ssize(groups); ++i)
    bundle.views.push_back({.world_from_camera = {map.scene_from(i), {}}, .held = groups[i] == i});
  for (const ViewPair* pair : pairs) add_pair(map, *pair, options, bundle);
  AdjustmentOptions adjustment{{.positions = false}, 15, 1e-4F};
  if (options.focal_deviation > 0) {
    adjustment.freedom.lens[BundleLens::kFocal] = {std::log(map.camera.fx * map.focal_scale),
                                                   1 / options.focal_deviation};
  }
  CpuExecutor own_thread(1);  // The job runs beside the frames, which have the card and the other cores.
  BundleAdjuster adjuster(own_thread);
  if (!adjust_with_lens(adjuster, bundle, adjustment, options.radial)) return;
  const Camera& camera = bundle.lens.camera;

  RotationMap fitted = map;
  if (options.focal_deviation > 0) fitted.set_focal_scale(map.focal_scale * map.camera.fx / camera.fx);
  fitted.camera.lens = camera.lens;
  if (clamp_focal_scale(fitted.focal_scale) != fitted.focal_scale) return;
  for (int i = 0; i < std::ssize(groups); ++i) {
    RotationKeyframe& keyframe = fitted.keyframes[i];
    const int first = groups[i];
    Mat3 scene_from_camera = map.scene_from(i);
    if (first < i) {
      scene_from_camera =
          fitted.scene_from(first) * transpose(map.scene_from(first)) * bundle.views[i].world_from_camera.rotation;
    } else if (keyframe.relative_rotation.keyframe < i) {
      scene_from_camera = fitted.resolve(keyframe.relative_rotation).scene_from_camera;
    }
    keyframe.orientation.scene_from_camera = cast<float>(orthonormalized(cast<double>(scene_from_camera)));
    keyframe.orientation.focal_scale = fitted.focal_scale;
  }
  map = std::move(fitted);
}

}  // namespace orrery
