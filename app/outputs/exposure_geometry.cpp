#include "outputs/exposure_geometry.hpp"

#include "camera/calibrations.hpp"

namespace orrery::app {
namespace {

constexpr int kShutterRounds = 3;

}  // namespace

ExposureGeometry::ExposureGeometry(const Solution& solution, std::optional<std::size_t> frame)
    : lens_{to_camera(frame ? solution.camera_of(*frame) : solution.camera), solution.readout} {
  constexpr float kLongestStep = 0.25F;  // Seconds.
  if (!frame || norm(solution.readout) == 0) return;
  const FrameSolution& own = solution.frames[*frame];
  inverse_depth_ = own.inverse_depth;
  for (const std::size_t index : {*frame - 1, *frame + 1}) {
    if (index >= solution.frames.size() || own.state == TrackingState::kLost) continue;
    const FrameSolution& other = solution.frames[index];
    const auto seconds = static_cast<float>(other.time - own.time);
    if (other.state != TrackingState::kLost && other.map == own.map && std::abs(seconds) < kLongestStep)
      neighbours_.push_back({inverse(other.world_from_camera) * own.world_from_camera, seconds});
  }
}

/// Along the parabola through its places in this frame and its neighbours, as in the solve.
Vec2 ExposureGeometry::travel(Vec2 point, float seconds) const {
  const Vec3 ray = normalized(to_ray(point));
  Vec2 total{};
  for (const Neighbour& own : neighbours_) {
    float weight = seconds / own.seconds;
    for (const Neighbour& other : neighbours_)
      weight *= &other == &own ? 1 : (seconds - other.seconds) / (own.seconds - other.seconds);
    const Vec3 seen = own.from_camera.rotation * ray + inverse_depth_ * own.from_camera.translation;
    total = total + weight * (project_anyway(camera(), seen) - project_anyway(camera(), ray));
  }
  return total;
}

Vec2 ExposureGeometry::to_pixel(Vec2 point) const {
  const Vec2 instant = project_anyway(camera(), to_ray(point));
  Vec2 pixel = instant;
  for (int round = 0; round < kShutterRounds; ++round) pixel = instant + travel(point, lens_.delay_of(pixel));
  return pixel;
}

Vec2 ExposureGeometry::from_pixel(Vec2 pixel) const {
  Vec2 point = camera().from_pixel(pixel);
  for (int round = 0; round < kShutterRounds && !neighbours_.empty(); ++round)
    point = camera().from_pixel(pixel - travel(point, lens_.delay_of(pixel)));
  return point;
}

}  // namespace orrery::app
