#include "slam/map/target_alignment.hpp"

#include <algorithm>
#include <limits>

namespace orrery {
namespace {

/// From the camera to the target's centre, in metres along the map's axes.
Vec3 sight_of(const PosePair& pair) {
  return pair.map_from_camera.rotation * inverse(pair.target.target_from_camera).translation;
}

Mat3 target_from_map(const PosePair& pair) {
  return pair.target.target_from_camera.rotation * transpose(pair.map_from_camera.rotation);
}

/// The target's centre is at the camera's plus the sight over the scale, in every pair: a line through the two. Nothing
/// if they do not lie on one.
std::optional<AlignmentFit> fit_first(const std::vector<PosePair>& pairs, std::size_t count, float scale,
                                      const AlignmentOptions& options) {
  const auto weight_of = [](const PosePair& pair) { return square(static_cast<float>(pair.target.patches + 1)); };
  float weights = 0;
  for (std::size_t i = 0; i < count; ++i) weights += weight_of(pairs[i]);
  const auto mean = [&](auto of) {
    auto total = 0.0F * of(pairs.front());
    for (std::size_t i = 0; i < count; ++i) total = total + (weight_of(pairs[i]) / weights) * of(pairs[i]);
    return total;
  };
  const Vec3 sight = mean(sight_of);
  const Vec3 centre = mean([](const PosePair& pair) { return pair.map_from_camera.translation; });
  const float spread2 = mean([&](const PosePair& pair) { return squared_norm(sight_of(pair) - sight); });
  const float together = mean(
      [&](const PosePair& pair) { return dot(sight_of(pair) - sight, centre - pair.map_from_camera.translation); });

  AlignmentFit fit{{orthonormalized(mean(target_from_map)), {}, scale}, std::sqrt(spread2) / norm(sight)};
  if (count > 2 && pairs.front().scale_group >= 0 && fit.travel > options.min_travel &&
      together * options.max_scale_factor * scale > spread2) {
    fit.world_from_map.scale = spread2 / together;
  } else {
    fit.travel = 0;
  }
  const Sim3& s = fit.world_from_map;
  fit.world_from_map.translation = -1.0F * (s.rotation * (s.scale * centre + sight));
  for (std::size_t i = 0; i < count; ++i) {
    const Vec3 target = s * pairs[i].map_from_camera.translation + s.rotation * sight_of(pairs[i]);
    if (!(norm(target) < options.max_target_shift * norm(sight_of(pairs[i]))) ||
        angle_between(s.rotation, target_from_map(pairs[i])) > options.max_target_turn)
      return std::nullopt;
  }
  return fit;
}

}  // namespace

AlignmentFit fit_alignment(const std::vector<PosePair>& pairs, float scale, const AlignmentOptions& options) {
  const PosePair& first = pairs.front();
  std::size_t count = 1;
  while (count < pairs.size() && pairs[count].scale_group == first.scale_group) ++count;
  for (; count > 1; --count) {
    if (const std::optional<AlignmentFit> fit = fit_first(pairs, count, scale, options)) return *fit;
  }
  return {alignment_through(first.map_from_camera, first.target.target_from_camera, scale)};
}

AlignmentOptions with_given_scale(AlignmentOptions options) {
  options.min_travel = std::numeric_limits<float>::infinity();
  return options;
}

float guess_scale(const TargetView& target, float inverse_depth) {
  return norm(target.target_from_camera.translation) * inverse_depth;
}

Sim3 alignment_through(const Rigid& map_from_camera, const Rigid& world_from_camera, float scale) {
  return Sim3::of(world_from_camera, scale) * inverse(Sim3::of(map_from_camera));
}

std::array<Vec3, 4> corners_of(const TargetView& target) {
  const Vec2 half = target.half_size;
  return {corner_of(half, 0), corner_of(half, 1), corner_of(half, 2), corner_of(half, 3)};
}

bool explains(const Sim3& world_from_map, const PosePair& pair, const Camera& camera, const AlignmentOptions& options) {
  const Rigid expected = inverse(world_from_map * pair.map_from_camera);
  const Rigid seen = inverse(pair.target.target_from_camera);
  return std::ranges::all_of(corners_of(pair.target), [&](Vec3 corner) {
    return camera.fx * norm(normalized(expected * corner) - normalized(seen * corner)) <
           options.max_corner_miss * diagonal(camera);
  });
}

}  // namespace orrery
