// The GLFW window, and its input. All that depends on Dear ImGui's version of input is in window.cpp.
#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <variant>

#include "device_options.hpp"
#include "rect.hpp"
#include "ui/key.hpp"

struct GLFWwindow;

namespace orrery::app {

class Window {
 public:
  /// `size` is at a scale of one. Throws if there is no display.
  explicit Window(render::Size size);
  Window(const Window&) = delete;
  Window& operator=(const Window&) = delete;
  ~Window();

  render::Presentation presentation() const;

  /// In pixels. Empty while it is minimised.
  render::Size size() const;
  /// The desktop's, such as 2 on a dense screen.
  float scale() const;
  /// Whether the user has asked to close it, since the last call.
  bool take_close_request();
  /// If it is minimised.
  void restore();
  /// It then covers the monitor that it is on, and hides the pointer.
  void set_fullscreen(bool fullscreen);

  /// Handles events, waiting up to `seconds` for the first. True if ImGui has yet to take or to answer some.
  bool poll(double seconds);
  /// Call before each of ImGui's frames. Returns the key that was pressed, unless a text field takes it.
  Key feed_imgui();
  /// Since the last call.
  std::vector<std::string> take_dropped_files();

 private:
  struct Library {
    Library();
    Library(const Library&) = delete;
    Library& operator=(const Library&) = delete;
    ~Library();
  };

  struct Click {
    double x, y;
    int button;
    bool down, shift;
  };

  static Window& of(GLFWwindow* handle);
  void listen();
  void feed_mouse(const std::optional<Click>& click);

  Library library_;
  std::unique_ptr<GLFWwindow, void (*)(GLFWwindow*)> handle_;
  /// ImGui takes one in a frame. So none is lost in a slow frame, and each meets the panels that the last one opened.
  std::deque<std::variant<Click, Key>> events_;
  std::vector<std::string> dropped_;
  std::optional<render::Rect> windowed_;  ///< Its place on the desktop, while it has the full screen.
  std::array<bool, 2> buttons_{};
  double wheel_ = 0;
  int frames_owed_ = 1;
  int frames_to_settle_ = 0;
};

}  // namespace orrery::app
