// A landmark's place, given its keyframes.
#pragma once

#include "world/world_map.hpp"

namespace orrery {

/// From its first and last observations alone.
void triangulate_afresh(const WorldMap& map, Landmark& landmark);

/// Fits each of these landmarks to all its observations, drops those that do not agree, and notes whether its depth
/// is known.
void settle_landmarks(WorldMap& map, const std::vector<LandmarkId>& ids);

/// A robust estimate of what a keyframe's landmarks miss by, over their stated noise. Nothing if it has too few that
/// others saw too.
std::optional<float> measure_noise(const WorldMap& map, int keyframe);

/// The steps in which a place is fitted: two across its ray, then the nearness.
struct PlaceAxes {
  Vec3 first, second;

  explicit PlaceAxes(const Place& place)
      : first(normalized(cross(place.direction, place.down))), second(cross(place.direction, first)) {}

  Place stepped(Place place, Vec3 step) const {
    place.direction = place.direction + step.x * first + step.y * second;
    place.nearness += step.z;
    return place.from(place.origin);
  }
};

}  // namespace orrery
