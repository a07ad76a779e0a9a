// The models on the targets and the anchors, and where the user has put them.
#pragma once

#include "renderer.hpp"
#include "session/inputs.hpp"

namespace orrery::app {

class PlacedModel {
 public:
  PlacedModel(ModelChoice chosen, Vec2 target_size_m);

  Vec2 target_size_m() const { return target_size_m_; }
  /// The surface on which it is not upright by itself.
  Upright needs_raising_on() const {
    return choice.model && choice.model->is_picture ? Upright::kFloor : Upright::kWall;
  }
  /// `pose` is where it was in the last frame.
  render::Content content(const ContentPose& pose) const;

  ModelChoice choice;

 private:
  /// But for the shift.
  glm::mat4 target_from_model() const;

  Vec2 target_size_m_;
  render::Box extent_;
};

/// Adds models until there is one for each target, and for so many anchors.
void extend_models(const Setup& setup, const Plan& plan, std::size_t anchors, std::vector<PlacedModel>& models);

std::vector<render::Content> contents_of(const std::vector<PlacedModel>& models, const DisplayResult& shown = {});

/// Tells the display how many there are, and how large they are at that time.
void describe_contents(const std::vector<render::Content>& contents, double seconds, DisplaySettings& settings);

}  // namespace orrery::app
