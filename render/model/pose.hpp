// Where a model's parts are at one moment of an animation.
#pragma once

#include <optional>
#include <span>

#include "model/model.hpp"

namespace orrery::render {

struct PosedPrimitive {
  const Primitive* primitive;
  glm::mat4 target_from_mesh;  ///< Applied after the joints, if it has any.
  bool mirrored;               ///< Its triangles' fronts wind clockwise.
  int skin;                    ///< Or -1.
  std::vector<float> weights;  ///< Of its morph targets.
  Box box;                     ///< Around it on the target, though not the smallest.
};

struct PosedModel {
  std::vector<PosedPrimitive> primitives;
  std::vector<std::vector<glm::mat4>> joints;  ///< For each skin: the model's frame from the mesh's, by each joint.
  Box box;
};

/// One by its index, all of them, or with any other `animation` none.
std::span<const Animation> played_animations(const Model& model, int animation);

PosedModel pose_model(const Model& model, const glm::mat4& target_from_model, int animation, double seconds);

/// The smallest box around it, in its own frame, as its first animation starts.
Box extent_of(const Model& model);

/// Stands a model of that extent on a target: its +X to the right, +Y out of the target, and +Z towards the bottom
/// edge. With a scale, its origin is at the centre. Without, it is centred, set down on the surface, and made as large
/// as fits the target.
glm::mat4 target_from_model(const Box& extent, glm::vec2 target_size_m, std::optional<float> metres_per_unit);

inline glm::mat4 target_from_model(const Model& model, glm::vec2 target_size_m, std::optional<float> metres_per_unit) {
  return target_from_model(extent_of(model), target_size_m, metres_per_unit);
}

}  // namespace orrery::render
