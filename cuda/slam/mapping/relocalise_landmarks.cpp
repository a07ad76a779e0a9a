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

}  // namespace

std::vector<LandmarkId> landmarks_to_relocalise(const SparseMap& map, const std::vector<LandmarkId>& followed,
                                                const Rigid& map_from_camera) {
  constexpr int kMargin = 3;  // Cells around the frame.
  const Camera camera = map.lens.zoomed(map.pose(map.newest()).zoom);
  const TrackGrid grid = TrackGrid::of(camera);
  const TrackGrid wide{grid.side, grid.columns + 2 * kMargin, grid.rows + 2 * kMargin};
  const Vec2 offset = grid.side * to_vec2(kMargin, kMargin);
  const std::vector<LandmarkId> near = map.landmarks_of(neighbours(map, followed));
  std::vector<std::pair<int, std::size_t>> claims(near.size());  // A cell, and the observations that speak for it.
  in_parallel(near.size(), kWorthwhilePoints, [&](int i) {
    const Landmark& landmark = map.landmarks.at(near[i]);
    if (!landmark.patch || landmark.observations.size() < 2 || landmark.trust < 0.5F ||
        !looks_alike(landmark.point, map_from_camera.translation))
      return;
    const Vec2 pixel = project_or(camera, landmark.point.in_camera(map_from_camera), kNoPixel) + offset;
    const Vec2 end = wide.side * to_vec2(wide.columns, wide.rows);
    if (pixel.x >= 0 && pixel.y >= 0 && pixel.x < end.x && pixel.y < end.y)
      claims[i] = {wide.cell(pixel), landmark.observations.size()};
  });
  std::vector<std::pair<std::size_t, LandmarkId>> best(wide.count());
  for (std::size_t i = 0; i < near.size(); ++i)
    best[claims[i].first] = std::max(best[claims[i].first], {claims[i].second, near[i]});
  std::ranges::sort(best, std::greater{});
  std::vector<LandmarkId> ids;
  for (const auto& [observations, id] : best) {
    if (observations > 0) ids.push_back(id);
  }
  return ids;
}

}  // namespace orrery
