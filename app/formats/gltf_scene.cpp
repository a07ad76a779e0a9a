#include "formats/gltf_scene.hpp"

#include <glm/glm.hpp>
#include <glm/gtc/color_space.hpp>

#include "formats/gltf_model.hpp"
#include "math/image.hpp"
#include "math/rigid.hpp"

namespace orrery::app {
namespace {

void append(std::vector<float>& numbers, Vec3 v) { numbers.insert(numbers.end(), {v.x, v.y, v.z}); }

float to_linear(int level) { return glm::convertSRGBToLinear(glm::vec3(static_cast<float>(level) / 255)).x; }

tinygltf::Node node_at(const std::string& name, const Rigid& scene_from_node) {
  const Rigidd pose = cast<double>(scene_from_node);
  const Quaternion<double> q = to_quaternion(pose.rotation);
  tinygltf::Node node;
  node.name = name;
  node.translation = {pose.translation.x, pose.translation.y, pose.translation.z};
  node.rotation = {q.xyz.x, q.xyz.y, q.xyz.z, q.w};
  return node;
}

/// Gives the node a mesh of one primitive.
tinygltf::Primitive& add_primitive(GltfWriter& writer, int node, int mode) {
  tinygltf::Mesh& mesh = writer.file.meshes.emplace_back();
  writer.file.nodes[node].mesh = last_of(writer.file.meshes);
  mesh.name = writer.file.nodes[node].name;
  tinygltf::Primitive& primitive = mesh.primitives.emplace_back();
  primitive.mode = mode;
  return primitive;
}

void add_camera(GltfWriter& writer, const Calibration& camera, const Rigid& scene_from_world,
                const std::vector<TimedPose>& path) {
  tinygltf::Camera& lens = writer.file.cameras.emplace_back();
  const Vec2 span{static_cast<float>(camera.width) / camera.fx, static_cast<float>(camera.height) / camera.fy};
  lens.name = "camera";
  lens.type = "perspective";
  lens.perspective.yfov = 2 * std::atan(static_cast<double>(span.y) / 2);
  lens.perspective.aspectRatio = static_cast<double>(span.x / span.y);
  lens.perspective.znear = 0.01;
  lens.perspective.zfar = 1e4;

  const auto in_scene = [&](const Rigid& pose) { return scene_from_world * pose * Rigid{kHalfTurnAboutX, {}}; };
  std::vector<float> times;
  std::vector<float> positions;
  std::vector<float> rotations;
  Quaternion<float> last{{}, 1};
  for (const auto& [time, pose] : path) {
    if (!times.empty() && !(static_cast<float>(time) > times.back())) continue;
    const Rigid own = in_scene(pose);
    Quaternion<float> q = to_quaternion(own.rotation);
    if (dot(q.xyz, last.xyz) + q.w * last.w < 0) q = {-q.xyz, -q.w};  // Some programs would go the long way round.
    last = q;
    times.push_back(static_cast<float>(time));
    append(positions, own.translation);
    rotations.insert(rotations.end(), {q.xyz.x, q.xyz.y, q.xyz.z, q.w});
  }
  const int node = writer.add_node(node_at("camera", in_scene(path.front().world_from_camera)));
  writer.file.nodes[node].camera = 0;
  writer.file.animations.emplace_back().name = "camera path";
  const int input = writer.add_numbers(times, 1);
  writer.animate(node, "translation", input, writer.add_numbers(positions, 3));
  writer.animate(node, "rotation", input, writer.add_numbers(rotations, 4));
}

void add_zoom(GltfWriter& writer, const Calibration& camera, const std::vector<TimedZoom>& zooms) {
  std::vector<float> times;
  std::vector<float> fields;
  for (const auto& [time, zoom] : zooms) {
    if (!times.empty() && !(static_cast<float>(time) > times.back())) continue;
    times.push_back(static_cast<float>(time));
    fields.push_back(2 * std::atan(static_cast<float>(camera.height) / (2 * zoom * camera.fy)));
  }
  const int input = writer.add_numbers(times, 1);
  writer.animate_pointer("/cameras/0/perspective/yfov", input, writer.add_numbers(fields, 1));
}

void add_picture(GltfWriter& writer, const Target& picture, int node) {
  tinygltf::Material& material = writer.file.materials.emplace_back();
  material.name = writer.file.nodes[node].name;
  material.pbrMetallicRoughness.metallicFactor = 0;
  material.pbrMetallicRoughness.baseColorTexture.index =
      writer.add_texture({picture.width, picture.height, picture.rgba.data()}, ImageType::kJpeg, Alpha::kDrop);
  std::vector<float> corners;
  std::vector<float> texels;
  for (const Vec2 corner : {Vec2{0, 0}, {0, 1}, {1, 0}, {1, 0}, {0, 1}, {1, 1}}) {
    append(corners, {(corner.x - 0.5F) * picture.width_m, 0, (corner.y - 0.5F) * picture.height_m()});
    texels.insert(texels.end(), {corner.x, corner.y});
  }
  tinygltf::Primitive& primitive = add_primitive(writer, node, TINYGLTF_MODE_TRIANGLES);
  primitive.attributes = {{"POSITION", writer.add_numbers(corners, 3)}, {"TEXCOORD_0", writer.add_numbers(texels, 2)}};
  primitive.material = last_of(writer.file.materials);
}

void add_points(GltfWriter& writer, const ShotScene& scene) {
  std::vector<float> positions;
  std::vector<float> colours;
  for (const Map::Landmark& point : scene.points) {
    append(positions, scene.scene_from_world * point.position);
    for (int i = 0; i < 3; ++i) colours.push_back(to_linear(channel(point.rgba, i)));
  }
  add_primitive(writer, writer.add_node(node_at("points", {Mat3::identity(), {}})), TINYGLTF_MODE_POINTS).attributes = {
      {"POSITION", writer.add_numbers(positions, 3)}, {"COLOR_0", writer.add_numbers(colours, 3)}};
}

}  // namespace

std::string format_gltf(const ShotScene& scene, const Calibration& camera, const std::vector<TimedPose>& path,
                        const std::vector<TimedZoom>& zooms, bool binary) {
  GltfWriter writer;
  add_camera(writer, camera, scene.scene_from_world, path);
  if (!zooms.empty()) add_zoom(writer, camera, zooms);
  std::vector<int> nodes;
  for (const Stand& stand : scene.stands) {
    nodes.push_back(writer.add_node(node_at(stand.name, stand.scene_from_stand)));
    if (stand.picture != nullptr) add_picture(writer, *stand.picture, nodes.back());
  }
  if (!scene.points.empty()) add_points(writer, scene);
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    if (scene.stands[i].model) add_model(writer, scene.stands[i], nodes[i]);
  }
  return writer.bytes(binary);
}

std::string format_stand_model(const Stand& stand) {
  GltfWriter writer;
  add_model(writer, stand, -1);
  return writer.bytes(true);
}

bool is_own_gltf(std::string_view start) {
  const char* mark = start.starts_with("glTF") ? R"("generator":"Orrery")" : R"("generator": "Orrery")";
  return start.find(mark) != std::string_view::npos;
}

}  // namespace orrery::app
