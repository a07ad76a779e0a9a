#include "outputs/staging.hpp"

#include <algorithm>
#include <glm/gtc/matrix_transform.hpp>

#include "math/sim3.hpp"
#include "model/pose.hpp"

namespace orrery::app {
namespace {

glm::mat4 stand_from_model(const PlacedModel& model, float unit) {
  const glm::mat4 axes(glm::mat3({1, 0, 0}, {0, 0, 1}, {0, -1, 0}));  // The columns of `kModelFromTarget`.
  return glm::scale(axes, glm::vec3(unit)) * model.content({}).target_from_model;
}

Rigid scene_from_stand(const ShotScene& scene, const Rigid& world_from_target) {
  return scene.scene_from_world * world_from_target * Rigid{transpose(kModelFromTarget), {}};
}

/// The user may have enlarged it, or moved it aside.
float model_width(const Stand& stand) {
  const render::Box box = render::pose_model(*stand.model, stand.stand_from_model, stand.animation, 0).box;
  const glm::vec3 far = glm::max(-box.low, box.high);
  return std::max({2 * far.x, far.y, 2 * far.z});
}

void drop_path_at_rest(Stand& stand) {
  constexpr float kAtRest = 1e-3F;  // Of its width, and radians.
  const auto moved = [&](const auto& key) {
    return norm(key.second.translation - stand.scene_from_stand.translation) > kAtRest * stand.width ||
           angle_between(key.second.rotation, stand.scene_from_stand.rotation) > kAtRest;
  };
  if (std::ranges::none_of(stand.path, moved)) stand.path.clear();
}

}  // namespace

Rigid scene_from_world(const Solution& solution) {
  if (solution.levelled) return {kHalfTurnAboutX, {}};
  if (solution.world_target >= 0) return {kModelFromTarget, {}};
  return Rigid{kHalfTurnAboutX, {}} * solution.level_from_world();
}

ShotScene stage_shot(const Shot& shot) {
  const Solution& solution = shot.solution;
  ShotScene scene{scene_from_world(solution), {}, solution.map.landmarks};
  const auto add = [&](const char* kind, int index, const Rigid& world_from_target, float width) -> Stand& {
    return scene.stands.emplace_back(
        Stand{kind + std::to_string(index), scene_from_stand(scene, world_from_target), width});
  };
  std::map<int, std::size_t> of_target;
  for (int i = 0; i < std::ssize(solution.world_from_targets); ++i) {
    if (const std::optional<Rigid>& pose = solution.world_from_targets[i]) {
      const Target& picture = shot.journal.targets().at(i);
      of_target[i] = scene.stands.size();
      const bool any_may_lead = picture.markers && picture.markers->first_id != picture.markers->last_id;
      add("target ", i, *pose, picture.width_m).picture = any_may_lead ? nullptr : &picture;
    }
  }
  for (int i = 0; i < std::ssize(shot.setup.models); ++i) {
    const PlacedModel& model = shot.setup.models[i];
    std::optional<ContentPlace> place;
    std::map<std::size_t, Rigid> path;
    for (std::size_t frame = 0; frame < solution.frames.size(); ++frame) {
      if (const std::optional<ContentPlace> own = place_content(solution, frame, i, shot.setup.display)) {
        place = own;
        path[frame] = scene_from_stand(scene, own->world_from_target);
      }
    }
    if (!place || (place->anchor < 0 && !of_target.contains(i))) continue;
    Stand& stand = place->anchor < 0
                       ? scene.stands[of_target[i]]
                       : add("anchor ", place->anchor, place->world_from_target, place->unit * model.target_size_m().x);
    stand.model = model.choice.model;
    stand.stand_from_model = stand_from_model(model, place->unit);
    constexpr float kClearance = 1e-3F;  // Of the width. A picture in the plane of the target's own would flicker.
    if (stand.model && stand.model->is_picture) stand.stand_from_model[3].y += kClearance * stand.width;
    stand.animation = model.choice.animation;
    if (stand.model) stand.width = std::max(stand.width, model_width(stand));
    stand.path = std::move(path);
    drop_path_at_rest(stand);
  }
  return scene;
}

}  // namespace orrery::app
