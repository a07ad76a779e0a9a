#include "formats/colmap.hpp"
#include "camera/calibrations.hpp"
#include "math/image.hpp"
#include "math/rigid.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace orrery::app {
namespace {

constexpr Vec2 kPixelShift{0.5F, 0.5F};
constexpr std::string_view kColmapMark = "# Written by Orrery\n";

std::string format_camera(std::size_t id, const Camera& camera) {
  const Lens& k = camera.lens;
  std::vector<float> numbers{camera.fx, camera.fy, camera.cx + kPixelShift.x, camera.cy + kPixelShift.y};
  const char* model = "PINHOLE";
  if (k.is_fisheye) {
    model = "OPENCV_FISHEYE";
    numbers.insert(numbers.end(), {k.k1, k.k2, k.k3, k.k4});
  } else if (k.k3 != 0 || k.k4 != 0 || k.k5 != 0 || k.k6 != 0) {
    model = "FULL_OPENCV";
    numbers.insert(numbers.end(), {k.k1, k.k2, k.p1, k.p2, k.k3, k.k4, k.k5, k.k6});
  } else if (k.distorts()) {
    model = "OPENCV";
    numbers.insert(numbers.end(), {k.k1, k.k2, k.p1, k.p2});
  }
  return fmt::format("{} {} {} {} {}\n", id, model, camera.width, camera.height, fmt::join(numbers, " "));
}

}  // namespace

ColmapModel format_colmap(const Map& map, const std::map<int, std::string>& names) {
  const std::vector<Map::Keyframe>& views = map.keyframes;
  std::vector<float> zooms;  // One camera for each.
  std::vector<std::size_t> camera_ids;
  std::vector<Camera> cameras(views.size(), to_camera(map.camera));
  ColmapModel model{"# CAMERA_ID MODEL WIDTH HEIGHT PARAMS[]\n",
                    "# IMAGE_ID QW QX QY QZ TX TY TZ CAMERA_ID NAME, and on the next line (X Y POINT3D_ID)[]\n",
                    "# POINT3D_ID X Y Z R G B ERROR (IMAGE_ID POINT2D_IDX)[]\n"};
  for (std::size_t i = 0; i < views.size(); ++i) {
    cameras[i].fx *= views[i].zoom;
    cameras[i].fy *= views[i].zoom;
    camera_ids.push_back(std::ranges::find(zooms, views[i].zoom) - zooms.begin() + 1);
    if (camera_ids[i] <= zooms.size() || !names.contains(views[i].id)) continue;
    zooms.push_back(views[i].zoom);
    model.cameras += format_camera(camera_ids[i], cameras[i]);
  }
  std::vector<std::vector<std::string>> seen(views.size());
  int id = 0;
  for (const Map::Landmark& point : map.landmarks) {
    std::vector<Map::Observation> observations = point.observations;
    std::erase_if(observations,
                  [&](const Map::Observation& observation) { return !names.contains(views[observation.keyframe].id); });
    if (observations.size() < 2) continue;
    ++id;
    std::string track;
    float error = 0;
    for (const auto& [view, pixel] : observations) {
      track += fmt::format(" {} {}", view + 1, seen[view].size());
      seen[view].push_back(fmt::format("{:.3f} {:.3f} {}", pixel.x + kPixelShift.x, pixel.y + kPixelShift.y, id));
      error += norm(project_anyway(cameras[view], inverse(views[view].world_from_camera) * point.position) - pixel);
    }
    model.points += fmt::format("{} {} {} {} {} {} {} {:.3f}{}\n", id, point.position.x, point.position.y,
                                point.position.z, channel(point.rgba, 0), channel(point.rgba, 1),
                                channel(point.rgba, 2), error / static_cast<float>(observations.size()), track);
  }
  for (std::size_t i = 0; i < views.size(); ++i) {
    const auto name = names.find(views[i].id);
    if (name == names.end()) continue;
    const Rigid camera_from_world = inverse(views[i].world_from_camera);
    const Quaternion<float> q = to_quaternion(camera_from_world.rotation);
    const Vec3 t = camera_from_world.translation;
    model.images += fmt::format("{} {} {} {} {} {} {} {} {} {}\n{}\n", i + 1, q.w, q.xyz.x, q.xyz.y, q.xyz.z, t.x, t.y,
                                t.z, camera_ids[i], name->second, fmt::join(seen[i], " "));
  }
  for (std::string* text : {&model.cameras, &model.images, &model.points}) text->insert(0, kColmapMark);
  return model;
}

bool is_own_colmap_text(std::string_view start) { return start.starts_with(kColmapMark); }

}  // namespace orrery::app
