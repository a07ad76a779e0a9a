#include "solve/export_map.hpp"

#include <algorithm>

#include "camera/calibrations.hpp"
#include "reconstruction/localise.hpp"

namespace orrery {

Map export_map(const SparseMap& sparse, int submap, const Sim3& world_from_map) {
  Map map{to_calibration(sparse.lens.camera)};
  const std::vector<int> ids = sparse.keyframes_of(submap);
  if (std::ranges::none_of(ids, [&](int id) { return sparse.pose(id).has_position(); })) return map;
  for (const int id : ids)
    map.keyframes.push_back(
        {id, sparse.pose(id).seconds, world_from_map * sparse.pose(id).rigid(), sparse.pose(id).zoom});
  for (const LandmarkId id : sparse.landmarks_of(ids)) {
    const Landmark& landmark = sparse.landmarks.at(id);
    if (!landmark.patch || !landmark.well_seen()) continue;
    Map::Landmark& own =
        map.landmarks.emplace_back(Map::Landmark{world_from_map * landmark.point.position(), landmark.patch->colour});
    for (const Observation& observation : landmark.observations) {
      const auto found = std::ranges::lower_bound(ids, observation.keyframe);
      if (found != ids.end() && *found == observation.keyframe)
        own.observations.push_back({static_cast<std::size_t>(found - ids.begin()), observation.seen.pixel});
    }
  }
  return map;
}

Map export_map(const Reconstruction& map, Frames frames, const std::vector<ExportedView>& views,
               const Sim3& world_from_map, std::size_t least_views) {
  constexpr float kLeastTrust = 0.5F;
  Map exported{to_calibration(map.lens.camera)};
  if (!map.model.travels) return exported;
  std::vector<std::vector<Map::Observation>> observations(map.points.size());
  for (const auto& [id, frame, solved] : views) {
    const BundleView view{solved.map_from_camera, solved.zoom};
    std::vector<int> points;
    const std::vector<Correspondence> matches = match_frame(map, frames, frame, points);
    for (std::size_t k = 0; k < matches.size(); ++k) {
      const auto& [place, seen] = matches[k];
      const ScenePoint& point = map.points[points[k]];
      if (point.has_depth && point.trust > kLeastTrust &&
          seen.weight * norm(Reprojection(map.lens, view, place, seen).miss()) < Reconstruction::kOutlier)
        observations[points[k]].push_back({exported.keyframes.size(), seen.pixel});
    }
    exported.keyframes.push_back({id, frames[frame].seconds, world_from_map * solved.map_from_camera, solved.zoom});
  }
  for (std::size_t i = 0; i < map.points.size(); ++i) {
    const BundlePoint& place = map.points[i].place;
    if (observations[i].size() < least_views) continue;
    exported.landmarks.push_back({world_from_map * (place.origin + (1 / place.inverse_depth) * place.direction),
                                  map.points[i].look.colour, std::move(observations[i])});
  }
  return exported;
}

}  // namespace orrery
