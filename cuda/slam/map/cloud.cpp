#include "slam/map/cloud.hpp"

#include <algorithm>

#include "math/samples.hpp"
#include "slam/map/sparse_map.hpp"

namespace orrery {

std::unique_ptr<Cloud> make_cloud(std::vector<CloudPoint> points, std::vector<Rigid> path, int submap) {
  const Rgba pale = pack_rgba(200, 200, 200);  // Dark ones must show too.
  if (points.empty() || path.empty()) return std::make_unique<Cloud>();
  path = thinned(std::move(path), Cloud::kMaxPoints / 8);
  points = thinned(std::move(points), Cloud::kMaxPoints - path.size());
  for (CloudPoint& point : points) point.colour = mix(point.colour, pale, 100);
  for (const Rigid& pose : path) points.push_back({pose.translation, pack_rgba(50, 140, 75)});
  auto cloud = std::make_unique<Cloud>(Cloud{static_cast<int>(points.size()), submap, path.front().rotation});
  std::ranges::copy(points, cloud->points.begin());
  return cloud;
}

std::unique_ptr<Cloud> make_cloud(const SparseMap& map, int submap) {
  const std::vector<int> keyframes = map.keyframes_of(submap);
  std::vector<CloudPoint> points;
  for (const auto& [id, landmark] : map.landmarks) {
    if (landmark.patch && landmark.well_seen() &&
        std::ranges::binary_search(keyframes, landmark.observations.front().keyframe))
      points.push_back({landmark.point.position(), landmark.patch->colour});
  }
  std::vector<Rigid> path;
  path.reserve(keyframes.size());
  for (const int id : keyframes) path.push_back(map.pose(id).rigid());
  return make_cloud(std::move(points), std::move(path), submap);
}

}  // namespace orrery
