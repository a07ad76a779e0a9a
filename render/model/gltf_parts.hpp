// The steps from a parsed glTF file to a Model, in their order. Each throws with the cause.
#pragma once

#include "model/accessor.hpp"
#include "model/gltf.hpp"

namespace orrery::render {

constexpr const char* kUnlitExtension = "KHR_materials_unlit";
constexpr const char* kTransformExtension = "KHR_texture_transform";
constexpr const char* kEmissiveExtension = "KHR_materials_emissive_strength";
constexpr const char* kGlossinessExtension = "KHR_materials_pbrSpecularGlossiness";
constexpr const char* kDracoExtension = "KHR_draco_mesh_compression";
constexpr const char* kWebpExtension = "EXT_texture_webp";

constexpr std::size_t kMaxTexturePixels = std::size_t{1} << 30;

/// By the counts that the file states, before any memory is taken for them.
void check_limits(const tinygltf::Model& file);

/// Gives each primitive that Draco compressed plain accessors.
void decompress_meshes(tinygltf::Model& file);

/// Adds a material with its textures, and returns its place. An `index` of -1 is glTF's default.
class MaterialReader {
 public:
  MaterialReader(const tinygltf::Model& file, const ImageDecoder& images, Model& model)
      : file_(file), images_(images), model_(model) {}

  int add(int index);

 private:
  TextureUse use(int texture, int uv_set, const tinygltf::ExtensionMap& extensions, bool srgb);
  int add_texture(int index, bool srgb);
  void take_specular_glossiness(const tinygltf::ExtensionMap& extensions, Material& material);

  const tinygltf::Model& file_;
  const ImageDecoder& images_;
  Model& model_;
  std::map<int, int> materials_;
  std::map<std::pair<int, bool>, int> textures_;
};

void add_meshes(const tinygltf::Model& file, const ImageDecoder& images, Model& model);

/// The default scene's nodes, with their skins and animations.
void add_scene(const tinygltf::Model& file, Model& model);

}  // namespace orrery::render
