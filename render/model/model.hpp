// A glTF scene, as the renderer needs it.
#pragma once

#include <array>
#include <cstdint>
#include <glm/gtc/quaternion.hpp>
#include <glm/mat4x4.hpp>
#include <limits>
#include <string>
#include <vector>

#include "layout.h"
#include "rect.hpp"

namespace orrery::render {

struct Vertex {
  glm::vec3 position{0};
  glm::vec3 normal{0};
  glm::vec4 tangent{0};
  glm::vec2 uv{0}, second_uv{0};
  glm::vec4 colour{1};
  glm::vec4 weights{0};  ///< They add up to one, in a primitive that has joints.
  std::array<std::uint16_t, 4> joints{};
};

/// What one morph target adds to one vertex.
struct Morph {
  glm::vec4 position{0}, normal{0}, tangent{0};
};

enum class Wrap { kRepeat, kMirror, kClamp };

struct Texture {
  Size size;
  std::vector<std::uint32_t> rgba;
  bool srgb = true;  ///< Colours are, and other data are not.
  Wrap wrap_u = Wrap::kRepeat, wrap_v = Wrap::kRepeat;
  bool nearest = false;
};

struct TextureUse {
  int texture = -1;
  bool second_uv = false;
  glm::mat3x2 texture_from_uv{1};
};

enum class AlphaMode { kOpaque, kMask, kBlend };

struct Material {
  glm::vec4 base_colour{1};
  glm::vec3 emissive{0};
  float metallic = 1, roughness = 1, normal_scale = 1, occlusion_strength = 1;
  std::array<TextureUse, layout::kMaterialTextures> textures;  ///< By `layout::kBaseColourTexture` and its like.
  AlphaMode alpha_mode = AlphaMode::kOpaque;
  float alpha_cutoff = 0;
  bool unlit = false, double_sided = false;
};

/// Starts empty.
struct Box {
  glm::vec3 low{std::numeric_limits<float>::max()}, high{-std::numeric_limits<float>::max()};

  bool empty() const { return low.x > high.x; }
  void add(glm::vec3 point) {
    low = glm::min(low, point);
    high = glm::max(high, point);
  }
};

/// Each is a plain list.
enum class Topology { kTriangles, kLines, kPoints };

struct Primitive {
  Topology topology = Topology::kTriangles;
  std::uint32_t first_index = 0, index_count = 0;  ///< Indices count from `first_vertex`.
  std::uint32_t first_vertex = 0, vertex_count = 0;
  std::uint32_t first_morph = 0;  ///< Each target has one for every vertex.
  int material = 0;
  bool has_normals = false, has_tangents = false;
  Box box;
  std::vector<Box> morph_boxes;  ///< Around each target's displacements.
  std::vector<Box> joint_boxes;  ///< Around the vertices that each joint moves.
};

struct Skin {
  std::vector<int> joints;  ///< Nodes.
  std::vector<glm::mat4> joint_from_mesh;
};

/// All of a node that an animation can change.
struct NodePose {
  glm::vec3 translation{0};
  glm::vec4 rotation{0, 0, 0, 1};
  glm::vec3 scale{1};
  std::vector<float> weights;  ///< Of its mesh's morph targets.
};

struct Node {
  int parent = -1;  ///< Comes before its children.
  int mesh = -1, skin = -1;
  glm::mat4 matrix{1};  ///< Applied after the pose; glTF gives one or the other.
  NodePose rest;
};

enum class Property { kTranslation, kRotation, kScale, kWeights };
enum class Interpolation { kStep, kLinear, kCubic };

/// One property of a node over time. A cubic one has three values for each time: in-tangent, value and out-tangent.
struct Track {
  int node = 0;
  Property property = Property::kTranslation;
  Interpolation interpolation = Interpolation::kLinear;
  std::vector<float> times;
  std::vector<float> values;  ///< Each with as many numbers as the property has.
};

struct Animation {
  std::string name;
  std::vector<Track> tracks;
  float duration = 0;  ///< It loops.
};

/// In place of an animation's index. With all, each loops by its own length, and a later one overrides an earlier.
constexpr int kNoAnimation = -1;
constexpr int kAllAnimations = -2;

struct Model {
  std::vector<Vertex> vertices;
  std::vector<std::uint32_t> indices;
  std::vector<Morph> morphs;
  std::vector<std::vector<Primitive>> meshes;
  std::vector<Material> materials;
  std::vector<Texture> textures;
  std::vector<Node> nodes;
  std::vector<Skin> skins;
  std::vector<Animation> animations;
  std::vector<std::string> warnings;  ///< What the file holds that is not drawn.
  std::vector<std::string> files;     ///< That it named.
  bool is_picture = false;            ///< As `picture_model` makes it.
  std::string video;                  ///< The file, if that picture is a video's first frame.
};

}  // namespace orrery::render
