#include "formats/blender_script.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "blender_template.hpp"
#include "math/image.hpp"
#include "math/rigid.hpp"

namespace orrery::app {
namespace {

constexpr std::string_view kBlenderMark = "# Written by Orrery. Run it with: blender --python THIS_FILE\n";

/// A file's name may hold any bytes, so all but the plainest are escaped.
std::string python_bytes(const std::string& text) {
  std::string literal = "b\"";
  for (const char c : text) {
    const bool plain = c >= ' ' && c <= '~' && c != '"' && c != '\\';
    literal += plain ? std::string(1, c) : fmt::format("\\x{:02x}", static_cast<unsigned char>(c));
  }
  return literal + '"';
}

/// A location and a quaternion, in Blender's axes.
std::string python_pose(const Rigid& scene_from_object) {
  const Rigid pose = Rigid{kModelFromTarget, {}} * scene_from_object;
  const Quaternion<float> q = to_quaternion(pose.rotation);
  const Vec3 p = pose.translation;
  return fmt::format("({}, {}, {}), ({}, {}, {}, {})", p.x, p.y, p.z, q.w, q.xyz.x, q.xyz.y, q.xyz.z);
}

}  // namespace

std::string model_file_of(const Stand& stand) {
  std::string name = stand.name + ".glb";
  std::ranges::replace(name, ' ', '-');
  return name;
}

std::string format_blender_script(const BlenderShot& shot, const ShotScene& scene) {
  const std::span<const std::byte> code = templates::blender_shot_py();
  std::string text = std::string(kBlenderMark).append(reinterpret_cast<const char*>(code.data()), code.size());
  const auto out = std::back_inserter(text);
  const Calibration& camera = shot.camera;
  fmt::format_to(out, "\n\nSHOT = Shot(\n    size=({}, {}),\n    principal_point=({}, {}),\n    fy_over_fx={},\n",
                 camera.width, camera.height, camera.cx, camera.cy, camera.fy / camera.fx);
  fmt::format_to(out, "    rate={},\n    frames={},\n    folder={},\n    footage={},\n    plates={},\n    st_map={},\n",
                 shot.rate, shot.frames, python_bytes(shot.folder), python_bytes(shot.footage),
                 python_bytes(shot.plates), python_bytes(shot.st_map));
  fmt::format_to(out, "    st_map_varies={},\n    stands=[\n", shot.st_map_varies ? "True" : "False");
  const Rigid stand_from_empty{transpose(kModelFromTarget), {}};
  for (const Stand& stand : scene.stands) {
    fmt::format_to(out, "        Stand(\"{}\", {}, {}, {}, [\n", stand.name,
                   python_pose(stand.scene_from_stand * stand_from_empty), stand.width,
                   python_bytes(stand.model ? model_file_of(stand) : ""));
    for (const BlenderShot::Key& key : shot.keys) {
      if (const auto pose = stand.path.find(key.solved); pose != stand.path.end())
        fmt::format_to(out, "            ({}, {}),\n", key.frame, python_pose(pose->second * stand_from_empty));
    }
    text += "        ]),\n";
  }
  text += "    ],\n    keys=[\n";
  for (const auto& [frame, solved, pose, focal] : shot.keys) {
    fmt::format_to(out, "        ({}, {}, {}),\n", frame,
                   python_pose(scene.scene_from_world * pose * Rigid{kHalfTurnAboutX, {}}), focal);
  }
  text += "    ],\n    points=[\n";
  for (const Map::Landmark& point : scene.points) {
    const Vec3 p = kModelFromTarget * (scene.scene_from_world * point.position);
    fmt::format_to(out, "        ({}, {}, {}, {}, {}, {}),\n", p.x, p.y, p.z, channel(point.rgba, 0),
                   channel(point.rgba, 1), channel(point.rgba, 2));
  }
  return text + "    ],\n)\nbuild(SHOT)\n";
}

bool is_own_blender_script(std::string_view start) { return start.starts_with(kBlenderMark); }

}  // namespace orrery::app
