// A glTF scene, as the renderer needs it.
#pragma once

#include <cstdint>
#include <glm/gtc/quaternion.hpp>
#include <glm/mat4x4.hpp>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "options.hpp"

namespace orrery::render {

struct Vertex {
  glm::vec3 position{0};
  glm::vec3 normal{0};  ///< Zero asks for flat shading.
  glm::vec2 uv{0};
  glm::vec4 colour{1};
};

enum class Wrap { kRepeat, kMirror, kClamp };

struct Texture {
  Size size;
  std::vector<std::uint32_t> rgba;  ///< sRGB.
  Wrap wrap_u = Wrap::kRepeat, wrap_v = Wrap::kRepeat;
  bool nearest = false;
};

struct Material {
  glm::vec4 base_colour{1};
  int texture = -1;
  glm::vec3 emissive{0};
  float metallic = 1, roughness = 1;
  float alpha_cutoff = 0;
  bool blended = false, unlit = false, double_sided = false;
};

/// Starts empty.
struct Box {
  glm::vec3 low{std::numeric_limits<float>::max()}, high{-std::numeric_limits<float>::max()};

  void add(glm::vec3 point) {
    low = glm::min(low, point);
    high = glm::max(high, point);
  }
};

/// A list of triangles.
struct Primitive {
  std::uint32_t first_index = 0, index_count = 0;
  Material material;
  Box box;
};

enum class Interpolation { kStep, kLinear, kCubic };

/// One property of a node over time. A cubic one has three values for each time: in-tangent, value and out-tangent.
struct Track {
  std::vector<float> times;  ///< Empty if the property stands still at its one value.
  std::vector<glm::vec4> values;
  Interpolation interpolation = Interpolation::kLinear;
};

struct Node {
  int parent = -1;  ///< Comes before its children.
  int mesh = -1;
  glm::mat4 matrix{1};  ///< Applied after the three tracks; glTF gives one or the other.
  Track translation{{}, {glm::vec4(0)}};
  Track rotation{{}, {glm::vec4(0, 0, 0, 1)}};
  Track scale{{}, {glm::vec4(1)}};
};

struct Model {
  std::vector<Vertex> vertices;
  std::vector<std::uint32_t> indices;
  std::vector<std::vector<Primitive>> meshes;
  std::vector<Texture> textures;
  std::vector<Node> nodes;
  float duration = 0;                 ///< Of the animation, which loops.
  std::vector<std::string> warnings;  ///< What the file holds that is not drawn.
};

struct PosedPrimitive {
  const Primitive* primitive;
  glm::mat4 target_from_mesh;
};

/// All that the model draws at `seconds`.
std::vector<PosedPrimitive> pose_model(const Model& model, const glm::mat4& target_from_model, double seconds);

/// A box around them, though not the smallest.
Box bounds_of(const std::vector<PosedPrimitive>& posed);

/// Stands a model on a target: its +X to the right, +Y out of the target, and +Z towards the bottom edge. With a scale,
/// its origin is at the centre. Without, it is centred, set down on the surface, and made as large as fits the target.
glm::mat4 target_from_model(const Model& model, glm::vec2 target_size_m, std::optional<float> metres_per_unit);

}  // namespace orrery::render
