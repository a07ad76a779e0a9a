// Detects the targets that have no features to match, by their corners, on the host.
#pragma once

#include <functional>
#include <optional>

#include "orrery/frame.hpp"
#include "targets/target_detection.hpp"

namespace orrery {

/// For each target that is a fiducial and was detected: its corners' pixels, in the order of
/// `TargetModel::inner_corner`.
using FiducialCorners = std::array<std::vector<Vec2>, kMaxAllTargets>;

class FiducialDetector {
 public:
  explicit FiducialDetector(const FrameFormat& format) : format_(format) {}

  /// Every target, of whatever kind, in order.
  void add(const Target& target) { boards_.push_back(target.chessboard); }

  /// `before` is what the last frame showed. `packed_pixels` gives the frame in host memory, and is called only if
  /// needed.
  FiducialCorners detect(const TargetDetections& before, const std::function<const std::uint8_t*()>& packed_pixels);

 private:
  FrameFormat format_;
  std::vector<std::optional<Chessboard>> boards_;
  std::vector<std::uint8_t> grey_;
  long frames_ = 0;
};

}  // namespace orrery
