#include "slam/map/marker_scale.hpp"

#include <algorithm>
#include <map>

namespace orrery {
namespace {

/// A camera's centre in the map, and the way from there to a marker: in metres, along the map's axes.
using MarkerRay = std::pair<Vec3, Vec3>;

/// A marker that lies still is at the centre plus the way over the scale, in every view.
std::optional<MarkerScale> scale_by_marker(const std::vector<MarkerRay>& rays) {
  constexpr std::size_t kLeastViews = 4;
  constexpr float kLeastTravel = 0.04F;
  constexpr float kMostMiss = 0.1F;  // Of the travel.
  if (rays.size() < kLeastViews) return std::nullopt;
  const float share = 1 / static_cast<float>(rays.size());
  Vec3 centre{};
  Vec3 way{};
  for (const auto& [own_centre, own_way] : rays) {
    centre = centre + share * own_centre;
    way = way + share * own_way;
  }
  float ways2 = 0;
  float centres2 = 0;
  float together = 0;
  for (const auto& [own_centre, own_way] : rays) {
    ways2 += share * squared_norm(own_way - way);
    centres2 += share * squared_norm(own_centre - centre);
    together += share * dot(own_way - way, centre - own_centre);
  }
  const float travel = std::sqrt(ways2) / norm(way);
  if (!(travel > kLeastTravel && together > std::sqrt((1 - square(kMostMiss)) * ways2 * centres2))) return std::nullopt;
  return MarkerScale{together / centres2, travel};
}

}  // namespace

std::vector<MarkerSight> sights_of(std::span<const MarkerResult> markers) {
  std::vector<MarkerSight> sights;
  sights.reserve(markers.size());
  for (const MarkerResult& own : markers)
    sights.push_back({own.target, own.marker, own.camera_from_target.translation});
  return sights;
}

std::optional<MarkerScale> scale_by_markers(std::span<const MarkerView> views) {
  std::map<std::pair<int, int>, std::vector<MarkerRay>> rays;
  for (const auto& [pose, sights] : views) {
    for (const MarkerSight& sight : sights)
      rays[{sight.target, sight.id}].emplace_back(pose.translation, pose.rotation * sight.in_camera);
  }
  std::vector<MarkerScale> scales;
  float weights = 0;
  for (const auto& [marker, own] : rays) {
    if (const std::optional<MarkerScale> scale = scale_by_marker(own)) weights += scales.emplace_back(*scale).travel;
  }
  if (scales.empty()) return std::nullopt;
  // The weighted median, since one may have been printed at another size.
  std::ranges::sort(scales, {}, &MarkerScale::metres);
  std::size_t middle = 0;
  for (float below = scales.front().travel; 2 * below < weights; below += scales[middle].travel) ++middle;
  return MarkerScale{scales[middle].metres, std::ranges::max(scales, {}, &MarkerScale::travel).travel};
}

}  // namespace orrery
