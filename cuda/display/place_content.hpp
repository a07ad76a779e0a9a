// Decides where each content is in the frame.
#pragma once

#include "display/content_frame.hpp"
#include "display/display_input.hpp"
#include "tracker/tracking_stages.hpp"

namespace orrery {

/// One team.
struct PlaceContent {
  static constexpr int kThreads = 32;

  // Read.
  DisplayOptions options;
  const FrameState* state;
  const FrameInput* frame;
  const DisplayInput* input;
  // Written. It holds the last frame's.
  ContentFrame* placed;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team) const {
    if (input->solved) {
      team.once([&] { *placed = input->content; });
      // A solution may be from before a target was made.
      return team.for_each(placed->on_target ? 0 : options.first_anchor_content, [&](int i) {
        if (state->targets[i].seen)
          placed->contents[i] = on_seen_target(state->reported_target(i).camera_from_picture());
      });
    }
    const BundleLens lens = state->lens();
    const auto step = static_cast<float>(frame->targets.seconds - placed->seconds);
    team.for_each(kMaxContents, [&](int i) {
      constexpr float kLongestStep = 0.25F;  // Seconds.
      const ContentPose last = placed->contents[i];
      ContentPose pose = i < input->settings.contents ? place(i) : ContentPose{};
      // Only the front end knows the camera's speed.
      const std::optional<Vec2> pixel = project(lens.camera, pose.camera_from_target.translation);
      if (pose.shown && last.shown && !state->pose.by_map && pixel &&
          placed->lens().camera.faces(last.camera_from_target.translation))
        pose.velocity =
            step == 0 ? last.velocity : (step < kLongestStep ? 1 / step : 0) * (*pixel - placed->origin_pixel(i));
      placed->contents[i] = pose;
    });
    team.once([&] {
      placed->take_tracked(*state, frame->map);
      placed->seconds = frame->targets.seconds;
    });
  }

  /// Content is on its target while that is seen. The world's content then stays fixed to the scene.
  ORRERY_HD ContentPose place(int content) const {
    const FramePose& pose = state->pose;
    if (const int index = anchor_of(content, options, state->world.target() >= 0, input->anchors_chosen); index >= 0) {
      const std::optional<SeenAnchor> seen =
          index < kMaxAnchors ? see_anchor(*state, frame->map, frame->turned_anchors, index) : std::nullopt;
      return seen ? on_anchor(*seen, options, frame->map.metric) : ContentPose{};
    }
    if (state->targets[content].seen) return on_seen_target(state->reported_target(content).camera_from_picture());
    if (pose.state == TrackingState::kLost || content != state->world.target()) return {};
    const Rigid camera_from_world = inverse(pose.world_from_camera);
    const Vec3 in_map_units = (1 / frame->map.world_from_map.scale) * camera_from_world.translation;
    return {true, camera_from_world, 1, pose.by_map ? state->slam.pixel_velocity_of(in_map_units) : Vec2{}};
  }
};

}  // namespace orrery
