#include "ui/interactive.hpp"

#include <fmt/core.h>

#include <utility>

#include "report.hpp"

namespace orrery::app {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

/// Hands out a file's frames no faster than they were filmed, and a live source's at once.
class Playback {
 public:
  std::optional<Frame> due_frame(FrameLoop& loop) {
    if (!waiting_) waiting_ = loop.next_frame(0ms);
    if (!waiting_) return std::nullopt;
    const auto gap =
        std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(waiting_->seconds - loop.seconds()));
    const Clock::time_point due = loop.source().live ? last_ : last_ + gap;
    if (Clock::now() < due) return std::nullopt;
    last_ = std::max(due, Clock::now() - 20ms);  // A slow machine plays slowly, and does not race after a pause.
    return std::exchange(waiting_, std::nullopt);
  }

  bool waiting() const { return waiting_.has_value(); }

 private:
  std::optional<Frame> waiting_;
  Clock::time_point last_;
};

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
    if (frame) {
      loop.process(*frame, ui.drawing);
    } else {
      loop.redraw(ui.drawing, ui.settings_changed || ui.reset);
    }
  }
}

}  // namespace orrery::app
