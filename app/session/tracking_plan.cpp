#include "session/tracking_plan.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "camera/calibrations.hpp"
#include "cli/report.hpp"
#include "orrery/tracker.hpp"
#include "session/mask.hpp"
#include "target/markers.hpp"

namespace orrery::app {
namespace {

/// Of a focal length, relative. A photo's tags are rounded, and know nothing of its focus or of a slight crop.
constexpr float kTagDeviation = 0.05F;
constexpr float kVideoTagDeviation = 0.15F;  ///< A video is cropped further, to its shape and for its stabiliser.

CameraPrior choose_camera(const TrackingChoice& choice, const SourceInfo& source) {
  if (!choice.camera.empty()) return {to_calibration(read_calibration(choice.camera, shape_of(source)))};
  const int width = source.format.width;
  const int height = source.format.height;
  CameraPrior prior = CameraPrior::unknown(width, height);
  Camera tagged = to_camera(prior.calibration);
  tagged.fx = tagged.fy = source.focal_px;
  if (choice.fov_degrees) {
    prior = {to_calibration(Camera::from_field_of_view(width, height, *choice.fov_degrees * kPi / 180)), 0, true};
  } else if (choice.known_camera) {
    prior = {*choice.known_camera};
  } else if (source.focal_px > 0 && field_of_view(tagged) > kMinFieldOfView &&
             field_of_view(tagged) < kMaxFieldOfView) {
    prior = {to_calibration(tagged), source.images.empty() && source.duration > 0 ? kVideoTagDeviation : kTagDeviation,
             true};
  }
  prior.calibration.fy *= static_cast<float>(source.pixel_aspect);
  return prior;
}

TrackingMode mode_for(TrackMode track) {
  if (track == TrackMode::kTarget) return TrackingMode::kTargets;
  return track == TrackMode::kRotation ? TrackingMode::kRotation : TrackingMode::kSlam;
}

void check_places(const TrackingChoice& choice, const Camera& camera) {
  const auto check = [&](const char* option, const auto& places) {
    for (const auto& place : places) {
      if (!camera.shows(place.pixel))
        throw UsageError(fmt::format("{} {}:{},{}: that pixel is outside the frame, which is {}x{}", option,
                                     place.frame, place.pixel.x, place.pixel.y, camera.width, camera.height));
    }
  };
  const WorldMarks& world = choice.world;
  check("--anchor", choice.anchors);
  check("--floor", world.floor);
  check("--origin", world.origin);
  check("--scale", world.scale);
  if (!world.scale.empty() && !choice.targets.empty())
    throw UsageError("--scale is for footage with no target: a target's width gives the scale");
  if (choice.track == TrackMode::kRotation && world.floor.size() + world.origin.size() + world.scale.size() > 0)
    throw UsageError(
        "a pixel for --floor, --origin or --scale needs its depth, which --track rotation does not measure");
}

}  // namespace

Target read_target(const std::string& text) {
  const std::string option = "--target " + text;
  if (names_markers(text)) {
    const NamedMarkers markers = parse_markers(text, option);
    return marker_target(markers.set, markers.side_m);
  }
  Target target = names_chessboard(text)
                      ? chessboard_target(parse_chessboard(text.substr(kChessboardPrefix.size()), option))
                      : read_target_picture(text, option);
  require_size(target.name, target.width, target.height);
  return target;
}

FrameShape shape_of(const SourceInfo& source) {
  return {source.format.width, source.format.height, source.turn, source.pixel_aspect};
}

bool place_chosen_anchors(const TrackingPlan& plan, long frame, Tracker& tracker) {
  const std::vector<AnchorChoice>& anchors = plan.anchors;
  for (int i = 0; i < std::ssize(anchors); ++i) {
    if (anchors[i].frame == frame) tracker.place_anchor(static_cast<int>(plan.saved_anchors) + i, anchors[i].pixel);
  }
  return std::ranges::count(anchors, frame, &AnchorChoice::frame) > 0;
}

TrackingPlan plan_tracking(const TrackingChoice& choice, const SourceInfo& source) {
  require_size(choice.source, source.format.width, source.format.height);
  const CameraPrior camera = choose_camera(choice, source);
  const WorldMarks& world = choice.world;
  TrackingPlan plan{
      .tracker = {.format = source.format,
                  .camera = camera,
                  .mode = mode_for(choice.track),
                  .seed = choice.seed,
                  .live = source.live,
                  .search_lazily = choice.targets.empty(),
                  .automatic_anchor = choice.is_loose() && choice.anchors.empty(),
                  .expects_anchors = !choice.anchors.empty() || !world.floor.empty() || !world.origin.empty(),
                  .saved_map = choice.map},
      .camera = to_camera(camera.calibration),
      .anchors = choice.anchors};
  check_places(choice, plan.camera);
  if (choice.map && !choice.map->automatic_anchor) plan.saved_anchors = choice.map->anchors.size();
  if (plan.saved_anchors + plan.anchors.size() > kMaxAnchors)
    throw UsageError(
        fmt::format("--anchor: the map has {} already, and there can be at most {}", plan.saved_anchors, kMaxAnchors));
  if (!choice.mask.empty()) plan.tracker.mask = read_mask(choice.mask, source.format);
  if (!source.images.empty()) plan.tracker.photos = source.images.size();
  plan.targets = choice.targets;
  if (choice.targets.empty()) plan.targets.push_back(built_in_target(choice.built_in_width_m));
  for (const Target& target : plan.targets) plan.target_sizes_m.push_back({target.width_m, target.height_m()});
  if (choice.is_loose()) plan.target_sizes_m.resize(1);
  if (choice.track == TrackMode::kRotation || (choice.track == TrackMode::kWorld && choice.targets.empty()))
    plan.targets.clear();
  return plan;
}

}  // namespace orrery::app
