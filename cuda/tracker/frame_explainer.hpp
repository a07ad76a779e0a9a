// Puts into words what the kernels decided, from the causes that they leave in the frame's state.
#pragma once

#include <array>
#include <optional>

#include "exec/decision_log.hpp"
#include "tracker/frame_state.hpp"

namespace orrery {

class FrameExplainer {
 public:
  void before_frame(const FrameState& state) { before_ = state; }
  /// Tells only what has changed.
  void after_frame(const FrameState& now, int targets, DecisionLog& log);

 private:
  FrameState before_;
  /// The last that was told of each target. A lookalike is refused at every search.
  std::array<std::optional<TargetRefusal>, kMaxAllTargets> refusals_;
};

}  // namespace orrery
