// Reads the frames of a solved clip again, in any order.
#pragma once

#include "session/inputs.hpp"
#include "session/solved_clip.hpp"

namespace orrery::app {

class ClipReader {
 public:
  /// It opens the file when that is first needed. Unless it `seeks`, it decodes every frame on its way, which also
  /// serves files whose times are out of order.
  ClipReader(RunOptions options, const Setup& setup, const Plan& plan, bool seeks);

  /// Throws if the frame is no longer as it was tracked.
  void read(const SolvedClip& clip, std::size_t frame, std::uint8_t* pixels);
  /// Gives the display the frames, before this one and after it, that it needs to find this one's depth.
  void supply_views(const SolvedClip& clip, std::size_t frame, Display& display);

 private:
  RunOptions options_;
  Setup setup_;  ///< Only its source.
  FrameFormat format_;
  bool keeps_sensor_orientation_, seeks_;
  std::unique_ptr<Source> source_;
  std::size_t next_ = 0;
  std::vector<std::uint8_t> view_;
};

}  // namespace orrery::app
