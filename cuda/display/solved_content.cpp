#include "display/solved_content.hpp"

#include <algorithm>

#include "solve/solved_scene.hpp"

namespace orrery {
namespace {

/// All but its velocity.
ContentPose content_pose(const Solution& solution, const FrameSolution& frame, int content,
                         const DisplayOptions& options) {
  const bool posed = frame.state != TrackingState::kLost;
  const Rigid camera_from_world = inverse(frame.world_from_camera);
  const bool chosen = !frame.anchors.empty() && !solution.automatic_anchor;
  if (const int index = anchor_of(content, options, solution.world_target >= 0, chosen); index >= 0) {
    if (index >= std::ssize(frame.anchors) || !frame.anchors[index].known) return {};
    const AnchorResult& anchor = frame.anchors[index];
    return on_anchor({Sim3::of(camera_from_world * anchor.world_from_anchor, anchor.width), {}}, options,
                     solution.world_target >= 0);
  }
  if (content < std::ssize(frame.targets) && frame.targets[content].seen)
    return {true, frame.targets[content].camera_from_target};
  return {posed && frame.map == 0 && content == solution.world_target, camera_from_world};
}

}  // namespace

ContentFrame solved_content(const Solution& solution, std::size_t frame, const DisplayOptions& options, int contents) {
  const FrameSolution& own = solution.frames[frame];
  ContentFrame shown{lens_of(solution, frame),
                     own.world_from_camera.rotation,
                     own.state != TrackingState::kLost && own.map == 0,
                     own.world_from_camera,
                     solution.up,
                     own.time,
                     solution.world_target >= 0};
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
  for (const Map::Landmark& landmark : solution.map.landmarks) points.push_back({landmark.position, landmark.rgba});
  std::vector<Rigid> path;
  for (const TimedPose& pose : solution.poses) path.push_back(pose.world_from_camera);
  return make_cloud(std::move(points), std::move(path), 0);
}

}  // namespace orrery
