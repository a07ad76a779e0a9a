#include "ui/status.hpp"

#include <fmt/format.h>

#include "formats/poses.hpp"
#include "session/error_scale.hpp"

namespace orrery::app {
namespace {

constexpr const char* kClickAdvice = "Click a surface to stand the model on it. Shift and a click add another.";
constexpr const char* kPoorFrame = "This frame is blurred, has little detail, or is filled by things that move.";

constexpr int kAmpleInliers = 30;
constexpr float kGoodErrorPx = 1.5F;  // As for `error_scale`.

Status graded(const TrackingResult& state, float error_px, const std::string& what, const char* inliers, float slack,
              const char* cure) {
  // A small marker has few patches, and is still known by its code.
  const bool by_marker = state.state == TrackingState::kTarget && state.world_target >= 0 &&
                         state.world_target < std::ssize(state.targets) &&
                         state.targets[state.world_target].marker >= 0;
  const bool good = (by_marker || state.inliers >= kAmpleInliers) &&
                    error_px <= slack * kGoodErrorPx * error_scale(state.camera.width, state.camera.height);
  return {good ? Status::Health::kGood : Status::Health::kDoubtful,
          fmt::format("Tracking {}: {}", what, good ? "good" : "weak"),
          fmt::format("{} {} agree, to {:.2f} px", state.inliers, inliers, error_px), good ? "" : cure};
}

}  // namespace

Status describe_tracking(const TrackingResult& state, float error_px, const std::string& target_name, Footage footage) {
  const bool filming = footage == Footage::kBeingFilmed;
  const char* slow_down = filming ? "Move more slowly, add light, and aim at things with detail." : kPoorFrame;
  if (state.state == TrackingState::kLost) {
    if (state.reason == LostReason::kNone) return {Status::Health::kIdle, "Waiting for a frame"};
    return {Status::Health::kBad, "Lost", "", advice_on_loss(state.reason, footage)};
  }
  if (state.state == TrackingState::kTarget) {
    return graded(state, error_px, target_name.empty() ? "the built-in target" : target_name, "patches", 1,
                  filming ? "Come closer, keep all of it in view and flat, and avoid glare and fast moves."
                          : "Here it is small, covered, bent or blurred.");
  }
  const bool mapped = state.state == TrackingState::kWorld;
  Status status = mapped ? graded(state, error_px, "the room", "landmarks", 1, slow_down)
                         : graded(state, error_px, "the camera's turns", "matches", 1.5F, slow_down);
  if (state.parallax) {
    status.health = Status::Health::kDoubtful;
    status.headline = "Tracking the camera's turns: in doubt, since it also moves";
    status.advice = state.map.tracked && filming ? "Move sideways for a map, or turn on the spot for a panorama."
                                                 : advice_on_parallax(footage);
  }
  if (!target_name.empty() && state.world_target < 0) {
    status.health = Status::Health::kDoubtful;
    status.advice = advice_on_loss(LostReason::kNoTarget, footage);
  }
  if (!status.advice.empty()) return status;
  if (state.world_target >= 0) {
    status.advice = mapped && !state.metric ? "The scale is only guessed until the target or a known place returns."
                                            : "The target is out of view. The model stays where it was last seen.";
  } else {
    status.advice =
        mapped || !filming
            ? kClickAdvice
            : "Turn on the spot for a panorama, move sideways for a map, or make a target of a book or a poster.";
  }
  return status;
}

Status describe_solved(const Solution& solution, std::size_t frame) {
  const FrameSolution& own = solution.frames[frame];
  if (own.state == TrackingState::kLost)
    return {Status::Health::kBad, "No pose for this frame", "", advice_on_loss(own.reason, Footage::kRecorded)};
  const float limit = kGoodErrorPx * error_scale(solution.camera.width, solution.camera.height);
  const bool good = own.error_px.value_or(0) <= limit;
  Status status{
      good ? Status::Health::kGood : Status::Health::kDoubtful,
      fmt::format("Solved{}: {}", own.state == TrackingState::kRotation ? " as a turn" : "", good ? "good" : "weak"),
      fmt::format("{} points agree", own.inliers),
      good ? (solution.world_target < 0 ? kClickAdvice : "Shift and a click add a model on a surface.") : kPoorFrame};
  if (own.error_px) status.detail += fmt::format(", to {:.2f} px", *own.error_px);
  return status;
}

}  // namespace orrery::app
