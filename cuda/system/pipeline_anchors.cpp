// The pipeline's part in anchors: it tells the front end, the mapper and the trajectory of each.
#include "system/pipeline.hpp"

namespace orrery {
namespace {

/// With the motion that it would have at a typical depth.
MovingPoint moving_pixel(const FrontendState& slam, Vec2 pixel) {
  const Vec3 point = (1 / slam.inverse_depth) * normalized(to_ray(slam.lens.camera.from_pixel(pixel)));
  return {{0, pixel}, slam.pixel_velocity_of(point)};
}

}  // namespace

bool Pipeline::maps_frame() const { return mapper_ && state_.slam.tracked && !state_.plan.skipped; }

bool Pipeline::place_anchor(int index, Vec2 pixel, std::span<const PixelDepth> depths) {
  wait();
  if (frames_ == 0) return false;
  if (anchoring_ == Anchoring::kAutomatic) remove_anchor(0);
  anchoring_ = Anchoring::kChosen;
  if (mapper_) mapper_->want_spot(false);
  const bool placed = put_anchor(index, pixel, false, depths);
  if (keeps_history_)
    trajectory_.place_anchor(index, pixel,
                             maps_frame() ? tracking_.frontend()->anchor_sightings().at(index) : std::nullopt);
  if (keeps_history_ && maps_frame()) trajectory_.add_thumbnail(mapper_->new_thumbnail());
  solution_.reset();
  tell_decisions();
  return placed;
}

void Pipeline::remove_anchor(int index) {
  host_->frame.turned_anchors.at(index).reset();
  if (mapper_) mapper_->remove_anchor(index);
}

bool Pipeline::put_anchor(int index, Vec2 pixel, bool upright, std::span<const PixelDepth> depths) {
  remove_anchor(index);
  anchors_ = std::max(anchors_, index + 1);
  const RotationState& rotation = state_.rotation;
  const bool turns = rotation.tracked && !state_.plan.skipped && !state_.slam.has_depth;
  if (turns)
    host_->frame.turned_anchors.at(index) = {pixel, rotation.orientation, rotation.relative_rotation, state_.pose.map};
  if (maps_frame()) {
    const MovingPoint chosen = moving_pixel(state_.slam, pixel);
    const Frontend& frontend = *tracking_.frontend();
    frontend.cut_anchor_patch(index, chosen);
    const MapSnapshot& map = host_->frame.map;
    const float unit = map.unit_of(state_.slam.submap);
    std::vector<SurfacePoint> dense;
    for (const PixelDepth& depth : depths.first(state_.pose.by_map || map.metric ? depths.size() : 0))
      dense.push_back(SurfacePoint::of_dense(state_.slam.lens.camera, depth, unit));
    mapper_->place_anchor(index, chosen, frontend.anchor_sightings().at(index), upright, dense);
    host_->frame.map = mapper_->snapshot();
  }
  return turns || maps_frame();
}

void Pipeline::keep_automatic_anchor() {
  // Seconds. By then a camera that moves has a map, and that has shown a floor if there is one.
  constexpr double kPatience = 0.7;
  constexpr double kPatienceWithDepth = 3;
  const bool wanted = options_.automatic_anchor && state_.world.target() < 0;
  if (anchoring_ == Anchoring::kAutomatic && !wanted) {
    remove_anchor(0);
    anchors_ = 0;
    anchoring_ = Anchoring::kNone;
  }
  const bool waits = wanted && anchoring_ == Anchoring::kNone;
  if (mapper_) mapper_->want_spot(waits);
  const double now = host_->frame.targets.seconds;
  if (state_.pose.state == TrackingState::kLost) posed_since_.reset();
  if (!waits || state_.pose.state == TrackingState::kLost) return;
  posed_since_ = posed_since_.value_or(now);
  const FrontendState& slam = state_.slam;
  std::optional<Vec2> pixel;
  if (const std::optional<Vec3> spot = maps_frame() ? mapper_->spot() : std::nullopt)
    pixel = project(slam.lens.camera, inverse(slam.map_from_camera) * *spot);
  const bool found = pixel && slam.lens.camera.shows(*pixel);
  const bool may_move = mapper_ && !options_.photos;
  if (!found && may_move && now - *posed_since_ < (slam.has_depth ? kPatienceWithDepth : kPatience)) return;
  if (!put_anchor(0, found ? *pixel : default_anchor_pixel(state_.camera()), true)) return;
  anchoring_ = Anchoring::kAutomatic;
  log_.add("slam", "anchored the model ", found ? "on the map" : "on an assumed ground");
}

AnchorResult Pipeline::surface_at(Vec2 pixel) {
  wait();
  if (state_.pose.state == TrackingState::kLost || state_.plan.skipped || !rotation_mapper_) return {};
  const SeenAnchor seen =
      maps_frame() && state_.slam.has_depth
          ? seen_by_map(state_, mapper_->snapshot(), mapper_->surface_at(moving_pixel(state_.slam, pixel)))
          : SeenAnchor{on_assumed_ground(state_.lens().camera, pixel), {}};
  return seen.result(state_.lens(), state_.pose.world_from_camera);
}

std::vector<AnchorResult> Pipeline::anchor_results() const {
  std::vector<AnchorResult> results(anchors_);
  const MapSnapshot map = mapper_ && anchors_ > 0 ? mapper_->snapshot() : MapSnapshot{};
  for (int i = 0; i < anchors_; ++i) {
    if (const std::optional<SeenAnchor> seen = see_anchor(state_, map, host_->frame.turned_anchors, i))
      results[i] = seen->result(state_.lens(), state_.pose.world_from_camera);
  }
  return results;
}

}  // namespace orrery
