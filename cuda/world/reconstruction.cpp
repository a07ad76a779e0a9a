#include "world/reconstruction.hpp"

#include <algorithm>

#include "world/world_map.hpp"

namespace orrery {

Reconstruction reconstruct(const WorldMap& map, const MooredIsland& island) {
  Reconstruction result{map.camera};
  const std::vector<int> keyframes = map.keyframes_of(island.island);
  for (const int id : keyframes) result.views.push_back({id, island.world_from_map * map.station(id).pose()});
  for (const LandmarkId id : map.landmarks_of(keyframes)) {
    const Landmark& landmark = map.landmarks.at(id);
    if (!landmark.look || !landmark.well_seen()) continue;
    Reconstruction::Point& point = result.points.emplace_back(
        Reconstruction::Point{island.world_from_map * landmark.place.point(), landmark.look->colour});
    for (const Observation& observation : landmark.observations) {
      const auto view = std::ranges::lower_bound(keyframes, observation.keyframe);
      if (view != keyframes.end() && *view == observation.keyframe)
        point.sightings.push_back({static_cast<std::size_t>(view - keyframes.begin()), observation.pixel});
    }
  }
  return result;
}

}  // namespace orrery
