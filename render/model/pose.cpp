#include "model/pose.hpp"

#include <algorithm>
#include <glm/gtc/matrix_transform.hpp>

namespace orrery::render {
namespace {

glm::quat to_quat(const float* xyzw) { return glm::normalize(glm::quat(xyzw[3], xyzw[0], xyzw[1], xyzw[2])); }

std::span<float> numbers_of(NodePose& pose, Property property) {
  if (property == Property::kWeights) return pose.weights;
  if (property == Property::kRotation) return {&pose.rotation.x, 4};
  return {property == Property::kScale ? &pose.scale.x : &pose.translation.x, 3};
}

void evaluate(const Track& track, float time, std::span<float> result) {
  const bool cubic = track.interpolation == Interpolation::kCubic;
  const auto entry = [&](std::size_t index) { return &track.values[index * result.size()]; };
  const auto value = [&](std::size_t key) { return entry(cubic ? 3 * key + 1 : key); };
  const auto next = static_cast<std::size_t>(std::ranges::upper_bound(track.times, time) - track.times.begin());
  const std::size_t key = std::max<std::size_t>(next, 1) - 1;
  if (next == 0 || next == track.times.size() || track.interpolation == Interpolation::kStep) {
    std::copy_n(value(key), result.size(), result.begin());
    return;
  }
  const float span = track.times[next] - track.times[key];
  const float t = (time - track.times[key]) / span;
  if (!cubic && track.property == Property::kRotation) {
    const glm::quat q = glm::slerp(to_quat(value(key)), to_quat(value(next)), t);
    std::ranges::copy(std::array{q.x, q.y, q.z, q.w}, result.begin());
    return;
  }
  for (std::size_t i = 0; i < result.size(); ++i) {  // A cubic has Hermite's basis.
    result[i] = glm::mix(value(key)[i], value(next)[i], cubic ? t * t * (3 - 2 * t) : t);
    if (cubic) result[i] += span * t * (1 - t) * ((1 - t) * entry(3 * key + 2)[i] - t * entry(3 * next)[i]);
  }
}

std::vector<NodePose> pose_nodes(const Model& model, int animation, double seconds) {
  std::vector<NodePose> poses(model.nodes.size());
  std::ranges::transform(model.nodes, poses.begin(), &Node::rest);
  for (const auto& [name, tracks, duration] : played_animations(model, animation)) {
    const float time = duration > 0 ? static_cast<float>(std::fmod(seconds, static_cast<double>(duration))) : 0;
    for (const Track& track : tracks) evaluate(track, time, numbers_of(poses[track.node], track.property));
  }
  return poses;
}

/// A skinned vertex is a mean of its places by each joint, so it lies in any box that holds all of those.
Box bound(const PosedPrimitive& posed, const PosedModel& model) {
  const Primitive& primitive = *posed.primitive;
  Box reach{glm::vec3(0), glm::vec3(0)};
  for (std::size_t i = 0; i < primitive.morph_boxes.size(); ++i) {
    const glm::vec3 one = posed.weights[i] * primitive.morph_boxes[i].low;
    const glm::vec3 other = posed.weights[i] * primitive.morph_boxes[i].high;
    reach = {reach.low + glm::min(one, other), reach.high + glm::max(one, other)};
  }
  Box box;
  const auto add = [&](const Box& part, const glm::mat4& target_from_part) {
    for (int corner = 0; corner < 8 && !part.empty(); ++corner) {
      const glm::bvec3 high(corner & 1, corner & 2, corner & 4);
      box.add(target_from_part * glm::vec4(glm::mix(part.low + reach.low, part.high + reach.high, high), 1));
    }
  };
  if (posed.skin < 0) add(primitive.box, posed.target_from_mesh);
  for (std::size_t i = 0; posed.skin >= 0 && i < primitive.joint_boxes.size(); ++i)
    add(primitive.joint_boxes[i], posed.target_from_mesh * model.joints[posed.skin][i]);
  return box;
}

/// Where the vertex shader will put it.
glm::vec3 place_vertex(const Model& model, const PosedModel& all, const PosedPrimitive& posed, std::uint32_t index) {
  const Primitive& primitive = *posed.primitive;
  const Vertex& vertex = model.vertices[primitive.first_vertex + index];
  glm::vec4 point(vertex.position, 1);
  for (std::size_t i = 0; i < primitive.morph_boxes.size(); ++i)
    point += posed.weights[i] * model.morphs[primitive.first_morph + i * primitive.vertex_count + index].position;
  if (posed.skin < 0) return posed.target_from_mesh * point;
  glm::vec4 skinned(0);
  for (int i = 0; i < 4; ++i) skinned += vertex.weights[i] * (all.joints[posed.skin][vertex.joints.at(i)] * point);
  return posed.target_from_mesh * skinned;
}

}  // namespace

std::span<const Animation> played_animations(const Model& model, int animation) {
  if (animation == kAllAnimations) return model.animations;
  if (animation < 0 || animation >= std::ssize(model.animations)) return {};
  return {&model.animations[animation], 1};
}

PosedModel pose_model(const Model& model, const glm::mat4& target_from_model, int animation, double seconds) {
  const std::vector<NodePose> poses = pose_nodes(model, animation, seconds);
  std::vector<glm::mat4> model_from_nodes;
  model_from_nodes.reserve(poses.size());
  for (std::size_t i = 0; i < poses.size(); ++i) {
    const Node& node = model.nodes[i];
    const glm::mat4 local =
        glm::scale(glm::translate(node.matrix, poses[i].translation) * glm::mat4_cast(to_quat(&poses[i].rotation.x)),
                   poses[i].scale);
    model_from_nodes.push_back(node.parent < 0 ? local : model_from_nodes[node.parent] * local);
  }
  PosedModel posed;
  for (const Skin& skin : model.skins) {
    std::vector<glm::mat4>& joints = posed.joints.emplace_back(skin.joint_from_mesh);
    for (std::size_t i = 0; i < joints.size(); ++i) joints[i] = model_from_nodes[skin.joints[i]] * joints[i];
  }
  for (std::size_t i = 0; i < poses.size(); ++i) {
    const Node& node = model.nodes[i];
    if (node.mesh < 0) continue;
    const glm::mat4 target_from_node = target_from_model * model_from_nodes[i];
    for (const Primitive& primitive : model.meshes[node.mesh]) {
      const int skin = primitive.joint_boxes.empty() ? -1 : node.skin;
      PosedPrimitive part{&primitive, skin < 0 ? target_from_node : target_from_model,
                          glm::determinant(glm::mat3(target_from_node)) < 0, skin, poses[i].weights};
      part.box = bound(part, posed);
      posed.box.add(part.box.low);
      posed.box.add(part.box.high);
      posed.primitives.push_back(std::move(part));
    }
  }
  return posed;
}

Box extent_of(const Model& model) {
  const PosedModel posed = pose_model(model, glm::mat4(1), 0, 0);
  Box box;
  for (const PosedPrimitive& part : posed.primitives) {
    for (std::uint32_t i = 0; i < part.primitive->index_count; ++i)
      box.add(place_vertex(model, posed, part, model.indices[part.primitive->first_index + i]));
  }
  return box;
}

glm::mat4 target_from_model(const Box& extent, glm::vec2 target_size_m, std::optional<float> metres_per_unit) {
  const glm::mat4 axes(glm::mat3({1, 0, 0}, {0, 0, -1}, {0, 1, 0}));
  if (metres_per_unit) return glm::scale(axes, glm::vec3(*metres_per_unit));
  const auto [low, high] = extent;
  const glm::vec3 share =
      (high - low) / glm::vec3(target_size_m.x, std::max(target_size_m.x, target_size_m.y), target_size_m.y);
  const float scale = 1 / std::max({share.x, share.y, share.z, 1e-20F});
  return glm::translate(glm::scale(axes, glm::vec3(scale)),
                        -glm::vec3((low.x + high.x) / 2, low.y, (low.z + high.z) / 2));
}

}  // namespace orrery::render
