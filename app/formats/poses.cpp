#include "formats/poses.hpp"
#include "math/rigid.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <sstream>

namespace orrery::app {
namespace {

/// Adding zero turns -0 into 0.
template <class T>
std::string format_position(const RigidTransform<T>& pose, const char* separator) {
  const Vector3<T> p = pose.translation + Vector3<T>{};
  return fmt::format("{1}{0}{2}{0}{3}", separator, p.x, p.y, p.z);
}

template <class T>
std::string format_orientation(const RigidTransform<T>& pose, const char* separator) {
  const Quaternion<T> q = to_quaternion(pose.rotation);
  const Vector3<T> xyz = q.xyz + Vector3<T>{};
  return fmt::format("{1}{0}{2}{0}{3}{0}{4}", separator, xyz.x, xyz.y, xyz.z, q.w);
}

std::string json_target(int index, const TargetResult& target) {
  std::vector<std::string> corners;
  corners.reserve(target.corners.size());
  for (const Vec2 corner : target.corners) corners.push_back(fmt::format("[{:.4f}, {:.4f}]", corner.x, corner.y));
  const std::string id = target.marker < 0 ? "" : fmt::format(R"("id": {}, )", target.marker);
  return fmt::format(R"({{"index": {}, {}{}, "corners": [{}]}})", index, id,
                     json_pose(inverse(target.camera_from_target)), fmt::join(corners, ", "));
}

std::string json_anchors(const std::vector<AnchorResult>& anchors) {
  std::vector<std::string> known;
  for (std::size_t i = 0; i < anchors.size(); ++i) {
    const AnchorResult& anchor = anchors[i];
    if (!anchor.known) continue;
    const std::optional<Vec2>& pixel = anchor.pixel;
    known.push_back(fmt::format(R"({{"index": {}, {}{}}})", i, json_pose(anchor.world_from_anchor),
                                pixel ? fmt::format(R"(, "pixel": [{:.3f}, {:.3f}])", pixel->x, pixel->y) : ""));
  }
  return fmt::format(R"("anchors": [{}])", fmt::join(known, ", "));
}

std::string json_readout(Vec2 readout) {
  return norm(readout) > 0 ? fmt::format(R"(, "readout": [{:.6f}, {:.6f}])", readout.x, readout.y) : "";
}

/// Each of `more` members starts with a comma.
std::string format_line(long number, const std::string& backend, const FrameSolution& frame, const std::string& more,
                        const char* reason) {
  std::vector<std::string> targets;
  for (int i = 0; i < std::ssize(frame.targets); ++i) {
    if (frame.targets[i].seen && frame.targets[i].marker < 0) targets.push_back(json_target(i, frame.targets[i]));
  }
  for (const MarkerResult& marker : frame.markers) targets.push_back(json_target(marker.target, marker));
  std::string pose = frame.state == TrackingState::kLost
                         ? fmt::format(R"("reason": "{}")", reason)
                         : fmt::format(R"({}, "map": {})", json_pose(frame.world_from_camera), frame.map);
  pose += more;
  if (frame.state == TrackingState::kWorld) pose += fmt::format(R"(, "metric": {})", frame.metric);
  return fmt::format(
      R"({{"frame": {}, "time": {:.6f}, "state": "{}", "backend": "{}", "focal": {:.3f}, "inliers": {}, {}, "targets": [{}], {}}})"
      "\n",
      number, frame.time, name_of(frame.state), backend, frame.focal_px, frame.inliers, pose, fmt::join(targets, ", "),
      json_anchors(frame.anchors));
}

}  // namespace

template <class T>
std::string json_pose(const RigidTransform<T>& pose) {
  return fmt::format(R"("position": [{}], "orientation": [{}])", format_position(pose, ", "),
                     format_orientation(pose, ", "));
}

template std::string json_pose(const Rigidd& pose);

const char* name_of(TrackingState state) {
  if (state == TrackingState::kLost) return "lost";
  if (state == TrackingState::kWorld) return "world";
  return state == TrackingState::kTarget ? "target" : "rotation";
}

std::string format_log_line(long frame, double time, const std::string& backend, const TrackingResult& result) {
  const FrameSolution known{time,
                            result.state,
                            result.reason,
                            result.frame_of_reference,
                            result.world_from_camera,
                            result.camera.fx,
                            result.inliers,
                            std::nullopt,
                            result.metric,
                            result.targets,
                            result.anchors,
                            0,
                            result.markers};
  return format_line(frame, backend, known,
                     (result.parallax ? R"(, "parallax": true)" : "") + json_readout(result.readout),
                     describe(result.reason));
}

std::string format_log_line(long frame, const std::string& backend, const FrameSolution& solved, Vec2 readout,
                            const char* reason) {
  std::string more;
  if (solved.error_px) more += fmt::format(R"(, "error_px": {:.3f})", *solved.error_px);
  if (solved.state != TrackingState::kLost) more += json_readout(readout);
  return format_line(frame, backend, solved, more, reason != nullptr ? reason : describe(solved.reason));
}

std::string format_tum(const std::vector<TimedPose>& poses) {
  std::string text;
  for (const auto& [time, pose] : poses)
    text += fmt::format("{:.6f} {} {}\n", time, format_position(pose, " "), format_orientation(pose, " "));
  return text;
}

bool is_own_log(std::string_view start) {
  const std::string_view line = start.substr(0, start.find('\n'));
  return line.starts_with(R"({"frame": )") && line.find(R"(, "backend": ")") != std::string_view::npos;
}

bool is_own_tum(std::string_view start) {
  constexpr double kLongestRunSeconds = 1e8;  // Data sets count from 1970.
  std::istringstream words(std::string(start.substr(0, start.rfind('\n'))));
  std::string own;
  for (double time = 0; words >> time && time < kLongestRunSeconds;) {
    std::array<float, 7> pose{};
    for (float& number : pose) words >> number;
    own += fmt::format("{:.6f} {}\n", time, fmt::join(pose, " "));
  }
  return !own.empty() && own == start.substr(0, start.rfind('\n') + 1);
}

}  // namespace orrery::app
