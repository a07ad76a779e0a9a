// Lays the window out: its parts, and where the views go. It needs no window.
#pragma once

#include <chrono>

#include "ui/parts.hpp"

struct ImGuiContext;

namespace orrery::app {

class Panels {
 public:
  explicit Panels(Desk& desk);
  Panels(const Panels&) = delete;
  Panels& operator=(const Panels&) = delete;
  ~Panels();

  /// Runs one frame of ImGui. The result is valid until the next. `scale` is the desktop's.
  render::WindowDrawing build(render::Size size, float scale = 1, Key key = {});
  /// Opens the files that were dropped at once. Several photos are a set. While the Model tab shows, a video may be
  /// meant for that, so it is asked about.
  void drop(std::vector<std::string> paths);

 private:
  ImGuiContext* context_;
  Ui ui_;
  std::chrono::steady_clock::time_point last_build_ = std::chrono::steady_clock::now();
  float scale_ = 0;
  int font_revision_ = 0;
};

}  // namespace orrery::app
