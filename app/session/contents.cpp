#include "session/contents.hpp"

#include <glm/gtc/matrix_transform.hpp>

#include "model/pose.hpp"

namespace orrery::app {

PlacedModel::PlacedModel(ModelChoice chosen, Vec2 target_size_m)
    : choice(std::move(chosen)), target_size_m_(target_size_m) {
  if (choice.model)
    target_from_model_ =
        render::target_from_model(*choice.model, {target_size_m.x, target_size_m.y}, choice.metres_per_unit);
}

render::Content PlacedModel::content(const ContentPose& pose) const {
  const Vec3 shift = placement.shift_m;
  glm::mat4 moved = glm::translate(glm::mat4(1), {shift.x, shift.y, -shift.z});
  moved = glm::rotate(glm::rotate(moved, placement.tilt, {-1, 0, 0}), placement.turn, {0, 0, -1});
  render::Content content{choice.model, glm::scale(moved, glm::vec3(placement.size)) * target_from_model_,
                          choice.animation};
  if (pose.shown) {
    const Vec3 eye = inverse(pose.camera_from_target).translation;
    content.eye_in_target = {eye.x, eye.y, eye.z};
  }
  return content;
}

void extend_models(const Setup& setup, const Plan& plan, std::size_t anchors, std::vector<PlacedModel>& models) {
  const std::vector<Vec2>& sizes = plan.target_sizes_m;
  for (std::size_t i = models.size(); i < std::max(sizes.size(), plan.display.first_anchor_content + anchors); ++i) {
    const ModelChoice choice = i < setup.models.size() ? setup.models[i] : models.back().choice;
    models.emplace_back(choice, i < sizes.size() ? sizes[i] : plan.anchor_size_m);
  }
}

std::vector<render::Content> contents_of(const std::vector<PlacedModel>& models, const DisplayResult& shown) {
  std::vector<render::Content> contents(models.size());
  for (std::size_t i = 0; i < models.size(); ++i) contents[i] = models[i].content(shown.contents.at(i));
  return contents;
}

void describe_contents(const std::vector<render::Content>& contents, double seconds, DisplaySettings& settings) {
  settings.contents = static_cast<int>(contents.size());
  settings.boxes = {};
  for (std::size_t i = 0; i < contents.size() && settings.occlusion; ++i) {
    const render::Content& own = contents[i];
    if (!own.model || own.hidden) continue;
    const auto [low, high] = render::pose_model(*own.model, own.target_from_model, own.animation, seconds).box;
    settings.boxes.at(i) = {{low.x, low.y, low.z}, {high.x, high.y, high.z}};
  }
}

}  // namespace orrery::app
