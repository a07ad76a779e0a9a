#include "solve/standing_target.hpp"

#include <algorithm>

#include "math/samples.hpp"
#include "targets/target_detection.hpp"

namespace orrery {
namespace {

constexpr double kMost = 0.8;  // Of the frames. In the rest, the target may have been taken for something else.

/// The point that these rays pass nearest, in angle. Nothing if most miss it, or if they are nearly parallel.
std::optional<Vec3> meeting_point(const std::vector<std::pair<Vec3, Vec3>>& rays) {
  constexpr int kRounds = 6;
  constexpr float kMaxMiss = 0.015F;  // Radians.
  constexpr float kMinSpread = 0.03F;
  std::vector<float> misses(rays.size());
  Vec3 point{};
  Svd3<float> spread{};
  for (int round = 0; round < kRounds; ++round) {
    const float typical = median(misses) + 1e-4F;
    Mat3 information{};
    Vec3 pull{};
    for (std::size_t i = 0; i < rays.size(); ++i) {
      const auto& [origin, direction] = rays[i];
      const Mat3 across = robust_weight(square(misses[i] / typical)) * (Mat3::identity() - outer(direction, direction));
      information = information + across;
      pull = pull + across * (origin - rays.front().first);
    }
    spread = svd3x3(information);
    point = rays.front().first + inverse(information) * pull;
    if (!std::isfinite(norm(point))) return std::nullopt;
    for (std::size_t i = 0; i < rays.size(); ++i) misses[i] = norm(normalized(point - rays[i].first) - rays[i].second);
  }
  const bool sound = quantile(misses, kMost) < kMaxMiss && spread.s.z > square(kMinSpread) * spread.s.x;
  return sound ? std::optional(point) : std::nullopt;
}

}  // namespace

std::optional<Sim3> align_by_weak_target(const std::vector<PosePair>& pairs) {
  constexpr std::size_t kLeastPairs = 5;
  constexpr float kRough = 0.02F;  // Of the target's distance: by so much its own positions differ from the map's.
  if (pairs.size() < kLeastPairs) return std::nullopt;
  const auto ample =
      std::ranges::count_if(pairs, [](const PosePair& pair) { return pair.target.patches >= kAmplePatches; });
  if (2 * ample > std::ssize(pairs)) return std::nullopt;

  const std::array<Vec3, 4> corners = corners_of(pairs.front().target);
  std::array<Vec3, 4> in_map{};
  Vec3 centre{};
  for (std::size_t k = 0; k < corners.size(); ++k) {
    std::vector<std::pair<Vec3, Vec3>> rays;
    rays.reserve(pairs.size());
    for (const PosePair& pair : pairs) {
      const Vec3 in_camera = inverse(pair.target.target_from_camera) * corners.at(k);
      rays.emplace_back(pair.map_from_camera.translation, pair.map_from_camera.rotation * normalized(in_camera));
    }
    const std::optional<Vec3> point = meeting_point(rays);
    if (!point) return std::nullopt;
    centre = centre + 0.25F * (in_map.at(k) = *point);
  }
  Mat3 products{};
  float spread = 0;
  for (std::size_t k = 0; k < corners.size(); ++k) {
    products = products + outer(corners.at(k), in_map.at(k) - centre);
    spread += squared_norm(in_map.at(k) - centre);
  }
  Sim3 world_from_map{orthonormalized(products)};
  world_from_map.scale = inner(world_from_map.rotation, products) / spread;
  world_from_map.translation = -(world_from_map * centre);

  std::vector<float> differences;
  differences.reserve(pairs.size());
  for (const PosePair& pair : pairs) {
    const Vec3 own = pair.target.target_from_camera.translation;
    differences.push_back(norm(world_from_map * pair.map_from_camera.translation - own) / norm(own));
  }
  return quantile(differences, kMost) > kRough ? std::optional(world_from_map) : std::nullopt;
}

}  // namespace orrery
