#include "slam/keyframe_selector.hpp"

#include <algorithm>
#include <array>
#include <limits>

namespace orrery {

const char* describe(KeyframeCause cause) {
  constexpr std::array kCauses{"it begins a submap",
                               "no rotation explains the flow, which may be parallax",
                               "the pose has just jumped",
                               "landmarks of known depth have come into view, or left it",
                               "the view is far from all keyframes",
                               "many of its tracks are in no keyframe",
                               "an anchor was placed in it"};
  return kCauses.at(static_cast<std::size_t>(cause));
}

std::optional<KeyframeCause> KeyframeSelector::judge(const FrontendState& frame,
                                                     std::span<const KeyframePose> keyframes, const MapperLoad& load) {
  if (keyframes.empty() || keyframes.back().submap != frame.submap) return KeyframeCause::kNewSubmap;
  if (!frame.has_position) {
    first_with_depth_ = static_cast<int>(keyframes.size()) - 1;
    reach_ = 0;
  }
  reach_ = std::max(
      reach_, norm(keyframes[first_with_depth_].centre() - frame.map_from_camera.translation) * frame.inverse_depth);
  float least = std::numeric_limits<float>::infinity();
  const auto compare = [&](int id) {
    const float distance = keyframes[id].submap == frame.submap ? novelty(keyframes[id], frame) : least;
    if (distance < least) nearest_ = id;
    least = std::min(least, distance);
  };
  std::ranges::for_each(kept_, compare);
  for (int id = kept_.empty() ? 0 : kept_.back() + 1; id < std::ssize(keyframes); ++id) compare(id);
  if (load.full) return std::nullopt;
  if (!frame.has_position &&
      frame.miss_px > std::max(options_.min_unexplained_miss * diagonal_px_, options_.miss_growth * miss_px_))
    return KeyframeCause::kUnexplainedFlow;
  if (jumped_) return KeyframeCause::kAfterJump;
  if (frame.has_position != had_position_) return KeyframeCause::kDepthChanged;
  const float spacing = load.standby ? options_.standby_spacing : 1;
  if (least > spacing) return KeyframeCause::kNewView;
  const bool halfway = least > 0.5F * spacing;
  if (frame.unmapped > (halfway ? options_.max_unmapped_when_moving : options_.max_unmapped))
    return KeyframeCause::kNewTracks;
  return std::nullopt;
}

void KeyframeSelector::note_keyframe(int id, const FrontendState& frame) {
  nearest_ = id;
  miss_px_ = frame.miss_px;
  had_position_ = frame.has_position;
  jumped_ = false;
}

float KeyframeSelector::novelty(const KeyframePose& keyframe, const FrontendState& frame) const {
  const Rigid& pose = frame.map_from_camera;
  const float turn = std::sqrt(std::max(3 - inner(keyframe.rigid().rotation, pose.rotation), 0.0F));
  const float parallax = norm(keyframe.centre() - pose.translation) * frame.inverse_depth;
  return (frame.has_position ? 1 : options_.factor_without_depth) *
         std::max(parallax / clamp(options_.young_spacing * reach_, options_.least_parallax, options_.parallax),
                  turn / options_.turn);
}

}  // namespace orrery
