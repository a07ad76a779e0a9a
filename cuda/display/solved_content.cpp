#include "display/solved_content.hpp"

#include <algorithm>

#include "solve/solved_scene.hpp"

namespace orrery {
namespace {

int solved_anchor(const Solution& solution, const FrameSolution& frame, int content, const DisplayOptions& options) {
  return anchor_of(content, options, solution.world_target >= 0, !frame.anchors.empty() && !solution.automatic_anchor);
}

/// All but its velocity.
ContentPose content_pose(const Solution& solution, const FrameSolution& frame, int content,
                         const DisplayOptions& options) {
  const bool posed = frame.state != TrackingState::kLost;
  const Rigid camera_from_world = inverse(frame.world_from_camera);
  if (const int index = solved_anchor(solution, frame, content, options); index >= 0) {
    if (index >= std::ssize(frame.anchors) || !frame.anchors[index].known) return {};
    const AnchorResult& anchor = frame.anchors[index];
    return on_anchor({Sim3::of(camera_from_world * anchor.world_from_anchor, anchor.width), {}}, options,
                     solution.world_target >= 0 || (solution.scaled && frame.map == 0));
  }
  if (content < std::ssize(frame.targets) && frame.targets[content].seen)
    return on_seen_target(frame.targets[content].camera_from_target);
  if (!posed || frame.map != 0 || content != solution.world_target) return {};
  return {true, camera_from_world * solution.world_from_targets[content].value_or(Rigid{Mat3::identity(), {}})};
}

}  // namespace

std::optional<ContentPlace> place_content(const Solution& solution, std::size_t frame, int content,
                                          const DisplayOptions& options) {
  const FrameSolution& own = solution.frames.at(frame);
  const ContentPose pose = content_pose(solution, own, content, options);
  if (own.state == TrackingState::kLost || own.map != 0 || !pose.shown) return std::nullopt;
  const Rigid seen{pose.camera_from_target.rotation, pose.unit * pose.camera_from_target.translation};
  return ContentPlace{own.world_from_camera * seen, pose.unit, solved_anchor(solution, own, content, options)};
}

bool has_position(const FrameSolution& frame) {
  return (frame.state == TrackingState::kTarget || frame.state == TrackingState::kWorld) && frame.inverse_depth > 0;
}

PosedCamera solved_camera(const Solution& solution, std::size_t frame) {
  constexpr double kLongestStep = 0.25;  // Seconds.
  const FrameSolution& own = solution.frames[frame];
  const auto neighbour = [&](std::size_t index) -> const FrameSolution& {
    if (index >= solution.frames.size()) return own;
    const FrameSolution& other = solution.frames[index];
    return other.state != TrackingState::kLost && other.map == own.map && std::abs(other.time - own.time) < kLongestStep
               ? other
               : own;
  };
  const FrameSolution& before = neighbour(frame - 1);
  const FrameSolution& after = neighbour(frame + 1);
  const Rigid step = inverse(before.world_from_camera) * after.world_from_camera;
  const float rate = after.time > before.time ? static_cast<float>(1 / (after.time - before.time)) : 0;
  return {lens_of(solution, frame), own.world_from_camera, rate * rotation_to_vector(step.rotation),
          rate * step.translation};
}

ViewPose solved_view_pose(const Solution& solution, std::size_t frame) {
  return {solved_camera(solution, frame), !on_ample_target(solution.frames[frame]),
          solution.scene->pose_by_map(frame, solution)};
}

ContentFrame solved_content(const Solution& solution, std::size_t frame, const DisplayOptions& options, int contents) {
  const FrameSolution& own = solution.frames[frame];
  ContentFrame shown{.view = solved_view_pose(solution, frame),
                     .room_from_camera = own.world_from_camera.rotation,
                     .posed = own.state != TrackingState::kLost && own.map == 0,
                     .up = solution.up,
                     .seconds = own.time,
                     .on_target = solution.world_target >= 0,
                     .reference = own.map,
                     .has_position = has_position(own),
                     .inverse_depth = own.inverse_depth};
  for (int i = 0; i < contents; ++i) {
    ContentPose& pose = shown.contents.at(i) = content_pose(solution, own, i, options);
    if (!pose.shown) continue;
    pose.velocity = pixel_velocity(solution, frame, [&](std::size_t near) {
      const ContentPose other = content_pose(solution, solution.frames[near], i, options);
      return other.shown ? std::optional(other.camera_from_target.translation) : std::nullopt;
    });
  }
  return shown;
}

std::unique_ptr<Cloud> solved_cloud(const Solution& solution) {
  std::vector<CloudPoint> points;
  points.reserve(solution.map.landmarks.size());
  for (const Map::Landmark& landmark : solution.map.landmarks) points.push_back({landmark.position, landmark.rgba});
  std::vector<Rigid> path;
  path.reserve(solution.poses.size());
  for (const TimedPose& pose : solution.poses) path.push_back(pose.world_from_camera);
  return make_cloud(std::move(points), std::move(path), 0);
}

}  // namespace orrery
