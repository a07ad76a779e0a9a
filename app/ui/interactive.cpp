#include "ui/interactive.hpp"

namespace orrery::app {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

void run_interactive(Window& window, Panels& panels, Desk& desk, const std::function<void()>& store_settings) {
  Clock::time_point last_drawn;
  Clock::time_point last_stored = Clock::now();
  bool busy = true;
  bool stale = false;  // The frame that is shown may not have taken up every change.
  while (!desk.quits && !desk.loop.must_stop()) {
    window.set_fullscreen(desk.fullscreen);
    const bool input = window.poll(busy ? 0 : 0.003);
    if (window.take_close_request()) desk.quit();
    stale = desk.poll() || input || stale;
    if (desk.quits || desk.loop.must_stop()) return;
    const std::optional<SourceFrame> frame = desk.due_frame();
    const render::Size size = window.size();
    busy = frame.has_value();
    if (size.empty()) {
      if (desk.question) window.restore();
      desk.show(frame, std::nullopt, false);
      continue;
    }
    if (!frame && Clock::now() - last_drawn < (stale ? 15ms : 250ms)) continue;
    last_drawn = Clock::now();

    if (frame && !stale && desk.loop.has_frame()) desk.start(*frame);  // The panels will change no setting.
    panels.drop(window.take_dropped_files());
    const Key key = window.feed_imgui();
    const bool windowed = !desk.fullscreen;  // The key may change that, but not yet the size.
    desk.show(frame, panels.build(size, window.scale(), key), std::exchange(stale, false));

    const auto unscaled = [&](int pixels) { return round_to_int(static_cast<float>(pixels) / window.scale()); };
    if (windowed) desk.settings.window = {unscaled(size.width), unscaled(size.height)};
    if (last_drawn - last_stored > 2s) {
      last_stored = last_drawn;
      store_settings();
    }
  }
}

}  // namespace orrery::app
