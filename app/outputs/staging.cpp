#include "outputs/staging.hpp"

#include <glm/gtc/matrix_transform.hpp>

namespace orrery::app {
namespace {

glm::mat4 stand_from_model(const PlacedModel& model, float unit) {
  const glm::mat4 axes(glm::mat3({1, 0, 0}, {0, 0, 1}, {0, -1, 0}));  // The columns of `kModelFromTarget`.
  return glm::scale(axes, glm::vec3(unit)) * model.content({}).target_from_model;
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
        Stand{kind + std::to_string(index),
              scene.scene_from_world * world_from_target * Rigid{transpose(kModelFromTarget), {}}, width});
  };
  std::map<int, std::size_t> of_target;
  for (int i = 0; i < std::ssize(solution.world_from_targets); ++i) {
    if (const std::optional<Rigid>& pose = solution.world_from_targets[i]) {
      const Target& picture = shot.journal.targets().at(i);
      of_target[i] = scene.stands.size();
      add("target ", i, *pose, picture.width_m).picture = &picture;
    }
  }
  for (int i = 0; i < std::ssize(shot.setup.models); ++i) {
    const PlacedModel& model = shot.setup.models[i];
    const std::optional<ContentPlace> place = place_content(solution, i, shot.setup.display);
    if (!place || (place->anchor < 0 && !of_target.contains(i))) continue;
    Stand& stand = place->anchor < 0
                       ? scene.stands[of_target[i]]
                       : add("anchor ", place->anchor, place->world_from_target, place->unit * model.target_size_m().x);
    stand.model = model.choice.model;
    stand.stand_from_model = stand_from_model(model, place->unit);
    stand.animation = model.choice.animation;
  }
  return scene;
}

}  // namespace orrery::app
