#include "ui/window.hpp"

#define GLFW_INCLUDE_VULKAN
#include <GLFW/glfw3.h>
#include <imgui.h>

#include <stdexcept>
#include <utility>

namespace orrery::app {
namespace {

[[noreturn]] void fail(const std::string& what) {
  const char* cause = nullptr;
  glfwGetError(&cause);
  throw std::runtime_error(what + " (" + (cause == nullptr ? "no cause given" : cause) +
                           "); --headless needs no window");
}

}  // namespace

Window::Library::Library() {
  if (glfwInit() != GLFW_TRUE) fail("there is no display");
}

Window::Library::~Library() { glfwTerminate(); }

Window& Window::of(GLFWwindow* handle) {
  Window& window = *static_cast<Window*>(glfwGetWindowUserPointer(handle));
  window.changed_ = true;
  return window;
}

Window::Window(render::Size size) : handle_(nullptr, glfwDestroyWindow) {
  glfwWindowHint(GLFW_CLIENT_API, GLFW_NO_API);
  handle_.reset(glfwCreateWindow(size.width, size.height, "Orrery", nullptr, nullptr));
  if (!handle_) fail("the window could not be opened");
  GLFWwindow* handle = handle_.get();
  glfwSetWindowUserPointer(handle, this);
  glfwSetCursorPosCallback(handle, [](GLFWwindow* h, double /*x*/, double /*y*/) { of(h); });
  glfwSetWindowRefreshCallback(handle, [](GLFWwindow* h) { of(h); });
  glfwSetScrollCallback(handle, [](GLFWwindow* h, double /*across*/, double down) { of(h).wheel_ += down; });
  glfwSetMouseButtonCallback(handle, [](GLFWwindow* h, int button, int action, int /*modifiers*/) {
    if (button != GLFW_MOUSE_BUTTON_LEFT) return;
    Click click{0, 0, action == GLFW_PRESS};
    glfwGetCursorPos(h, &click.x, &click.y);
    of(h).clicks_.push_back(click);
  });
}

Window::~Window() = default;

render::Presentation Window::presentation() const {
  std::uint32_t count = 0;
  const char** extensions = glfwGetRequiredInstanceExtensions(&count);
  if (extensions == nullptr) fail("no Vulkan driver can draw to this display");
  return {{extensions, extensions + count}, [handle = handle_.get()](VkInstance instance) {
            VkSurfaceKHR surface = VK_NULL_HANDLE;
            if (glfwCreateWindowSurface(instance, handle, nullptr, &surface) != VK_SUCCESS)
              fail("Vulkan cannot reach the window");
            return surface;
          }};
}

render::Size Window::size() const {
  render::Size size;
  if (glfwGetWindowAttrib(handle_.get(), GLFW_ICONIFIED) == 0)
    glfwGetFramebufferSize(handle_.get(), &size.width, &size.height);
  return size;
}

bool Window::closed() const { return glfwWindowShouldClose(handle_.get()) != 0; }

bool Window::poll(double seconds) {
  if (seconds > 0) {
    glfwWaitEventsTimeout(seconds);
  } else {
    glfwPollEvents();
  }
  return changed_ || !clicks_.empty();
}

void Window::feed_imgui() {
  ImGuiIO& io = ImGui::GetIO();
  Click mouse{0, 0, io.MouseDown[0]};
  glfwGetCursorPos(handle_.get(), &mouse.x, &mouse.y);
  changed_ = !clicks_.empty();  // A click's effect shows in the frame after it.
  if (changed_) {
    mouse = clicks_.front();
    clicks_.pop_front();
  }
  render::Size points;
  glfwGetWindowSize(handle_.get(), &points.width, &points.height);
  const double density = points.empty() ? 1 : static_cast<double>(size().width) / points.width;
  const ImVec2 position(static_cast<float>(mouse.x * density), static_cast<float>(mouse.y * density));
  const auto wheel = static_cast<float>(std::exchange(wheel_, 0));
#if IMGUI_VERSION_NUM >= 18700
  io.ConfigInputTrickleEventQueue = false;
  io.AddMousePosEvent(position.x, position.y);
  io.AddMouseButtonEvent(0, mouse.down);
  io.AddMouseWheelEvent(0, wheel);
#else
  io.MousePos = position;
  io.MouseDown[0] = mouse.down;
  io.MouseWheel = wheel;
#endif
}

}  // namespace orrery::app
