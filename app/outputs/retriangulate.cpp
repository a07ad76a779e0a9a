#include "outputs/retriangulate.hpp"

#include "bundle/bundle.hpp"
#include "camera/calibrations.hpp"
#include "math/samples.hpp"

namespace orrery::app {
namespace {

struct PosedCamera {
  Camera camera;
  Rigid camera_from_world;

  Vec2 miss(Vec3 point, Vec2 pixel) const { return project_anyway(camera, camera_from_world * point) - pixel; }
};

/// One step of Gauss and Newton's method. The views may lie close together, so the point is also held where it is.
void refit(Map::Landmark& point, const std::vector<PosedCamera>& views) {
  constexpr float kHeld = 0.02F;  // A move by this share of its distance costs as much as a pixel.
  const float distance = norm(views[point.observations.front().keyframe].camera_from_world * point.position);
  Mat3 information = (1 / square(kHeld * distance)) * Mat3::identity();
  Vec3 gradient{};
  for (const auto& [index, pixel] : point.observations) {
    const PosedCamera& view = views[index];
    const PixelGradients d = d_pixel_d_point(view.camera, view.camera_from_world * point.position);
    const Vec3 x = d.x * view.camera_from_world.rotation;
    const Vec3 y = d.y * view.camera_from_world.rotation;
    const Vec2 miss = view.miss(point.position, pixel);
    information = information + outer(x, x) + outer(y, y);
    gradient = gradient + miss.x * x + miss.y * y;
  }
  point.position = point.position - cast<float>(inverse(cast<double>(information)) * cast<double>(gradient));
}

}  // namespace

void retriangulate(Map& map) {
  constexpr float kOutlier = 3;  // Times the median miss, which Gaussian noise exceeds once in 500 times.
  constexpr float kLeastOutlierPx = 1;
  std::vector<PosedCamera> views;
  views.reserve(map.keyframes.size());
  for (const Map::Keyframe& view : map.keyframes)
    views.push_back({BundleLens{to_camera(map.camera)}.zoomed(view.zoom), inverse(view.world_from_camera)});
  const auto refit_all = [&] {
    std::erase_if(map.landmarks, [](const Map::Landmark& point) { return point.observations.size() < 2; });
    for (Map::Landmark& point : map.landmarks) refit(point, views);
  };
  refit_all();
  std::vector<float> misses;
  for (const Map::Landmark& point : map.landmarks) {
    for (const auto& [view, pixel] : point.observations)
      misses.push_back(norm(views[view].miss(point.position, pixel)));
  }
  if (misses.empty()) return;
  const float limit = std::max(kOutlier * median(misses), kLeastOutlierPx);
  for (Map::Landmark& point : map.landmarks) {
    std::erase_if(point.observations, [&](const Map::Observation& seen) {
      return !(norm(views[seen.keyframe].miss(point.position, seen.pixel)) < limit);
    });
  }
  refit_all();
}

}  // namespace orrery::app
