#include "slam/mapping/triangulate.hpp"

#include "exec/parallel.hpp"
#include "math/samples.hpp"

namespace orrery {
namespace {

constexpr std::size_t kMostObservations = 16;
constexpr float kOutlierNoises = 7;  // An observation that misses by more, in units of the map's noise, is dropped.

/// The inverse depth is held softly where it was, for a landmark without parallax.
void fit(const SparseMap& map, Landmark& landmark) {
  constexpr int kSteps = 2;
  const KeyframePose& first = map.pose(landmark.observations.front().keyframe);
  InverseDepthPoint& point = landmark.point = landmark.point.from(first.centre());
  const std::vector<Observation> observations = thinned(landmark.observations, kMostObservations);
  for (int step = 0; step < kSteps; ++step) {
    const PointAxes axes(point);
    NormalEquations<3> equations{};
    equations.add({0, 0, 1}, 0, square(3 / first.inverse_depth));
    for (const Observation& observation : observations) {
      const Rigid pose = map.pose(observation.keyframe).rigid();
      const Vec3 ray = point.in_camera(pose);
      if (!map.camera.faces(ray)) continue;
      const Vec2 residual = observation.pixel - project_or(map.camera, ray, 0);
      const PixelGradients d = d_pixel_d_point(map.camera, ray);
      const Vec2 a = d * (axes.first * pose.rotation);
      const Vec2 b = d * (axes.second * pose.rotation);
      const Vec2 c = d * ((point.origin - pose.translation) * pose.rotation);
      const float information = 1 / square(map.noise * observation.noise_px);
      const float weight = information * robust_weight(squared_norm(residual) * information / square(kLossScale));
      equations.add({a.x, b.x, c.x}, residual.x, weight);
      equations.add({a.y, b.y, c.y}, residual.y, weight);
    }
    const Factorisation<3> factors(equations);
    if (!factors.regular()) return;
    const std::array<float, 3> x = factors.solve(equations.right);
    point = axes.stepped(point, {x[0], x[1], x[2]});
  }
}

bool agrees(const SparseMap& map, const Landmark& landmark, const Observation& observation) {
  constexpr float kAlwaysPx = 1.2F;  // It is kept within this, however small its stated noise.
  return norm(map.miss(landmark, observation)) < std::max(kOutlierNoises * map.noise * observation.noise_px, kAlwaysPx);
}

}  // namespace

void triangulate_afresh(const SparseMap& map, Landmark& landmark) {
  const auto ray = [&](const Observation& observation) {
    return map.pose(observation.keyframe).rigid().rotation *
           normalized(to_ray(map.camera.from_pixel(observation.pixel)));
  };
  const KeyframePose& first = map.pose(landmark.observations.front().keyframe);
  InverseDepthPoint& point = landmark.point = landmark.point.from(first.centre());
  point.direction = ray(landmark.observations.front());
  const Vec3 last_ray = ray(landmark.observations.back());
  const Vec3 centre = map.pose(landmark.observations.back().keyframe).centre();
  point.inverse_depth = first.inverse_depth;
  point.inverse_depth = point.inverse_depth_along(centre, last_ray, 1 / (map.camera.fx * first.inverse_depth));
}

void refine_landmarks(SparseMap& map, const std::vector<LandmarkId>& ids) {
  std::vector<std::vector<int>> wrong(ids.size());  // Keyframes.
  in_parallel(ids.size(), kWorthwhilePoints, [&](int i) {
    Landmark& landmark = map.landmarks.at(ids[i]);
    fit(map, landmark);
    InverseDepthPoint& point = landmark.point;
    point.inverse_depth =
        clamp(point.inverse_depth, 0.0F, 30 * map.pose(landmark.observations.front().keyframe).inverse_depth);
    point.baseline = 0;
    int has_position = 0;
    for (const Observation& observation : landmark.observations) {
      const KeyframePose& keyframe_pose = map.pose(observation.keyframe);
      if (agrees(map, landmark, observation)) {
        point.baseline = std::max(point.baseline, point.baseline_to(keyframe_pose.centre()));
        has_position += keyframe_pose.has_position() ? 1 : 0;
      } else {
        wrong[i].push_back(observation.keyframe);
      }
    }
    point.known = has_position > 0 && landmark.observations.size() >= wrong[i].size() + 2 && point.has_parallax();
  });
  for (std::size_t i = 0; i < ids.size(); ++i) {
    for (const int keyframe : wrong[i]) map.unobserve(ids[i], keyframe);
  }
}

std::optional<float> measure_noise(const SparseMap& map, int keyframe) {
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
