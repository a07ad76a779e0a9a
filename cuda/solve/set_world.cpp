// Gives a solution the floor, the origin and the scale that a user chose.
#include <algorithm>
#include <sstream>
#include <stdexcept>

#include "camera/calibrations.hpp"
#include "library/arguments.hpp"
#include "solve/solved_scene.hpp"

namespace orrery {
namespace {

/// Of a distance from the camera. Points that are closer together tell a length or a slope only roughly.
constexpr float kLeastSpan = 0.02F;

struct Floor {
  Vec3 up;
  std::optional<float> height;
};

struct Place {
  Rigid world_from_surface;
  Vec3 eye;

  Vec3 point() const { return world_from_surface.translation; }
  float least_span() const { return kLeastSpan * norm(eye - point()); }
};

Place measure(const Solution& solution, FramePixel at, const char* what) {
  const Arguments arguments("Solution::set_world");
  arguments.require(at.frame < solution.frames.size(), "the solution has no such frame");
  arguments.require(to_camera(solution.camera).shows(at.pixel), "a pixel is outside the frame");
  const FrameSolution& frame = solution.frames[at.frame];
  if (const std::optional<Rigid> surface = solution.measure_surface(at))
    return {*surface, frame.world_from_camera.translation};
  std::ostringstream message;
  message << "the " << what << " at " << at.pixel.x << ',' << at.pixel.y << " has no known depth: ";
  if (frame.state == TrackingState::kLost) {
    message << "its frame has no pose";
  } else if (frame.map != 0) {
    message << "its frame is in a shot that never meets the world's";
  } else {
    message << (frame.state == TrackingState::kRotation ? "the camera only turns in its frame"
                                                        : "no point near it was measured");
  }
  throw std::runtime_error(message.str());
}

Floor choose_floor(const Solution& solution, const std::vector<FramePixel>& pixels) {
  if (pixels.empty()) return {solution.up, solution.floor};
  const Place first = measure(solution, pixels[0], "floor");
  Vec3 up = -first.world_from_surface.rotation.column(2);
  if (pixels.size() == 3) {
    const Vec3 one = measure(solution, pixels[1], "floor").point() - first.point();
    const Vec3 other = measure(solution, pixels[2], "floor").point() - first.point();
    const Vec3 normal = cross(one, other);
    if (!(norm(normal) > first.least_span() * std::max({norm(one), norm(other), norm(one - other)})))
      throw std::runtime_error("the floor's three points lie nearly in one line");
    up = normalized(dot(normal, first.eye - first.point()) < 0 ? -normal : normal);
  }
  return {up, dot(up, first.point())};
}

Rigid level_on(const Floor& floor) {
  constexpr float kNearlyUp = 0.99F;
  const Vec3 down = -floor.up;
  const Mat3 axes = frame_from(down, std::abs(down.x) < kNearlyUp ? Vec3{1, 0, 0} : cross(down, Vec3{0, 0, 1}));
  return {{axes.y, axes.x, -axes.z}, {0, floor.height.value_or(0), 0}};
}

float measure_scale(const Solution& solution, const WorldChoice::Distance& distance) {
  if (solution.world_target >= 0) throw std::runtime_error("a target was seen, and its width gives the scale");
  const Place from = measure(solution, distance.from, "scale's point");
  const float length = norm(measure(solution, distance.to, "scale's point").point() - from.point());
  if (solution.scene->map_of(distance.from.frame) != solution.scene->map_of(distance.to.frame))
    throw std::runtime_error("the scale's two points are in parts of the clip whose own scales are not tied");
  if (!(length > from.least_span())) throw std::runtime_error("the scale's two points are too close together");
  return distance.metres / length;
}

void move_world(const Sim3& new_from_old, Solution& solution) {
  for (FrameSolution& frame : solution.frames) {
    if (frame.state == TrackingState::kLost || frame.map != 0) continue;
    frame.world_from_camera = new_from_old * frame.world_from_camera;
    frame.inverse_depth /= new_from_old.scale;
    for (AnchorResult& anchor : frame.anchors) {
      anchor.world_from_anchor = new_from_old * anchor.world_from_anchor;
      anchor.width *= new_from_old.scale;
    }
  }
  for (TimedPose& pose : solution.poses) pose.world_from_camera = new_from_old * pose.world_from_camera;
  for (std::optional<Rigid>& target : solution.world_from_targets) {
    if (target) target = new_from_old * *target;
  }
  for (Map::Keyframe& view : solution.map.keyframes) view.world_from_camera = new_from_old * view.world_from_camera;
  for (Map::Landmark& point : solution.map.landmarks) point.position = new_from_old * point.position;
  solution.up = new_from_old.rotation * solution.up;
  if (solution.floor)
    solution.floor = new_from_old.scale * *solution.floor + dot(solution.up, new_from_old.translation);
  auto scene = std::make_shared<SolvedScene>(*solution.scene);
  scene->move_world(new_from_old, solution);
  solution.scene = std::move(scene);
}

}  // namespace

Rigid Solution::level_from_world() const { return level_on({up, floor}); }

void Solution::set_world(const WorldChoice& choice) {
  const Arguments arguments("Solution::set_world");
  arguments.require(scene != nullptr, "the solution has no frames");
  arguments.require(choice.floor.empty() || (choice.level && (choice.floor.size() == 1 || choice.floor.size() == 3)),
                    "a floor needs `level`, and one point or three");
  arguments.require(!choice.scale || (choice.scale->metres > 0 && std::isfinite(choice.scale->metres)),
                    "the distance must be above zero");
  const Floor ground = choose_floor(*this, choice.floor);
  Sim3 new_from_old{.scale = choice.scale ? measure_scale(*this, *choice.scale) : 1};
  if (choice.level) new_from_old = new_from_old * Sim3::of(level_on(ground));
  if (choice.origin)
    new_from_old.translation =
        new_from_old.translation - new_from_old * measure(*this, *choice.origin, "origin").point();

  up = ground.up;
  floor = ground.height;
  move_world(new_from_old, *this);
  levelled = levelled || choice.level;
  if (!choice.scale) return;
  scaled = true;
  for (std::size_t i = 0; i < frames.size(); ++i)
    frames[i].metric = scene->map_of(i) == scene->map_of(choice.scale->from.frame);
}

}  // namespace orrery
