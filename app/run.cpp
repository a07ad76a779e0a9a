#include "run.hpp"

#include <fmt/core.h>

#include <thread>

#include "formats/poses.hpp"
#include "frame_loop.hpp"
#include "playback.hpp"
#include "report.hpp"
#include "timings.hpp"
#include "ui/interactive.hpp"
#include "ui/panels.hpp"
#include "ui/window.hpp"

namespace orrery::app {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point start) { return std::chrono::duration<double>(Clock::now() - start).count(); }

void run_headless(const RunOptions& options, FrameLoop& loop, Panels& panels) {
  const long known = loop.source().frames;
  const long total = known > 0 ? std::min(known, options.max_frames.value_or(known)) : options.max_frames.value_or(0);
  const Clock::time_point start = Clock::now();
  Timings timings;
  Playback playback;
  while (!loop.must_stop() && (playback.waiting() || !loop.source_ended())) {
    const std::optional<Frame> frame = options.paced ? playback.due_frame(loop) : loop.next_frame(100ms);
    if (!frame && options.paced) std::this_thread::sleep_for(500us);
    if (!frame) continue;
    if (options.benchmark) {
      timings.add(time_frame(loop, panels, *frame));
    } else {
      loop.process(*frame, std::nullopt);
    }
    show_progress(loop.frames(), total, seconds_since(start));
  }
  say(fmt::format("{} frames, {} with a pose, {:.1f} a second", loop.frames(), loop.frames_with_pose(),
                  static_cast<double>(loop.frames()) / seconds_since(start)));
  if (const long lost = loop.frames() - loop.frames_with_pose(); 10 * lost > loop.frames()) {
    warn(fmt::format("{} frames were lost. {}", lost, explain(loop.last_loss())));
  }
  if (const long moved = loop.frames_with_parallax(); 10 * moved > loop.frames())
    warn(fmt::format("{} frames show much parallax, so their rotation is in doubt. {}", moved, kParallaxAdvice));
  if (options.benchmark) print(timings.table());
}

void say_what_was_learned(const TrackerState& state, bool tagged, bool wants_panorama) {
  if (state.focal.estimated()) {
    const bool guessed = std::abs(state.focal.widening - 1) < 1e-3F && state.scene.keyframes < 2;
    const char* unmeasured = tagged ? "read from EXIF" : "only guessed";
    say(fmt::format("the focal length was {} as {:.0f} px; --camera or --fov gives the true one",
                    guessed ? unmeasured : "estimated", state.camera.fx));
  }
  if (state.scene.closed) say("the panorama closes a full turn");
  if (const float degrees = state.scene.turn_gap * 180 / kPi; degrees > 1) {
    warn(
        fmt::format("a full turn missed its start by {:.1f} degrees, so the given focal length may be {:.1f}% off; "
                    "without --camera and --fov it is estimated",
                    degrees, degrees / 3.6F));
  }
  if (state.map.has_depth)
    say(fmt::format("the map has {} keyframes and {} landmarks", state.map.keyframes, state.map.landmarks));
  if (state.map.full) warn("the map filled up, so its oldest part was dropped; the trajectory is whole");
  if (state.scene.full && wants_panorama)
    warn("the store of keyframes filled up, so a saved panorama lacks the last views");
}

void run_with(const RunOptions& options, std::atomic<int>* validation_messages) {
  Inputs inputs = open_inputs(options);
  check_outputs(options.outputs, inputs.files);
  Panels panels(options.show_trail);
  std::optional<Window> window;
  render::DeviceOptions device{.validation_messages = validation_messages};
  if (!options.headless) device.presentation = window.emplace(kDefaultWindow).presentation();
  FrameLoop loop(options, std::move(inputs), std::move(device));
  say(loop.description());
  try {
    if (window) {
      run_interactive(*window, panels, loop, options.outputs.panorama);
    } else {
      run_headless(options, loop, panels);
    }
    if (!options.outputs.screenshot.empty()) {
      const render::Size size = window && !window->size().empty() ? window->size() : kDefaultWindow;
      loop.settle(true);
      panels.build(size, loop);  // ImGui lays a panel out by what it held the frame before.
      loop.save_screenshot(panels.build(size, loop).drawing, options.outputs.screenshot);
    }
  } catch (const std::exception&) {
    try {
      loop.finish();
    } catch (const std::exception& later) {
      warn(later.what());
    }
    throw;
  }
  loop.finish();
  say_what_was_learned(loop.result().tracker, loop.source().focal_px > 0,
                       !options.headless || !options.outputs.panorama.empty());
}

}  // namespace

std::vector<StageTime> time_frame(FrameLoop& loop, Panels& panels, const Frame& frame) {
  const double whole = milliseconds_of([&] {
    loop.process(frame, panels.build(kDefaultWindow, loop).drawing);
    loop.wait_for_drawing();
  });
  std::vector<StageTime> times = loop.stage_times();
  times.push_back({"whole frame", static_cast<float>(whole)});
  return times;
}

void run(const RunOptions& options) {
  std::atomic<int> messages = 0;
  run_with(options, options.validate ? &messages : nullptr);
  if (messages > 0)
    throw std::runtime_error(fmt::format("Vulkan's validation layer gave {} messages", messages.load()));
}

}  // namespace orrery::app
