// The public functions of a solution, but for `set_world`.
#include <algorithm>

#include "camera/calibrations.hpp"
#include "library/arguments.hpp"
#include "solve/solved_scene.hpp"

namespace orrery {
namespace {

/// Whether it lies within the outline, which is convex.
bool is_on(const TargetResult& target, Vec2 pixel) {
  for (std::size_t i = 0; i < target.corners.size(); ++i) {
    const Vec2 corner = target.corners.at(i);
    if (determinant(Mat2{target.corners.at((i + 1) % target.corners.size()) - corner, pixel - corner}) < 0)
      return false;
  }
  return target.seen;
}

}  // namespace

Calibration Solution::camera_of(std::size_t frame) const {
  Arguments("Solution::camera_of").require(frame < frames.size(), "the solution has no such frame");
  return to_calibration(lens_of(*this, frame).camera);
}

bool Solution::place_anchor(int index, std::size_t frame, Vec2 pixel, std::span<const PixelDepth> depths) {
  const Arguments arguments("Solution::place_anchor");
  arguments.require(index >= 0 && index < kMaxAnchors, "the index must be from 0 to 15");
  arguments.require(scene && frame < frames.size(), "the solution has no such frame");
  arguments.require(to_camera(camera).shows(pixel), "the pixel is outside the frame");
  arguments.require(std::ranges::all_of(depths, &PixelDepth::is_valid), "a depth is not finite and above zero");
  return scene->place(index, {frame, pixel, {}, {depths.begin(), depths.end()}}, *this);
}

AnchorResult Solution::surface_at(std::size_t frame, Vec2 pixel) const {
  if (!scene || frame >= frames.size() || !to_camera(camera).shows(pixel)) return {};
  return scene->surface_at({frame, pixel, {}}, *this);
}

std::optional<Rigid> Solution::measure_surface(FramePixel at) const {
  const AnchorResult surface = surface_at(at.frame, at.pixel);
  if (!surface.known || frames[at.frame].map != 0 || frames[at.frame].state == TrackingState::kRotation)
    return std::nullopt;
  const FrameSolution& frame = frames[at.frame];
  for (const TargetResult& target : frame.targets) {
    if (!is_on(target, at.pixel)) continue;
    const Rigid& pose = target.camera_from_target;
    const Vec3 ray = to_ray(lens_of(*this, at.frame).camera.from_pixel(at.pixel));
    const Vec3 into = pose.rotation.column(2);
    return frame.world_from_camera * Rigid{pose.rotation, (dot(into, pose.translation) / dot(into, ray)) * ray};
  }
  return scene->knows_depth(at, *this) ? std::optional(surface.world_from_anchor) : std::nullopt;
}

bool Solution::lacks_depth(FramePixel at) const {
  if (!scene || at.frame >= frames.size() || !to_camera(camera).shows(at.pixel)) return false;
  return frames[at.frame].state == TrackingState::kWorld && !scene->knows_depth(at, *this);
}

std::vector<std::size_t> Solution::mapped_frames() const {
  return scene ? scene->mapped_frames() : std::vector<std::size_t>();
}

Map Solution::map_seen_from(std::span<const std::size_t> views) const {
  const std::vector<std::size_t> mapped = mapped_frames();
  Arguments("Solution::map_seen_from")
      .require(std::is_sorted(views.begin(), views.end()) && std::ranges::includes(mapped, views),
               "the views must be among the mapped frames, and in order");
  return scene ? scene->map_seen_from(views) : Map{};
}

}  // namespace orrery
