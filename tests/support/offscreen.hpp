// The window's desk and panels, drawn offscreen.
#pragma once

#include <doctest/doctest.h>

#include "session/scene.hpp"
#include "support/environment.hpp"
#include "support/program.hpp"
#include "ui/panels.hpp"

namespace orrery::test {

class Offscreen {
 public:
  Offscreen(const Sandbox& sandbox, const app::RunOptions& options, bool solves_clips = false)
      : Offscreen(sandbox, options,
                  app::names_scene(options.source) ? app::open_scene(options) : app::read_setup(options),
                  solves_clips) {}
  Offscreen(const Sandbox& sandbox, const app::RunOptions& options, const app::Setup& setup, bool solves_clips)
      : settings_{.save_folder = sandbox / ""},
        loop_(on_backend(options), setup, app::open_run_source(setup, options),
              [this] { return render::DeviceOptions{.validation_messages = &messages_}; }),
        desk(loop_, settings_, notices_, solves_clips),
        panels_(desk) {}
  Offscreen(const Offscreen&) = delete;
  Offscreen& operator=(const Offscreen&) = delete;
  ~Offscreen() { CHECK(messages_ == 0); }

  void run_until(const std::function<bool()>& condition) {
    REQUIRE(eventually([&] {
      desk.poll();
      const std::optional<app::SourceFrame> frame = desk.due_frame();
      desk.show(frame, panels_.build({640, 480}), true);
      return condition();
    }));
  }

  void drop(const std::vector<std::string>& paths) { panels_.drop(paths); }

  void play_to_the_end() {
    run_until([&] { return loop_.queue().ended(); });
  }

  /// Waits for a notice that holds this text, and dismisses it.
  app::Notice told(const std::string& text) {
    app::Notice found{};
    run_until([&] {
      for (const app::Notice& notice : notices_.current()) found = has(notice.text, text) ? notice : found;
      return !found.text.empty();
    });
    notices_.dismiss(found.text);
    return found;
  }

  const TrackingResult& state() const { return loop_.result(); }

 private:
  static app::RunOptions on_backend(app::RunOptions options) {
    options.backend = backend() == "cuda" ? BackendKind::kCuda : BackendKind::kCpu;
    return options;
  }

  std::atomic<int> messages_ = 0;
  app::Notices notices_;
  app::Settings settings_;
  app::FrameLoop loop_;

 public:
  app::Desk desk;

 private:
  app::Panels panels_;
};

}  // namespace orrery::test
