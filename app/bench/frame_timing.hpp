// The whole frame, as `--benchmark` times it.
#pragma once

#include "bench/benchmarks.hpp"
#include "session/frame_loop.hpp"

namespace orrery::app {

struct FrameTiming {
  const char* name;
  const char* counted;  ///< What is true of the frames that `counts` takes. Only those are timed.
  bool (*counts)(const TrackingResult&);
  /// Between frames. The map's jobs get on in it, as they do between a camera's frames.
  std::chrono::duration<double> pause = std::chrono::milliseconds(8);
};

/// Up to the loop's `max_frames`. The source must have a third as many again, with which the floor is timed.
void time_frames(FrameLoop& loop, const FrameTiming& timing, const Report& report);

}  // namespace orrery::app
