#include "world/triangulate.hpp"

#include "math/samples.hpp"

namespace orrery {
namespace {

constexpr std::size_t kMostObservations = 16;
constexpr float kOutlierNoises = 7;

/// The nearness is held softly where it was, for a landmark without parallax.
void fit(const WorldMap& map, Landmark& landmark) {
  constexpr int kSteps = 2;
  const Station& first = map.station(landmark.observations.front().keyframe);
  Place& place = landmark.place = landmark.place.from(first.centre());
  const std::vector<Observation> observations = thinned(landmark.observations, kMostObservations);
  for (int step = 0; step < kSteps; ++step) {
    const PlaceAxes axes(place);
    NormalEquations<3> equations{};
    equations.add({0, 0, 1}, 0, square(3 / first.nearness));
    for (const Observation& observation : observations) {
      const Rigid pose = map.station(observation.keyframe).pose();
      const Vec3 ray = place.in_camera(pose);
      if (!map.camera.faces(ray)) continue;
      const Vec2 residual = map.pixel_of(observation) - project_or(map.camera, ray, 0);
      const PixelGradients d = d_pixel_d_point(map.camera, ray);
      const Vec2 a = d * (axes.first * pose.rotation);
      const Vec2 b = d * (axes.second * pose.rotation);
      const Vec2 c = d * ((place.origin - pose.translation) * pose.rotation);
      const float information = 1 / square(map.noise * observation.noise_px);
      const float weight = information * robust_weight(squared_norm(residual) * information / square(kLossScale));
      equations.add({a.x, b.x, c.x}, residual.x, weight);
      equations.add({a.y, b.y, c.y}, residual.y, weight);
    }
    const Factorisation<3> factors(equations);
    if (!factors.regular()) return;
    const std::array<float, 3> x = factors.solve(equations.right);
    place = axes.stepped(place, {x[0], x[1], x[2]});
  }
}

bool agrees(const WorldMap& map, const Landmark& landmark, const Observation& observation) {
  constexpr float kAlwaysPx = 1.2F;
  return norm(map.miss(landmark, observation)) < std::max(kOutlierNoises * map.noise * observation.noise_px, kAlwaysPx);
}

}  // namespace

void triangulate_afresh(const WorldMap& map, Landmark& landmark) {
  const auto ray = [&](const Observation& observation) {
    return map.station(observation.keyframe).pose().rotation *
           normalized(to_ray(map.camera.from_pixel(observation.pixel)));
  };
  const Station& first = map.station(landmark.observations.front().keyframe);
  Place& place = landmark.place = landmark.place.from(first.centre());
  place.direction = ray(landmark.observations.front());
  const Vec3 last_ray = ray(landmark.observations.back());
  const Vec3 centre = map.station(landmark.observations.back().keyframe).centre();
  place.nearness = first.nearness;
  place.nearness = place.nearness_along(centre, last_ray, 1 / (map.camera.fx * first.nearness));
}

void settle_landmarks(WorldMap& map, const std::vector<LandmarkId>& ids) {
  for (const LandmarkId id : ids) {
    Landmark& landmark = map.landmarks.at(id);
    fit(map, landmark);
    Place& place = landmark.place;
    place.nearness = clamp(place.nearness, 0.0F, 30 * map.station(landmark.observations.front().keyframe).nearness);
    place.baseline = 0;
    int placed = 0;
    std::vector<int> wrong;
    for (const Observation& observation : landmark.observations) {
      const Station& station = map.station(observation.keyframe);
      if (agrees(map, landmark, observation)) {
        place.baseline = std::max(place.baseline, place.baseline_to(station.centre()));
        placed += station.placed() ? 1 : 0;
      } else {
        wrong.push_back(observation.keyframe);
      }
    }
    place.known = placed > 0 && landmark.observations.size() >= wrong.size() + 2 && place.has_parallax();
    for (const int keyframe : wrong) map.unobserve(id, keyframe);
  }
}

std::optional<float> measure_noise(const WorldMap& map, int keyframe) {
  constexpr std::size_t kLeast = 20;
  constexpr float kMedianMiss = 1.18F;  // Of a normal error in two dimensions, in deviations.
  std::vector<float> misses;
  for (const LandmarkId id : map.keyframes.at(keyframe).landmarks) {
    const Landmark& landmark = map.landmarks.at(id);
    const Observation& observation = *landmark.observed_in(keyframe);
    if (landmark.observations.size() > 2)
      misses.push_back(norm(map.miss(landmark, observation)) / observation.noise_px);
  }
  if (misses.size() < kLeast) return std::nullopt;
  return clamp(median(std::move(misses)) / kMedianMiss, 0.5F, 5.0F);
}

}  // namespace orrery
