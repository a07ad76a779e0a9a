// Small glTF files, made to order.
#pragma once

#include <nlohmann/json.hpp>

#include "support/program.hpp"

namespace orrery::test {

/// Level, and facing up (+Y).
struct Tile {
  Vec3 centre;
  float side;
  Rgba colour;
};

/// One unlit node for each tile. They share one unit square, which is in the file square.bin.
inline nlohmann::json tiles_gltf(const std::vector<Tile>& tiles) {
  nlohmann::json file = nlohmann::json::parse(R"({
    "asset": {"version": "2.0"}, "scenes": [{"nodes": []}], "extensionsUsed": ["KHR_materials_unlit"],
    "buffers": [{"uri": "square.bin", "byteLength": 112}], "bufferViews": [{"buffer": 0, "byteLength": 112}],
    "accessors": [{"bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3"},
                  {"bufferView": 0, "byteOffset": 48, "componentType": 5126, "count": 2, "type": "SCALAR"},
                  {"bufferView": 0, "byteOffset": 56, "componentType": 5126, "count": 2, "type": "VEC3"},
                  {"bufferView": 0, "byteOffset": 80, "componentType": 5126, "count": 4, "type": "VEC2"}]})");
  for (std::size_t i = 0; i < tiles.size(); ++i) {
    const Tile& tile = tiles[i];
    const auto part = [&](int k) { return channel(tile.colour, k) / 255.0; };
    file["scenes"][0]["nodes"][i] = i;
    file["nodes"][i] = {{"mesh", i},
                        {"translation", {tile.centre.x, tile.centre.y, tile.centre.z}},
                        {"scale", {tile.side, tile.side, tile.side}}};
    file["meshes"][i]["primitives"][0] = {{"attributes", {{"POSITION", 0}}}, {"material", i}, {"mode", 5}};
    file["materials"][i]["pbrMetallicRoughness"]["baseColorFactor"] = {part(0), part(1), part(2), 1};
    file["materials"][i]["extensions"]["KHR_materials_unlit"] = nlohmann::json::object();
  }
  return file;
}

/// Makes the first tile go from the origin to (0.3, 0, 0) in a tenth of a second.
inline void add_slide(nlohmann::json& file) {
  file["animations"] = nlohmann::json::parse(R"([{"samplers": [{"input": 1, "output": 2}],
    "channels": [{"sampler": 0, "target": {"node": 0, "path": "translation"}}]}])");
}

/// Stretches an image over the first tile, with its top towards -Z and its texels as sharp squares.
inline void add_texture(nlohmann::json& file, const std::string& image) {
  file["images"][0]["uri"] = image;
  file["samplers"][0]["magFilter"] = 9728;
  file["textures"][0] = {{"source", 0}, {"sampler", 0}};
  file["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"]["index"] = 0;
  file["meshes"][0]["primitives"][0]["attributes"]["TEXCOORD_0"] = 3;
}

/// Adds an accessor of floats, or of bytes, with a file of its own, and returns its index.
template <class T = float>
int add_accessor(const Sandbox& sandbox, nlohmann::json& file, const std::string& type, const std::vector<T>& numbers) {
  const std::size_t index = file["accessors"].size();
  const std::size_t view = file["bufferViews"].size();
  const std::size_t bytes = sizeof(T) * numbers.size();
  const std::string name = std::to_string(index) + ".bin";
  const int width = type == "SCALAR" ? 1 : (type == "MAT4" ? 16 : type.back() - '0');
  sandbox.write(name, std::string(reinterpret_cast<const char*>(numbers.data()), bytes));
  file["buffers"][view] = {{"uri", name}, {"byteLength", bytes}};
  file["bufferViews"][view] = {{"buffer", view}, {"byteLength", bytes}};
  file["accessors"][index] = {{"bufferView", view},
                              {"componentType", sizeof(T) == 1 ? 5121 : 5126},
                              {"count", numbers.size() / width},
                              {"type", type}};
  return static_cast<int>(index);
}

/// Adds an animation of one property, with keys at 0 and 0.1 s.
inline void add_animation(nlohmann::json& file, const char* name, int node, const char* path, int values,
                          const char* interpolation = "LINEAR") {
  nlohmann::json animation{{"name", name}};
  animation["samplers"][0] = {{"input", 1}, {"output", values}, {"interpolation", interpolation}};
  animation["channels"][0] = {{"sampler", 0}, {"target", {{"node", node}, {"path", path}}}};
  file["animations"].push_back(animation);
}

/// Where a camera sees a point of a model that has a scale of one.
inline Vec2 pixel_of(const Camera& camera, const Rigid& target_from_camera, Vec3 point_in_model) {
  return project_anyway(camera,
                        inverse(target_from_camera) * Vec3{point_in_model.x, point_in_model.z, -point_in_model.y});
}

inline void write_model(const Sandbox& sandbox, const std::string& name, const nlohmann::json& file) {
  const std::array<float, 28> data{-0.5F, 0,    -0.5F, -0.5F, 0, 0.5F, 0.5F, 0, -0.5F, 0.5F, 0, 0.5F,  // Corners.
                                   0,     0.1F, 0,     0,     0, 0.3F, 0,    0,  // The slide's times and places.
                                   0,     0,    0,     1,     1, 0,    1,    1};
  sandbox.write("square.bin", std::string(reinterpret_cast<const char*>(data.data()), sizeof(data)));
  sandbox.write(name, file.dump());
}

}  // namespace orrery::test
