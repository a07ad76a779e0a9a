// Decides which frames become keyframes of the map.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "slam/frontend/frontend_state.hpp"
#include "slam/map/keyframe_pose.hpp"

namespace orrery {

struct KeyframeOptions {
  // A view is new when it is this far from every keyframe, in either way. Closer ones would add cost and little else.
  float parallax = 0.035F;  ///< Radians, at a typical depth.
  float turn = 0.12F;       ///< Radians.
  /// Without depth a move passes for a turn, and parallax must be noticed early. So views then count as so much
  /// further.
  float factor_without_depth = 2;
  float standby_spacing = 2;  ///< The factor on both distances while the map only stands by.

  float max_unmapped = 0.5F;              ///< The share of the tracks that no keyframe holds. They would die unrefined.
  float max_unmapped_when_moving = 0.2F;  ///< The same, once the view is halfway new.
  /// Without depth, the tracks' miss may be parallax once it is so large, in the frame's diagonals,
  float min_unexplained_miss = 0.0003F;
  float miss_growth = 1.3F;  ///< and has grown so much since the last keyframe.
  /// The first depths are rough. So until the camera has gone far, a view is new at this share of the way since then,
  float young_spacing = 0.3F;
  float least_parallax = 0.003F;  ///< but no sooner than this.
};

struct MapperLoad {
  bool standby = false;
  bool full = false;  ///< Only a new submap gets a keyframe.
};

enum class KeyframeCause {
  kNewSubmap,
  kUnexplainedFlow,
  kAfterJump,
  kDepthChanged,
  kNewView,
  kNewTracks,
  kAnchor,
};

const char* describe(KeyframeCause cause);

class KeyframeSelector {
 public:
  KeyframeSelector(const KeyframeOptions& options, float diagonal_px) : options_(options), diagonal_px_(diagonal_px) {}

  /// For each frame that the front end tracked: why it should be a keyframe, if it should. `keyframes` are all, by id.
  std::optional<KeyframeCause> judge(const FrontendState& frame, std::span<const KeyframePose> keyframes,
                                     const MapperLoad& load);

  void note_keyframe(int id, const FrontendState& frame);
  /// The pose `jumped`, or was only corrected.
  void note_correction(bool jumped) { jumped_ = jumped; }
  /// Of the keyframes up to the last of these, only these still count.
  void set_kept(std::vector<int> ids) { kept_ = std::move(ids); }

  /// The keyframe that was nearest the last frame.
  int nearest() const { return nearest_; }

 private:
  /// 1 for a view that is just new.
  float novelty(const KeyframePose& keyframe, const FrontendState& frame) const;

  KeyframeOptions options_;
  float diagonal_px_;
  std::vector<int> kept_;
  int nearest_ = 0;
  float miss_px_ = 0;          ///< Of the last keyframe,
  bool had_position_ = false;  ///< and whether that had one.
  bool jumped_ = false;
  int first_with_depth_ = 0;  ///< The keyframe before positions last began to be measured.
  float reach_ = 0;           ///< The widest parallax against it.
};

}  // namespace orrery
