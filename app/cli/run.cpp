#include "cli/run.hpp"

#include <fmt/format.h>

#include <thread>

#include "cli/backend_choice.hpp"
#include "cli/report.hpp"
#include "cli/run_photos.hpp"
#include "session/advice.hpp"
#include "session/frame_loop.hpp"
#include "session/playback.hpp"
#include "session/scene.hpp"
#include "session/timings.hpp"
#include "ui/interactive.hpp"

namespace orrery::app {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point start) { return std::chrono::duration<double>(Clock::now() - start).count(); }

void say_pace(const Tally& tally, Clock::time_point start) {
  say(fmt::format("{} frames, {} with a pose, {:.1f} a second", tally.frames, tally.with_pose,
                  static_cast<double>(tally.frames) / seconds_since(start)));
}

/// Of its panorama, which is then not made of the tracker's keyframes.
bool has_own_solve(const FrameLoop& loop) {
  return loop.mosaic() || is_photo_set(loop.setup(), loop.source().images.size());
}

void run_headless(FrameLoop& loop, Panels& panels) {
  const RunOptions& options = loop.options();
  if (options.loop && !loop.source().live && loop.source().duration == 0)
    throw FileError(loop.setup().source, "it cannot be looped, since it cannot be played from its start again");
  const long known = options.loop ? 0 : loop.source().frames;
  const long total = known > 0 ? std::min(known, options.max_frames.value_or(known)) : options.max_frames.value_or(0);
  const Tally& tally = loop.tally();
  const Clock::time_point start = Clock::now();
  Timings timings;
  Playback playback;
  while (!loop.must_stop()) {
    if (loop.queue().ended()) {
      if (!options.loop || loop.source().live) break;
      loop.queue().seek(0);
    }
    const std::optional<SourceFrame> frame = options.paced ? playback.due_frame(loop) : loop.queue().next(100ms);
    if (!frame && options.paced) std::this_thread::sleep_for(500us);
    if (!frame) continue;
    if (options.benchmark) {
      timings.add(time_frame(loop, panels, *frame));
    } else {
      loop.process(*frame, std::nullopt);
    }
    show_progress(tally.frames, total, seconds_since(start));
  }
  say_pace(tally, start);
  if (options.benchmark) print(timings.table());
  // These are faults of the live poses, which the final solution may not share.
  const OutputPaths& paths = options.outputs;
  if ((loop.solves() || !paths.panorama.empty()) && paths.log.empty() &&
      (paths.panorama.empty() || has_own_solve(loop)) && !loop.records_live() &&
      loop.setup().track != TrackMode::kRotation)
    return;
  if (const long lost = tally.frames - tally.with_pose; 10 * lost > tally.frames)
    warn(fmt::format("{} frames were lost. {}", lost, advice_on_loss(tally.last_loss, loop.footage())));
  if (const long moved = tally.with_parallax; 10 * moved > tally.frames)
    warn(fmt::format("{} frames show much parallax, so their rotation is in doubt. {}", moved,
                     advice_on_parallax(loop.footage())));
}

void say_what_was_learned(const FrameLoop& loop, bool wants_panorama) {
  const TrackingResult& result = loop.result();
  const std::optional<SolveSummary>& summary = loop.summary();
  if (!summary && !loop.solved() && result.focal_source != FocalSource::kGiven)
    say(describe_focal(result.focal_source, result.camera.fx, loop.source().focal_px > 0) +
        "; --camera or --fov gives the true one");
  if (loop.has_saved_map() && loop.has_frame() && loop.tally().in_world == 0)
    warn((loop.options().map.empty() ? "the scene's map" : loop.options().map) + ": its room was never recognised. " +
         kFindRoomAdvice);
  const bool own_solve = wants_panorama && has_own_solve(loop);
  if (!own_solve && result.panorama.closed) say(kClosesTurn);
  if (!own_solve) warn_of_gap(result.panorama.turn_gap);
  if (!summary && result.map.has_depth)
    say(fmt::format("the map has {} keyframes and {} landmarks", result.map.keyframes, result.map.landmarks));
  if (result.panorama.full && wants_panorama && !own_solve)
    warn("the store of keyframes filled up, so a saved panorama lacks the last views");
  if (!summary) return;
  for (const std::string& warning : summary->warnings) warn(warning);
  say(summary->text);
}

