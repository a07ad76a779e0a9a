#include "panorama/plan.hpp"

#include <algorithm>

#include "exec/cpu_executor.hpp"

namespace orrery {

PanoramaPlan plan_panorama(Projection projection, int turn_width, const Camera& camera,
                           const std::vector<Mat3>& scene_from_cameras) {
  CpuTeam team(0, 1);
  const auto count = static_cast<int>(scene_from_cameras.size());
  const Mat3 panorama_from_scene = find_panorama_from_scene(team, camera, scene_from_cameras.data(), count);
  const Extent extent = coverage(team, projection, camera, panorama_from_scene, scene_from_cameras.data(), count, 256);
  const float height = std::max(-extent.low.y, extent.high.y);
  const float reach = projection == Projection::kPlane ? std::max({height, -extent.low.x, extent.high.x}) : height;
  PanoramaPlan plan{PixelRange::covering(projection, extent, turn_width, 0),
                    projection != Projection::kSphere && reach >= kFlatLimit,
                    {}};
  for (const Mat3& scene_from_camera : scene_from_cameras) {
    const Mat3 panorama_from_camera = panorama_from_scene * scene_from_camera;
    const Extent own = footprint(team, projection, camera, panorama_from_camera);
    plan.views.push_back({transpose(panorama_from_camera), PixelRange::covering(projection, own, turn_width, 2)});
  }
  return plan;
}

}  // namespace orrery
