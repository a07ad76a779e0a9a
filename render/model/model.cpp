#include "model/model.hpp"

#include <algorithm>
#include <glm/gtc/matrix_transform.hpp>

namespace orrery::render {
namespace {

glm::quat to_quat(glm::vec4 v) { return glm::normalize(glm::quat(v.w, v.x, v.y, v.z)); }

glm::vec4 evaluate(const Track& track, float time, bool is_rotation) {
  const bool cubic = track.interpolation == Interpolation::kCubic;
  const auto value = [&](std::size_t key) { return track.values[cubic ? 3 * key + 1 : key]; };
  const auto next = static_cast<std::size_t>(std::ranges::upper_bound(track.times, time) - track.times.begin());
  if (next == 0) return value(0);
  const std::size_t key = next - 1;
  if (next == track.times.size() || track.interpolation == Interpolation::kStep) return value(key);
  const float span = track.times[next] - track.times[key];
  const float t = (time - track.times[key]) / span;
  if (cubic) {  // Hermite's basis.
    const glm::vec4 tangents = (1 - t) * track.values[3 * key + 2] - t * track.values[3 * next];
    return glm::mix(value(key), value(next), t * t * (3 - 2 * t)) + span * t * (1 - t) * tangents;
  }
  if (!is_rotation) return glm::mix(value(key), value(next), t);
  const glm::quat q = glm::slerp(to_quat(value(key)), to_quat(value(next)), t);
  return {q.x, q.y, q.z, q.w};
}

}  // namespace

std::vector<PosedPrimitive> pose_model(const Model& model, const glm::mat4& target_from_model, double seconds) {
  const float time =
      model.duration > 0 ? static_cast<float>(std::fmod(seconds, static_cast<double>(model.duration))) : 0;
  std::vector<PosedPrimitive> posed;
  std::vector<glm::mat4> poses;
  poses.reserve(model.nodes.size());
  for (const Node& node : model.nodes) {
    glm::mat4 local = glm::translate(node.matrix, glm::vec3(evaluate(node.translation, time, false)));
    local = glm::scale(local * glm::mat4_cast(to_quat(evaluate(node.rotation, time, true))),
                       glm::vec3(evaluate(node.scale, time, false)));
    poses.push_back((node.parent < 0 ? target_from_model : poses[node.parent]) * local);
    if (node.mesh < 0) continue;
    for (const Primitive& primitive : model.meshes[node.mesh]) posed.push_back({&primitive, poses.back()});
  }
  return posed;
}

Box bounds_of(const std::vector<PosedPrimitive>& posed) {
  Box box;
  for (const auto& [primitive, target_from_mesh] : posed) {
    for (int corner = 0; corner < 8; ++corner) {
      const glm::bvec3 high(corner & 1, corner & 2, corner & 4);
      box.add(target_from_mesh * glm::vec4(glm::mix(primitive->box.low, primitive->box.high, high), 1));
    }
  }
  return box;
}

glm::mat4 target_from_model(const Model& model, glm::vec2 target_size_m, std::optional<float> metres_per_unit) {
  const glm::mat4 axes(glm::mat3({1, 0, 0}, {0, 0, -1}, {0, 1, 0}));
  if (metres_per_unit) return glm::scale(axes, glm::vec3(*metres_per_unit));
  Box box;
  for (const auto& [primitive, model_from_mesh] : pose_model(model, glm::mat4(1), 0)) {
    for (std::uint32_t i = 0; i < primitive->index_count; ++i) {
      box.add(model_from_mesh * glm::vec4(model.vertices[model.indices[primitive->first_index + i]].position, 1));
    }
  }
  const auto [low, high] = box;
  const glm::vec3 share =
      (high - low) / glm::vec3(target_size_m.x, std::max(target_size_m.x, target_size_m.y), target_size_m.y);
  const float scale = 1 / std::max({share.x, share.y, share.z, 1e-20F});
  return glm::translate(glm::scale(axes, glm::vec3(scale)),
                        -glm::vec3((low.x + high.x) / 2, low.y, (low.z + high.z) / 2));
}

}  // namespace orrery::render
