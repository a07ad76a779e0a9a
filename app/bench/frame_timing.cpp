#include "bench/frame_timing.hpp"

#include <fmt/format.h>

#include <thread>

#include "cli/report.hpp"
#include "cli/run.hpp"
#include "math/samples.hpp"

namespace orrery::app {
namespace {

SourceFrame await_frame(FrameLoop& loop, std::chrono::duration<double> pause) {
  std::this_thread::sleep_for(pause);
  while (!loop.queue().ended()) {
    if (const std::optional<SourceFrame> frame = loop.queue().next(std::chrono::milliseconds(100))) return *frame;
  }
  throw FileError(loop.setup().source, "it ended before its frames were timed");
}

double time_floor(FrameLoop& loop) {
  std::vector<double> times;
  for (long i = 0; i < std::max(loop.tally().frames / 3, 1L); ++i) {
    const SourceFrame frame = await_frame(loop, FrameTiming{}.pause);
    times.push_back(milliseconds_of([&] { loop.pass_on(frame); }));
  }
  return median(times);
}

}  // namespace

void time_frames(FrameLoop& loop, const FrameTiming& timing, const Report& report) {
  Settings settings;
  Notices notices;
  Desk desk(loop, settings, notices, false);
  Panels panels(desk);
  Timings timings;
  long counted = 0;
  while (!loop.must_stop()) {
    const std::vector<StageTime> times = time_frame(loop, panels, await_frame(loop, timing.pause));
    if (!timing.counts(loop.result())) continue;
    ++counted;
    // The first use of each slot records its graph.
    if (loop.tally().frames > 2) timings.add(times);
  }
  const std::vector<StageSummary> stages = timings.summary();
  if (stages.empty() && !interrupted()) warn(fmt::format("{}no frame was {}", timing.name, timing.counted));
  for (const StageSummary& stage : stages) {
    Figure figure{std::string(timing.name) + stage.name, stage.median_ms};
    if (&stage == &stages.back()) {
      figure.against = "floor";
      figure.against_ms = time_floor(loop);
      figure.note = fmt::format("{} of {} frames {}", counted, loop.tally().frames, timing.counted);
      figure.p99_ms = stage.p99_ms;
    }
    report(figure);
  }
}

}  // namespace orrery::app
