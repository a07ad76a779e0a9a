// Drives the real window. It needs a display of its own, as xvfb-run gives, and starts a window manager there.
#pragma once

#include <doctest/doctest.h>
#include <fmt/format.h>

#include <algorithm>
#include <thread>

#include "support/program.hpp"

namespace orrery::test {

class Desktop : public Sandbox {
 public:
  Desktop() {
    shell(R"(openbox --startup "touch $PWD/ready" >/dev/null 2>&1 &
             echo $! >pids
             until [ -e ready ]; do sleep 0.05; done)");
  }
  Desktop(const Desktop&) = delete;
  Desktop& operator=(const Desktop&) = delete;
  ~Desktop() { shell("kill -KILL $(cat pids); while xdotool search --name '^Orrery$'; do sleep 0.1; done"); }

  void start(const std::string& arguments, const std::string& environment = "") {
    shell("rm -f status log.jsonl; (" + environment + " orrery " + arguments +
          R"( --validate --backend $BACKEND --log log.jsonl 2>orrery.err &
           echo $! >>pids; wait $!; echo $? >status) >/dev/null 2>&1 &)");
    window_ = std::to_string(std::stol(shell("xdotool search --sync --onlyvisible --name '^Orrery$'").out));
    REQUIRE(eventually([&] { return frames() > 0; }));
    xdotool("windowactivate --sync $W");
  }

  /// Without saving the scene.
  void quit(const char* keys = "ctrl+q") const {
    REQUIRE(eventually([&] {
      shell(std::string("xdotool key ") + keys + " sleep 0.5 key d sleep 0.5");  // The window manager may miss a key.
      return !read("status").empty();
    }));
    await_exit();
  }
  /// Its status is 0 only if the validation layer was silent.
  void await_exit() const {
    REQUIRE(eventually([&] { return !read("status").empty(); }));
    CHECK_MESSAGE(read("status") == "0\n", read("orrery.err"));
  }

  /// $W is the window.
  void xdotool(const std::string& arguments) const {
    REQUIRE(shell("W=" + window_ + "; xdotool " + arguments).status == 0);
  }
  void key(const std::string& keys) const { xdotool("key " + keys); }
  void type(const std::string& text) const {
    xdotool("type " + app::shell_word(text));
    key("Return");
  }
  void click(int x, int y) const {
    xdotool(fmt::format("mousemove --window $W {} {} sleep 0.2 click 1 sleep 0.3", x, y));
  }
  void drag(Vec2 from, Vec2 to, int button = 1) const {
    xdotool(
        fmt::format("mousemove --window $W {:.0f} {:.0f} sleep 0.2 mousedown {} sleep 0.3 mousemove --window $W {:.0f} "
                    "{:.0f} sleep 0.3 mouseup {} sleep 0.2",
                    from.x, from.y, button, to.x, to.y, button));
  }
  void open(const std::string& name) const {
    key("o");
    type(name);
  }

  /// What the X server shows.
  app::Picture look(const std::string& part = "iw:ih:0:0") const {
    ffmpeg("-f x11grab -draw_mouse 0 -window_id " + window_ + " -i $DISPLAY -frames:v 1 -vf crop=" + part +
           " look.png");
    return read_image("look.png");
  }
  std::ptrdiff_t area(const std::string& part, Rgba colour) const {
    return std::ranges::count(look(part).rgba, colour);
  }

  std::size_t frames() const { return static_cast<std::size_t>(std::ranges::count(read("log.jsonl"), '\n')); }
  LogLine last() const { return read_log("log.jsonl").back(); }
  bool says(const std::string& text) const {
    return eventually([&] { return has(read("orrery.err"), text); });
  }
  bool plays() const {
    const std::size_t before = frames();
    return eventually([&] { return frames() > before + 2; });
  }
  bool rests() const {
    return eventually([&] {
      const std::size_t before = frames();
      std::this_thread::sleep_for(std::chrono::seconds(1));
      return frames() == before;
    });
  }

 private:
  std::string window_;
};

}  // namespace orrery::test
