#pragma once

#include <algorithm>
#include <optional>

namespace orrery::app {

/// With this option, FFmpeg takes the streams of a later clip for the first clip's, even if they are numbered
/// otherwise.
constexpr const char* kFollowClipsOption = "merge_pmt_versions";

/// Makes one time of the stamps of transport streams that were joined end to end, each with a clock of its own.
class JoinedClock {
 public:
  /// The time of a frame. The first of a new clip comes one `frame_s` after the last of the old.
  double place(double stamp_s, double frame_s, bool may_start_clip = true) {
    if (latest_s_ && may_start_clip && is_join(stamp_s + offset_s_ - *latest_s_))
      offset_s_ = *latest_s_ + frame_s - stamp_s;
    latest_s_ = std::max(latest_s_.value_or(stamp_s), stamp_s + offset_s_);
    return stamp_s + offset_s_;
  }

  /// What is added to the stamps of the present clip.
  double offset_s() const { return offset_s_; }

 private:
  /// Frames are reordered by less than the first. A longer pause than the second is a clock that has wrapped.
  static bool is_join(double step_s) { return step_s < -0.5 || step_s > 3600; }

  std::optional<double> latest_s_;
  double offset_s_ = 0;
};

}  // namespace orrery::app
