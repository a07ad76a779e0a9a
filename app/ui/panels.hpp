// What the window holds: the controls, and where the views go. It needs no window.
#pragma once

#include <chrono>
#include <string>

#include "frame_loop.hpp"

struct ImGuiContext;

namespace orrery::app {

constexpr render::Size kDefaultWindow{1280, 860};

struct PanelFrame {
  render::WindowDrawing drawing;  ///< Valid until the next `build`.
  bool settings_changed = false, reset = false, save = false;
  std::optional<Vec2> clicked;  ///< A pixel of the frame.
};

class Panels {
 public:
  explicit Panels(bool show_trail = false);
  Panels(const Panels&) = delete;
  Panels& operator=(const Panels&) = delete;
  ~Panels();

  /// Runs one frame of ImGui. The controls change `loop.settings`.
  PanelFrame build(render::Size size, FrameLoop& loop);

  bool paused() const { return paused_; }
  /// Shown under the buttons.
  void set_notice(std::string text) { notice_ = std::move(text); }

 private:
  void show_controls(FrameSettings& settings, PanelFrame& frame);
  void show_times(const std::vector<StageTime>& times);

  ImGuiContext* context_;
  std::chrono::steady_clock::time_point last_build_ = std::chrono::steady_clock::now();
  bool paused_ = false, markers_ = true, trail_;
  std::string notice_;
  std::vector<float> stage_ms_;  ///< Smoothed, to be readable.
};

}  // namespace orrery::app
