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

std::vector<glm::mat4> pose_nodes(const Model& model, double seconds) {
  const float time =
      model.duration > 0 ? static_cast<float>(std::fmod(seconds, static_cast<double>(model.duration))) : 0;
  std::vector<glm::mat4> poses;
  poses.reserve(model.nodes.size());
  for (const Node& node : model.nodes) {
    glm::mat4 local = glm::translate(node.matrix, glm::vec3(evaluate(node.translation, time, false)));
    local = glm::scale(local * glm::mat4_cast(to_quat(evaluate(node.rotation, time, true))),
                       glm::vec3(evaluate(node.scale, time, false)));
    poses.push_back(node.parent < 0 ? local : poses[node.parent] * local);
  }
  return poses;
}

glm::mat4 target_from_model(const Model& model, glm::vec2 target_size_m, std::optional<float> metres_per_unit) {
  const glm::mat4 axes(glm::mat3({1, 0, 0}, {0, 0, -1}, {0, 1, 0}));
  if (metres_per_unit) return glm::scale(axes, glm::vec3(*metres_per_unit));
  glm::vec3 low(std::numeric_limits<float>::max());
  glm::vec3 high = -low;
  const std::vector<glm::mat4> poses = pose_nodes(model, 0);
  for (std::size_t i = 0; i < poses.size(); ++i) {
    if (model.nodes[i].mesh < 0) continue;
    for (const Primitive& primitive : model.meshes[model.nodes[i].mesh]) {
      for (std::uint32_t k = 0; k < primitive.index_count; ++k) {
        const glm::vec3 point(poses[i] *
                              glm::vec4(model.vertices[model.indices[primitive.first_index + k]].position, 1));
        low = glm::min(low, point);
        high = glm::max(high, point);
      }
    }
  }
  const glm::vec3 share =
      (high - low) / glm::vec3(target_size_m.x, std::max(target_size_m.x, target_size_m.y), target_size_m.y);
  const float scale = 1 / std::max({share.x, share.y, share.z, 1e-20F});
  return glm::translate(glm::scale(axes, glm::vec3(scale)),
                        -glm::vec3((low.x + high.x) / 2, low.y, (low.z + high.z) / 2));
}

}  // namespace orrery::render
