#include "session/contents.hpp"

#include <glm/gtc/matrix_transform.hpp>

#include "model/pose.hpp"

namespace orrery::app {
namespace {

glm::mat4 tilted_back(float radians) { return glm::rotate(glm::mat4(1), radians, {-1, 0, 0}); }

render::Box box_after(const glm::mat4& transform, const render::Box& box) {
  render::Box after;
  for (int corner = 0; corner < 8; ++corner)
    after.add(transform * glm::vec4(glm::mix(box.low, box.high, glm::bvec3(corner & 1, corner & 2, corner & 4)), 1));
  return after;
}

}  // namespace

PlacedModel::PlacedModel(ModelChoice chosen, Vec2 target_size_m)
    : choice(std::move(chosen)), target_size_m_(target_size_m) {
  if (choice.model) extent_ = render::extent_of(*choice.model);
}

glm::mat4 PlacedModel::target_from_model() const {
  if (!choice.model) return glm::mat4(1);
  const Placement& placement = choice.placement;
  const auto fit = [&](const render::Box& extent) {
    return render::target_from_model(extent, {target_size_m_.x, target_size_m_.y}, choice.metres_per_unit);
  };
  const auto placed = [&](const glm::vec3& up) {
    return glm::scale(glm::rotate(tilted_back(placement.tilt), placement.turn, up), glm::vec3(placement.size));
  };
  if (choice.upright != needs_raising_on()) return placed({0, 0, -1}) * fit(extent_);

  // A model is laid on its back, and a picture is lifted by its top. Then either is fitted as any model is.
  const bool on_wall = choice.upright == Upright::kWall;
  const glm::mat4 raised = tilted_back(on_wall ? kPi / 2 : -kPi / 2);
  glm::mat4 result = fit(box_after(raised, extent_)) * raised;
  const render::Box fitted = box_after(result, extent_);
  result[3].z -= (fitted.low.z + fitted.high.z) / 2;  // So that it turns on the spot.
  result = placed(on_wall ? glm::vec3(0, -1, 0) : glm::vec3(0, 0, -1)) * result;
  result[3].z -=
      box_after(result, extent_).high.z;  // However it is turned, it touches the surface and stays out of it.
  return result;
}

render::Content PlacedModel::content(const ContentPose& pose) const {
  const Vec3 shift = choice.placement.shift_m;
  render::Content content{
      choice.model, glm::translate(glm::mat4(1), {shift.x, shift.y, -shift.z}) * target_from_model(), choice.animation};
  if (pose.shown) {
    const Vec3 eye = inverse(pose.camera_from_target).translation;
    content.eye_in_target = {eye.x, eye.y, eye.z};
  }
  return content;
}

void extend_models(const Setup& setup, const Plan& plan, std::size_t anchors, std::vector<PlacedModel>& models) {
  const std::vector<Vec2>& sizes = plan.target_sizes_m;
  for (std::size_t i = models.size(); i < std::max(sizes.size(), plan.display.first_anchor_content + anchors); ++i) {
    const ModelChoice choice = i < setup.models.size() ? setup.models[i] : models.back().choice.for_next_place();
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
