// A clip of the user's, with no calibration: its frames as the window shows them, and its whole solve.
#include <fmt/format.h>

#include <algorithm>

#include "bench/frame_timing.hpp"
#include "cli/run.hpp"

namespace orrery::app {
namespace {

long decode_all(const std::string& clip) {
  const std::unique_ptr<Source> source = open_source(clip);
  if (!is_clip(clip, source->info())) throw FileError(clip, "only a video file or a folder of images can be timed");
  std::vector<std::uint8_t> pixels(source->info().format.bytes());
  long frames = 0;
  while (!interrupted() && source->read(pixels.data())) ++frames;
  return frames;
}

bool shows_anchor(const TrackingResult& result) {
  return std::ranges::any_of(result.anchors, [](const AnchorResult& anchor) { return anchor.pixel.has_value(); });
}

/// After a second, four anchors are placed in a row a little below the middle of the frame.
void time_clip_frames(RunOptions options, long frames, const Report& report) {
  options.benchmark = true;
  options.max_frames = frames;
  std::unique_ptr<Source> source = open_source(options.source);
  const SourceInfo info = source->info();
  const Vec2 size = to_vec2(info.format.width, info.format.height);
  for (const float across : {0.35F, 0.45F, 0.55F, 0.65F})
    options.anchors.push_back({std::min(std::lround(info.frame_rate), frames / 2), {across * size.x, 0.65F * size.y}});
  FrameLoop loop(options, read_setup(options), std::move(source));
  time_frames(loop,
              {"clip, ", "with an anchor in view", shows_anchor, std::chrono::duration<double>(1 / info.frame_rate)},
              report);
}

}  // namespace

void bench_clip(const std::string& clip, BackendKind backend, const Report& report) {
  constexpr long kLeastFrames = 4;
  constexpr long kMostShown = 300;
  long frames = 0;
  const double decoding = milliseconds_of([&] { frames = decode_all(clip); });
  if (frames < kLeastFrames) throw FileError(clip, fmt::format("it needs {} frames to be timed", kLeastFrames));
  const RunOptions options{.source = clip, .backend = backend, .headless = true};
  RunOptions solving = options;
  solving.outputs.trajectory = "/dev/null";
  const double solve = milliseconds_of([&] { run(solving); });
  if (interrupted()) return;
  report({"clip, solved to the end", solve, "decoding alone", decoding, fmt::format("{} frames", frames)});
  time_clip_frames(options, std::min(frames * 3 / 4, kMostShown), report);
}

}  // namespace orrery::app
