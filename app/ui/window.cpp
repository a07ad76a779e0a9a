#include "ui/window.hpp"

#define GLFW_INCLUDE_NONE  // Of OpenGL's headers.
#define GLFW_INCLUDE_VULKAN
#include <GLFW/glfw3.h>
#include <imgui.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <stdexcept>
#include <utility>

namespace orrery::app {
namespace {

constexpr int kFramesToAnswer = 3;  // In which ImGui opens a dialog, lays it out, and focuses its field.

struct KnownKey {
  char32_t code;
  int glfw;  ///< Zero for a letter, which depends on the keyboard's layout.
  ImGuiKey imgui;
};

constexpr std::array<KnownKey, 20> kKnownKeys{{{Key::kLeft, GLFW_KEY_LEFT, ImGuiKey_LeftArrow},
                                               {Key::kRight, GLFW_KEY_RIGHT, ImGuiKey_RightArrow},
                                               {Key::kUp, GLFW_KEY_UP, ImGuiKey_UpArrow},
                                               {Key::kDown, GLFW_KEY_DOWN, ImGuiKey_DownArrow},
                                               {Key::kHome, GLFW_KEY_HOME, ImGuiKey_Home},
                                               {Key::kEnd, GLFW_KEY_END, ImGuiKey_End},
                                               {Key::kTab, GLFW_KEY_TAB, ImGuiKey_Tab},
                                               {Key::kEnter, GLFW_KEY_ENTER, ImGuiKey_Enter},
                                               {Key::kEnter, GLFW_KEY_KP_ENTER, ImGuiKey_Enter},
                                               {Key::kEscape, GLFW_KEY_ESCAPE, ImGuiKey_Escape},
                                               {Key::kBackspace, GLFW_KEY_BACKSPACE, ImGuiKey_Backspace},
                                               {Key::kDelete, GLFW_KEY_DELETE, ImGuiKey_Delete},
                                               {Key::kF1, GLFW_KEY_F1, ImGuiKey_COUNT},
                                               {Key::kF11, GLFW_KEY_F11, ImGuiKey_COUNT},
                                               {'a', 0, ImGuiKey_A},
                                               {'c', 0, ImGuiKey_C},
                                               {'v', 0, ImGuiKey_V},
                                               {'x', 0, ImGuiKey_X},
                                               {'y', 0, ImGuiKey_Y},
                                               {'z', 0, ImGuiKey_Z}}};

/// Of those that GLFW does not report as a character.
Key to_key(int glfw, int scancode, int modifiers) {
  const bool ctrl = (modifiers & GLFW_MOD_CONTROL) != 0;
  if (const auto* known = std::ranges::find(kKnownKeys, glfw, &KnownKey::glfw); known != kKnownKeys.end())
    return {known->code, ctrl, (modifiers & GLFW_MOD_SHIFT) != 0};
  const char* name = ctrl ? glfwGetKeyName(glfw, scancode) : nullptr;
  return name == nullptr ? Key{} : Key{static_cast<unsigned char>(name[0]), true};
}

/// It is down for one frame.
void press(const Key& key, bool ctrl, bool shift) {
  ImGuiIO& io = ImGui::GetIO();
  for (const KnownKey& known : kKnownKeys) {
    if (known.imgui == ImGuiKey_COUNT) continue;
    const bool down = known.code == key.code && !key.types();
#if IMGUI_VERSION_NUM >= 18900
    io.AddKeyEvent(known.imgui, down);
#else
    io.KeyMap[known.imgui] = known.imgui;
    io.KeysDown[known.imgui] = down;
#endif
  }
#if IMGUI_VERSION_NUM >= 18900
  io.AddKeyEvent(ImGuiMod_Ctrl, ctrl);
  io.AddKeyEvent(ImGuiMod_Shift, shift);
#else
  io.KeyCtrl = ctrl;
  io.KeyShift = shift;
#endif
}

void connect_clipboard() {
  const auto get = [](auto* /*context*/) { return glfwGetClipboardString(nullptr); };
  const auto set = [](auto* /*context*/, const char* text) { glfwSetClipboardString(nullptr, text); };
#if IMGUI_VERSION_NUM >= 19110
  ImGui::GetPlatformIO().Platform_GetClipboardTextFn = get;
  ImGui::GetPlatformIO().Platform_SetClipboardTextFn = set;
#else
  ImGui::GetIO().GetClipboardTextFn = get;
  ImGui::GetIO().SetClipboardTextFn = set;
#endif
}

/// The one under the middle of `area`, or else the primary one. Null if there is none.
GLFWmonitor* monitor_under(const render::Rect& area) {
  int count = 0;
  GLFWmonitor** monitors = glfwGetMonitors(&count);
  for (int i = 0; i < count; ++i) {
    int left = 0;
    int top = 0;
    glfwGetMonitorPos(monitors[i], &left, &top);
    const int x = area.left + area.size.width / 2 - left;
    const int y = area.top + area.size.height / 2 - top;
    const GLFWvidmode* mode = glfwGetVideoMode(monitors[i]);
    if (mode != nullptr && x >= 0 && y >= 0 && x < mode->width && y < mode->height) return monitors[i];
  }
  return glfwGetPrimaryMonitor();
}

[[noreturn]] void fail(const std::string& what) {
  const char* cause = nullptr;
  glfwGetError(&cause);
  throw std::runtime_error(what + " (" + (cause == nullptr ? "no cause given" : cause) +
                           "); --headless needs no window");
}

}  // namespace

Window::Library::Library() {
#ifdef GLFW_PLATFORM  // Since 3.4 it would try Wayland first, whose library complains on stderr.
  if (std::getenv("WAYLAND_DISPLAY") == nullptr && glfwPlatformSupported(GLFW_PLATFORM_X11) == GLFW_TRUE)
    glfwInitHint(GLFW_PLATFORM, GLFW_PLATFORM_X11);
#endif
  if (glfwInit() != GLFW_TRUE) fail("there is no display");
}

Window::Library::~Library() { glfwTerminate(); }

Window& Window::of(GLFWwindow* handle) {
  Window& window = *static_cast<Window*>(glfwGetWindowUserPointer(handle));
  window.frames_owed_ = kFramesToAnswer;
  return window;
}

Window::Window(render::Size size) : handle_(nullptr, glfwDestroyWindow) {
  glfwWindowHint(GLFW_CLIENT_API, GLFW_NO_API);
  glfwWindowHint(GLFW_SCALE_TO_MONITOR, GLFW_TRUE);
  glfwWindowHint(GLFW_VISIBLE, GLFW_FALSE);
  glfwWindowHint(GLFW_AUTO_ICONIFY, GLFW_FALSE);  // A projector keeps its picture while another window is used.
  handle_.reset(glfwCreateWindow(size.width, size.height, "Orrery", nullptr, nullptr));
  if (!handle_) fail("the window could not be opened");
  render::Size room;
  if (GLFWmonitor* monitor = glfwGetPrimaryMonitor())
    glfwGetMonitorWorkarea(monitor, nullptr, nullptr, &room.width, &room.height);
  glfwGetWindowSize(handle_.get(), &size.width, &size.height);
  const int title_bar = static_cast<int>(40 * scale());
  if (room.width > 0 && room.height > title_bar)
    glfwSetWindowSize(handle_.get(), std::min(size.width, room.width), std::min(size.height, room.height - title_bar));
  glfwShowWindow(handle_.get());
  listen();
}

void Window::listen() {
  GLFWwindow* handle = handle_.get();
  glfwSetWindowUserPointer(handle, this);
  glfwSetCursorPosCallback(handle, [](GLFWwindow* h, double /*x*/, double /*y*/) { of(h); });
  glfwSetWindowCloseCallback(handle, [](GLFWwindow* h) { of(h); });
  glfwSetWindowRefreshCallback(handle, [](GLFWwindow* h) { of(h); });
  glfwSetFramebufferSizeCallback(handle, [](GLFWwindow* h, int /*width*/, int /*height*/) { of(h); });
  glfwSetScrollCallback(handle, [](GLFWwindow* h, double /*across*/, double down) { of(h).wheel_ += down; });
  glfwSetMouseButtonCallback(handle, [](GLFWwindow* h, int button, int action, int modifiers) {
    if (button != GLFW_MOUSE_BUTTON_LEFT && button != GLFW_MOUSE_BUTTON_RIGHT) return;
    Click click{0, 0, button, action == GLFW_PRESS, (modifiers & GLFW_MOD_SHIFT) != 0};
    glfwGetCursorPos(h, &click.x, &click.y);
    of(h).events_.emplace_back(click);
  });
  glfwSetCharCallback(handle, [](GLFWwindow* h, unsigned code) { of(h).events_.emplace_back(Key{code}); });
  glfwSetKeyCallback(handle, [](GLFWwindow* h, int glfw, int scancode, int action, int modifiers) {
    const Key key = to_key(glfw, scancode, modifiers);
    // A key that is held repeats no faster than it is taken.
    if (key.code != 0 && (action == GLFW_PRESS || (action == GLFW_REPEAT && of(h).events_.empty())))
      of(h).events_.emplace_back(key);
  });
  glfwSetDropCallback(handle, [](GLFWwindow* h, int count, const char** paths) {
    of(h).dropped_.insert(of(h).dropped_.end(), paths, paths + count);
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

float Window::scale() const {
  float across = 1;
  glfwGetWindowContentScale(handle_.get(), &across, nullptr);
  return across > 0 ? across : 1;
}

bool Window::take_close_request() {
  const bool asked = glfwWindowShouldClose(handle_.get()) != 0;
  glfwSetWindowShouldClose(handle_.get(), GLFW_FALSE);
  return asked;
}

void Window::restore() { glfwRestoreWindow(handle_.get()); }

void Window::set_fullscreen(bool fullscreen) {
  if (fullscreen == windowed_.has_value()) return;
  GLFWwindow* handle = handle_.get();
  glfwSetInputMode(handle, GLFW_CURSOR, fullscreen ? GLFW_CURSOR_HIDDEN : GLFW_CURSOR_NORMAL);
  if (windowed_) {
    const auto [left, top, size] = *windowed_;
    glfwSetWindowMonitor(handle, nullptr, left, top, size.width, size.height, GLFW_DONT_CARE);
    return windowed_.reset();
  }
  render::Rect& place = windowed_.emplace();
  glfwGetWindowPos(handle, &place.left, &place.top);
  glfwGetWindowSize(handle, &place.size.width, &place.size.height);
  GLFWmonitor* monitor = monitor_under(place);
  if (const GLFWvidmode* mode = monitor == nullptr ? nullptr : glfwGetVideoMode(monitor))
    glfwSetWindowMonitor(handle, monitor, 0, 0, mode->width, mode->height, mode->refreshRate);
}

bool Window::poll(double seconds) {
  if (seconds > 0) {
    glfwWaitEventsTimeout(seconds);
  } else {
    glfwPollEvents();
  }
  return frames_owed_ > 0 || !events_.empty();
}

std::vector<std::string> Window::take_dropped_files() { return std::exchange(dropped_, {}); }

Key Window::feed_imgui() {
  ImGuiIO& io = ImGui::GetIO();
  connect_clipboard();
  frames_owed_ = std::max(frames_owed_ - 1, 0);
  frames_to_settle_ = std::max(frames_to_settle_ - 1, 0);
  std::optional<Click> click;
  Key key;
  bool typed = false;
  while (frames_to_settle_ == 0 && !events_.empty()) {
    const Key* next = std::get_if<Key>(&events_.front());
    const bool types = next != nullptr && next->types() && io.WantTextInput;
    if (typed && !types) break;
    if (types) {
      io.AddInputCharacter(next->code);
      typed = true;
    } else if (next != nullptr) {
      key = *next;
      // A text field needs only to see the key come up, unless it ends there.
      const bool edits =
          io.WantTextInput && key.code != Key::kEnter && key.code != Key::kTab && key.code != Key::kEscape;
      frames_to_settle_ = edits ? 2 : kFramesToAnswer + 1;
    } else {
      click = std::get<Click>(events_.front());
      frames_to_settle_ = click->down ? 1 : 2;
    }
    events_.pop_front();
    frames_owed_ = kFramesToAnswer;
  }
  feed_mouse(click);
  const auto held = [&](int glfw) { return glfwGetKey(handle_.get(), glfw) == GLFW_PRESS; };
  // A click or a key that has waited its turn has Shift as it was then.
  const bool shift =
      click ? click->shift : (key.code != 0 ? key.shift : held(GLFW_KEY_LEFT_SHIFT) || held(GLFW_KEY_RIGHT_SHIFT));
  press(key, key.ctrl || held(GLFW_KEY_LEFT_CONTROL), shift);
  return io.WantTextInput && key.code != Key::kEscape && key.code != Key::kEnter ? Key{} : key;
}

void Window::feed_mouse(const std::optional<Click>& click) {
  ImGuiIO& io = ImGui::GetIO();
  Click mouse{};
  glfwGetCursorPos(handle_.get(), &mouse.x, &mouse.y);
  // The pointer does not run ahead of the clicks that wait.
  if (const Click* waiting = events_.empty() ? nullptr : std::get_if<Click>(&events_.front())) mouse = *waiting;
  if (click) {
    mouse = *click;
    buttons_.at(click->button) = click->down;
  }
  render::Size points;
  glfwGetWindowSize(handle_.get(), &points.width, &points.height);
  const double density = points.empty() ? 1 : static_cast<double>(size().width) / points.width;
  const ImVec2 position(static_cast<float>(mouse.x * density), static_cast<float>(mouse.y * density));
  const auto wheel = static_cast<float>(std::exchange(wheel_, 0));
#if IMGUI_VERSION_NUM >= 18700
  io.ConfigInputTrickleEventQueue = false;
  io.AddMousePosEvent(position.x, position.y);
  for (const int button : {0, 1}) io.AddMouseButtonEvent(button, buttons_.at(button));
  io.AddMouseWheelEvent(0, wheel);
#else
  io.MousePos = position;
  std::ranges::copy(buttons_, io.MouseDown);
  io.MouseWheel = wheel;
#endif
}

}  // namespace orrery::app
