#include "slam/mapping/relocalise_landmarks.hpp"

#include <algorithm>

#include "exec/parallel.hpp"
#include "math/samples.hpp"
#include "slam/map/track_grid.hpp"

namespace orrery {
namespace {

std::vector<int> neighbours(const SparseMap& map, const std::vector<LandmarkId>& followed) {
  constexpr std::size_t kMost = 24;
  std::vector<std::pair<int, int>> ranked;
  for (const auto& [id, shared] : map.observers_of(followed)) {
    if (shared >= SparseMap::kCovisible) ranked.emplace_back(-shared, id);
  }
  std::ranges::sort(ranked);
  std::vector<int> ids;
  ids.reserve(ranked.size());
  for (const auto& [rank, id] : ranked) ids.push_back(id);
  return thinned(ids, kMost);
}

bool looks_alike(const InverseDepthPoint& point, Vec3 centre) {
  const Vec3 sight = point.seen_from(centre);
  const float cosine = dot(normalized(sight), point.direction);
  return cosine > (point.known && point.has_parallax() ? 0.85F : 0.9995F) && norm(sight) > 0.5F && norm(sight) < 1.7F;
}

/// Of those that have a merit, and are in or near the view, the best in each cell. The best come first.
template <class Place, class Merit>
std::vector<std::size_t> spread_over_view(const Camera& camera, const Rigid& map_from_camera, std::size_t count,
                                          Place place, Merit merit) {
  constexpr int kMargin = 3;  // Cells around the frame.
  const TrackGrid grid = TrackGrid::of(camera);
  const TrackGrid wide{grid.side, grid.columns + 2 * kMargin, grid.rows + 2 * kMargin};
  const Vec2 offset = grid.side * to_vec2(kMargin, kMargin);
  std::vector<std::pair<int, float>> claims(count);  // A cell, and the merit.
  in_parallel(count, kWorthwhilePoints, [&](int i) {
    const InverseDepthPoint& point = place(i);
    if (!looks_alike(point, map_from_camera.translation)) return;
    const Vec2 pixel = project_or(camera, point.in_camera(map_from_camera), kNoPixel) + offset;
    const Vec2 end = wide.side * to_vec2(wide.columns, wide.rows);
    if (pixel.x >= 0 && pixel.y >= 0 && pixel.x < end.x && pixel.y < end.y) claims[i] = {wide.cell(pixel), merit(i)};
  });
  std::vector<std::pair<float, std::size_t>> best(wide.count());
  for (std::size_t i = 0; i < count; ++i)
    best[claims[i].first] = std::max(best[claims[i].first], {claims[i].second, i});
  std::ranges::sort(best, std::greater{});
  std::vector<std::size_t> chosen;
  for (const auto& [own, i] : best) {
    if (own > 0) chosen.push_back(i);
  }
  return chosen;
}

}  // namespace

std::vector<LandmarkId> landmarks_to_relocalise(const SparseMap& map, const std::vector<LandmarkId>& followed,
                                                const Rigid& map_from_camera) {
  const Camera camera = map.lens.zoomed(map.pose(map.newest()).zoom);
  std::vector<LandmarkId> ids;
  if (map.in_saved_frame(map.newest())) {
    const std::vector<SavedMap::Point>& points = map.saved->points;
    std::vector<bool> is_followed(points.size());
    for (const LandmarkId id : followed) {
      if (map.saved_point(id) != nullptr) is_followed[id - 1] = true;
    }
    const auto place = [&](int i) { return place_of(points[i]); };
    // One that was first seen from near here looks most as it did.
    const auto merit = [&](int i) {
      return (is_followed[i] ? 2.0F : 1.0F) /
             (1 + points[i].inverse_depth * norm(points[i].origin - map_from_camera.translation));
    };
    for (const std::size_t i : spread_over_view(camera, map_from_camera, points.size(), place, merit))
      ids.push_back(static_cast<LandmarkId>(i + 1));
  }
  const std::vector<LandmarkId> near = map.landmarks_of(neighbours(map, followed));
  const auto place = [&](int i) -> const InverseDepthPoint& { return map.landmarks.at(near[i]).point; };
  const auto merit = [&](int i) {
    const Landmark& landmark = map.landmarks.at(near[i]);
    const bool proven = landmark.patch && landmark.observations.size() > 1 && landmark.trust >= 0.5F;
    return proven && map.saved_point(near[i]) == nullptr ? static_cast<float>(landmark.observations.size()) : 0;
  };
  for (const std::size_t i : spread_over_view(camera, map_from_camera, near.size(), place, merit))
    ids.push_back(near[i]);
  return ids;
}

}  // namespace orrery
