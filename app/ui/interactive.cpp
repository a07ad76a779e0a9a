#include "ui/interactive.hpp"

#include <fmt/core.h>

#include "playback.hpp"
#include "report.hpp"

namespace orrery::app {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

std::string unused_name_like(const std::filesystem::path& model) {
  for (int number = 1;; ++number) {
    std::string name =
        model.parent_path() / fmt::format("{}-{}{}", model.stem().string(), number, model.extension().string());
    if (std::error_code ignored; !std::filesystem::exists(name, ignored)) return name;
  }
}

/// Returns what to show the user. A failure does not end the run.
std::string save(FrameLoop& loop, const std::string& path) {
  try {
    loop.save_panorama(path);
    return "saved " + path;
  } catch (const std::runtime_error& error) {
    say(error.what());
    return error.what();
  }
}

}  // namespace

void run_interactive(Window& window, Panels& panels, FrameLoop& loop, const std::string& panorama_path) {
  Playback playback;
  Clock::time_point last_drawn;
  bool busy = true;
  while (!window.closed() && !loop.must_stop()) {
    const bool input = window.poll(busy ? 0 : 0.003);
    const std::optional<Frame> frame = panels.paused() ? std::nullopt : playback.due_frame(loop);
    if (!frame && !playback.waiting() && loop.source_ended()) loop.settle(false);
    const render::Size size = window.size();
    busy = frame.has_value();
    if (size.empty()) {
      if (frame) loop.process(*frame, std::nullopt);
      continue;
    }
    if (!frame && Clock::now() - last_drawn < (input ? 15ms : 250ms)) continue;
    last_drawn = Clock::now();

    window.feed_imgui();
    const PanelFrame ui = panels.build(size, loop);
    if (ui.save)
      panels.set_notice(save(loop, unused_name_like(panorama_path.empty() ? "panorama.jpg" : panorama_path)));
    if (ui.reset) loop.reset();
    const bool places = ui.clicked && loop.result().tracker.world_target < 0;
    if (places)
      panels.set_notice(
          loop.place_content(*ui.clicked)
              ? ""
              : "No surface is known there yet. Move the camera sideways, and click on something flat with detail.");
    if (frame) {
      loop.process(*frame, ui.drawing);
    } else {
      loop.redraw(ui.drawing, ui.settings_changed || ui.reset || places);
    }
  }
}

}  // namespace orrery::app
