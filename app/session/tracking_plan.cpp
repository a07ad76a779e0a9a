#include "session/tracking_plan.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "camera/calibrations.hpp"
#include "cli/report.hpp"
#include "orrery/tracker.hpp"
#include "outputs/journal.hpp"
#include "session/mask.hpp"
#include "target/markers.hpp"

namespace orrery::app {
namespace {

/// Of a focal length, relative. A photo's tags are rounded, and know nothing of its focus or of a slight crop.
constexpr float kTagDeviation = 0.05F;
constexpr float kVideoTagDeviation = 0.15F;  ///< A video is cropped further, to its shape and for its stabiliser.

CameraPrior choose_camera(const TrackingChoice& choice, const SourceInfo& source) {
  if (const std::optional<CameraPrior> given = given_camera(choice, shape_of(source))) return *given;
  CameraPrior prior = CameraPrior::unknown(source.format.width, source.format.height);
  Camera tagged = to_camera(prior.calibration);
  tagged.fx = tagged.fy = source.focal_px;
  if (source.focal_px > 0 && field_of_view(tagged) > kMinFieldOfView && field_of_view(tagged) < kMaxFieldOfView) {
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
                                     std::optional<long>(place.frame).value_or(0), place.pixel.x, place.pixel.y,
                                     camera.width, camera.height));
    }
  };
  const WorldMarks& world = choice.world;
  check("--anchor", choice.anchors);
  check("--floor", world.floor);
  check("--origin", world.origin);
  check("--scale", world.scale);
  // The window tells of its own marks once it has tried them.
  const auto given = [](const std::vector<WorldMark>& marks) { return !marks.empty() && !marks.front().seconds; };
  if (given(world.scale) && !choice.targets.empty())
    throw UsageError("--scale is for footage with no target: a target's width gives the scale");
  if (choice.track == TrackMode::kRotation && (given(world.floor) || given(world.origin) || given(world.scale)))
    throw UsageError(
        "a pixel for --floor, --origin or --scale needs its depth, which --track rotation does not measure");
}

bool is_due(const AnchorChoice& anchor, long frame, double seconds, Tracker& tracker) {
  if (anchor.seconds) return std::abs(*anchor.seconds - seconds) < kSameFrameSeconds;
  if (anchor.frame) return anchor.frame == frame;
  const TrackingResult now = tracker.wait();
  const int index = anchor.index.value_or(0);
  return now.state != TrackingState::kLost && (index >= std::ssize(now.anchors) || !now.anchors[index].known);
}

}  // namespace

std::optional<CameraPrior> given_camera(const TrackingChoice& choice, const FrameShape& frames) {
  if (!choice.camera.empty()) return CameraPrior{to_calibration(read_calibration(choice.camera, frames))};
  std::optional<CameraPrior> prior;
  if (choice.fov_degrees) {
    const float radians = *choice.fov_degrees * kPi / 180;
    prior = {to_calibration(Camera::from_field_of_view(frames.width, frames.height, radians)), 0, true};
  } else if (choice.known_camera) {
    prior = {*choice.known_camera};
  }
  if (prior) prior->calibration.fy *= static_cast<float>(frames.pixel_aspect);
  return prior;
}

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

void take_anchors(const SavedMap* map, std::vector<AnchorChoice> anchors, TrackingPlan& plan) {
  plan.anchors = std::move(anchors);
  const int saved = map != nullptr && !map->automatic_anchor ? static_cast<int>(map->anchors.size()) : 0;
  plan.anchor_count = saved;
  for (int i = 0; i < std::ssize(plan.anchors); ++i) {
    const int index = plan.anchors[i].index.value_or(saved + i);
    if (index >= kMaxAnchors)
      throw UsageError(
          fmt::format("--anchor: the map has {} already, and there can be at most {}", saved, kMaxAnchors));
    plan.anchors[i].index = index;
    plan.anchor_count = std::max<std::size_t>(plan.anchor_count, index + 1);
  }
}

bool place_chosen_anchors(const TrackingPlan& plan, long frame, double seconds, Tracker& tracker) {
  bool any = false;
  for (const AnchorChoice& anchor : plan.anchors) {
    if (!is_due(anchor, frame, seconds, tracker)) continue;
    tracker.place_anchor(anchor.index.value_or(0), anchor.pixel);
    any = true;
  }
  return any;
}

void check_target_counts(std::ptrdiff_t pictures, std::ptrdiff_t marker_sets) {
  if (pictures > kMaxTargets)
    throw UsageError(fmt::format("--target: at most {} pictures can be tracked", kMaxTargets));
  if (marker_sets > kMaxMarkerSets)
    throw UsageError(fmt::format("--target: markers can be named {} times; give a range, or all", kMaxMarkerSets));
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
      .camera = to_camera(camera.calibration)};
  check_places(choice, plan.camera);
  take_anchors(choice.map.get(), choice.anchors, plan);
  if (!choice.mask.empty()) plan.tracker.mask = read_mask(choice.mask, source.format);
  if (!source.images.empty()) plan.tracker.photos = source.images.size();
  plan.targets = choice.targets;
  if (choice.targets.empty()) plan.targets.push_back(built_in_target(choice.built_in_width_m));
  for (const Target& target : plan.targets) plan.target_sizes_m.push_back({target.width_m, target.height_m()});
  if (choice.is_loose()) plan.target_sizes_m.resize(1);
  if (choice.track == TrackMode::kRotation ||
      ((choice.track == TrackMode::kWorld || choice.track == TrackMode::kFlat) && choice.targets.empty()))
    plan.targets.clear();
  return plan;
}

}  // namespace orrery::app
