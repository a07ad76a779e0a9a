// The GLFW window, and its input. All that depends on Dear ImGui's version of input is in window.cpp.
#pragma once

#include <deque>
#include <memory>

#include "options.hpp"

struct GLFWwindow;

namespace orrery::app {

class Window {
 public:
  /// Throws if there is no display.
  explicit Window(render::Size size);
  Window(const Window&) = delete;
  Window& operator=(const Window&) = delete;
  ~Window();

  render::Presentation presentation() const;

  /// In pixels. Empty while it is minimised.
  render::Size size() const;
  bool closed() const;

  /// Handles events, waiting up to `seconds` for the first. True if some have not been given to ImGui yet.
  bool poll(double seconds);
  /// Call before each of ImGui's frames.
  void feed_imgui();

 private:
  struct Library {
    Library();
    Library(const Library&) = delete;
    Library& operator=(const Library&) = delete;
    ~Library();
  };

  /// Queued, so that a click shorter than a frame is not lost.
  struct Click {
    double x, y;
    bool down;
  };

  static Window& of(GLFWwindow* handle);

  Library library_;
  std::unique_ptr<GLFWwindow, void (*)(GLFWwindow*)> handle_;
  std::deque<Click> clicks_;
  double wheel_ = 0;
  bool changed_ = true;
};

}  // namespace orrery::app