void save_screenshot(FrameLoop& loop, Panels& panels, const std::optional<Window>& window) {
  const bool shown = window && !window->size().empty();
  const auto build = [&] {
    return shown ? panels.build(window->size(), window->scale()) : panels.build(kDefaultWindow);
  };
  loop.settle(true);
  loop.redraw(build(), true);  // The panels show what the last drawing measured.
  render::WindowDrawing drawing = build();
  drawing.read_back = true;
  loop.redraw(drawing, true);
  write_image(loop.options().outputs.screenshot, loop.window_picture());
}

void run_with(const RunOptions& options, std::atomic<int>* validation_messages) {
  // CUDA takes some tenths of a second to start, in which the files are read.
  const std::jthread warm_up([&] {
    if (options.backend != BackendKind::kCpu) probe_cuda();
  });
  Notices notices;
  SettingsFile file(options.headless ? "" : SettingsFile::usual_path());
  Settings settings = file.stored();
  settings.view = options.view.value_or(options.show_trail ? View::kSideBySide : settings.view);
  settings.outside = settings.outside || options.show_trail;
  std::optional<Window> window;
  const auto reach_device = [&] {
    render::DeviceOptions device{.validation_messages = validation_messages};
    if (options.headless) return device;
    device.presentation = window.emplace(settings.window).presentation();
    device.presentation->prefer_srgb = options.srgb_swapchain;
    return device;
  };
  Setup setup = names_scene(options.source) ? open_scene(options) : read_setup(options);
  std::unique_ptr<Source> source = open_run_source(setup, options);
  FrameLoop loop(options, std::move(setup), std::move(source), reach_device);
  say(loop.description());
  Desk desk(loop, settings, notices, !options.headless);
  if (!options.photos.empty()) desk.open_photos(options.photos);
  Panels panels(desk);
  const auto work = [&] {
    if (window) {
      const auto store = [&] { notices.attempt([&] { file.store(settings); }); };
      const Clock::time_point start = Clock::now();
      run_interactive(*window, panels, desk, store);
      say_pace(loop.tally(), start);
      store();
    } else if (!loop.needs_no_tracking()) {
      run_headless(loop, panels);
      notices.dismiss("");
    }
    if (!options.outputs.screenshot.empty()) save_screenshot(loop, panels, window);
  };
  run_both([&] { run_both(work, [&] { desk.finish(); }); }, [&] { loop.finish(); });
  say_what_was_learned(loop, !options.headless || !options.outputs.panorama.empty());
}

}  // namespace

std::vector<StageTime> time_frame(FrameLoop& loop, Panels& panels, const SourceFrame& frame) {
  const double whole = milliseconds_of([&] {
    if (loop.has_frame()) loop.start(frame);  // The first waits for the panels to lay out the window.
    loop.process(frame, panels.build(kDefaultWindow));
    loop.renderer().wait();
  });
  std::vector<StageTime> times = loop.stage_times();
  if (const std::optional<float> sent = loop.sent_after_ms()) times.push_back({"pose sent", *sent});
  times.push_back({"whole frame", static_cast<float>(whole)});
  return times;
}

void run(const RunOptions& options) {
  if (run_on_photos(options)) return;
  std::atomic<int> messages = 0;
  run_with(options, options.validate ? &messages : nullptr);
  if (messages > 0)
    throw std::runtime_error(fmt::format("Vulkan's validation layer gave {} messages", messages.load()));
}

}  // namespace orrery::app
