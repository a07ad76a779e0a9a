// Drives the real window. It needs a display of its own, as xvfb-run gives, and starts a window manager there.
#include <doctest/doctest.h>

#include <algorithm>
#include <chrono>
#include <functional>
#include <thread>

#include "support/program.hpp"

namespace orrery::test {
namespace {

using namespace std::chrono_literals;

bool eventually(const std::function<bool()>& condition) {
  const auto deadline = std::chrono::steady_clock::now() + 60s;
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(100ms);
  }
  return true;
}

class Desktop {
 public:
  /// `prepare` makes files, and returns more arguments.
  explicit Desktop(const std::function<std::string(const Sandbox&)>& prepare = {}) {
    sandbox.shell("ARGS='" + (prepare ? prepare(sandbox) : "") + "'" + R"(
      openbox --startup "touch $PWD/ready" >/dev/null 2>&1 &
      echo $! >pids
      until [ -e ready ]; do sleep 0.05; done
      (orrery $ARGS --validate --backend $BACKEND --log log.jsonl --panorama panorama.png 2>orrery.err &
       echo $! >>pids; wait $!; echo $? >status) >/dev/null 2>&1 &)");
    window_ = std::to_string(std::stol(sandbox.shell("xdotool search --sync --onlyvisible --name '^Orrery$'").out));
  }
  Desktop(const Desktop&) = delete;
  Desktop& operator=(const Desktop&) = delete;
  ~Desktop() { sandbox.shell("kill -KILL $(cat pids); while xdotool search --name '^Orrery$'; do sleep 0.1; done"); }

  /// $W is the window.
  void xdotool(const std::string& arguments) const {
    REQUIRE(sandbox.shell("W=" + window_ + "; xdotool " + arguments).status == 0);
  }
  void click(int x, int y) const {
    xdotool("mousemove --window $W " + std::to_string(x) + " " + std::to_string(y) + " sleep 0.4 click 1 sleep 0.6");
  }

  /// What the X server shows of a part of the window, given as FFmpeg's `width:height:left:top`.
  app::Picture look(const std::string& part) const {
    sandbox.ffmpeg("-f x11grab -draw_mouse 0 -window_id " + window_ + " -i $DISPLAY -frames:v 1 -vf crop=" + part +
                   " look.png");
    return sandbox.read_image("look.png");
  }

  std::size_t frames() const { return sandbox.read_log("log.jsonl").size(); }

  bool plays() const {
    const std::size_t before = frames();
    return eventually([&] { return frames() > before + 2; });
  }

  Sandbox sandbox;

 private:
  std::string window_;
};

}  // namespace

TEST_CASE_FIXTURE(Desktop, "the window shows the demo, its controls work, and it survives resizing and minimising" *
                               doctest::test_suite("window")) {
  const Rgba panel = pack_rgba(25, 28, 36);
  const Rgba outline = pack_rgba(255, 214, 90);
  const Rgba match = pack_rgba(90, 255, 120);
  const Rgba scene_match = pack_rgba(70, 200, 255);
  const std::string view = "980:550:290:11";
  const std::string panorama = "980:276:290:574";
  const auto area = [&](const std::string& part, Rgba colour) {
    const app::Picture picture = look(part);
    return std::count(picture.rgba.begin(), picture.rgba.end(), colour);
  };
  REQUIRE(plays());
  CHECK(area("4:4:2:850", panel) == 16);
  CHECK(area(view, outline) > 1000);

  click(140, 145);  // Pause.
  CHECK(eventually([&] {
    const std::size_t before = frames();
    std::this_thread::sleep_for(1500ms);
    return frames() == before;
  }));
  const std::size_t paused_at = frames();
  CHECK(area(view, match) == 0);
  click(28, 377);  // Show matches.
  CHECK(eventually([&] { return area(view, match) > 300; }));
  const auto inliers = area(view, scene_match);
  click(18, 313);  // The lowest threshold.
  CHECK(eventually([&] { return area(view, scene_match) < inliers; }));
  click(76, 313);
  CHECK(area(panorama, outline) == 0);
  click(28, 409);  // Show the trail.
  CHECK(eventually([&] { return area(panorama, outline) > 100; }));
  click(28, 409);
  CHECK(eventually([&] { return area(panorama, outline) == 0; }));
  const app::Picture sphere = look(panorama);
  const auto changed_by = [&](const std::string& gesture) {
    const app::Picture before = look(panorama);
    xdotool("mousemove --window $W 780 720 sleep 0.4 " + gesture);
    return eventually([&] { return mean_difference(look(panorama), before) > 3; });
  };
  const std::string drag = "mousedown 1 sleep 0.6 mousemove --window $W 700 690 sleep 0.6 mouseup 1 sleep 0.6";
  CHECK(changed_by("click --repeat 4 4"));  // The wheel.
  CHECK(changed_by(drag));
  CHECK(changed_by("mousemove --window $W 350 587 sleep 0.4 click 1"));  // Look around.
  CHECK(changed_by(drag));
  click(204, 213);  // Plane.
  CHECK(eventually([&] { return mean_difference(look(panorama), sphere) > 3; }));
  click(204, 245);  // Save.
  REQUIRE(eventually([&] { return std::filesystem::exists(sandbox / "panorama-1.png"); }));
  CHECK(sandbox.read_image("panorama-1.png").width > 900);
  click(76, 245);  // Reset.
  CHECK(eventually([&] { return area(panorama, pack_rgba(14, 15, 19)) == 980L * 276; }));
  CHECK(frames() == paused_at);
  click(140, 145);
  REQUIRE(plays());

  for (const char* size : {"40 30", "700 500"}) {
    xdotool(std::string("windowsize --sync $W ") + size);
    CHECK(plays());
  }
  CHECK(eventually([&] { return area("400:480:290:10", outline) > 300; }));
  xdotool("windowminimize --sync $W");
  CHECK(plays());
  xdotool("windowactivate --sync $W");
  CHECK(eventually([&] { return area("4:4:2:490", panel) == 16; }));

  REQUIRE(eventually([&] {
    xdotool("key alt+F4 sleep 1");  // The window manager may miss a key.
    return !sandbox.read("status").empty();
  }));
  CHECK_MESSAGE(sandbox.read("status") == "0\n", sandbox.read("orrery.err"));
}

TEST_CASE("without a target, a click moves the model, and the outside view shows the map" *
          doctest::test_suite("window")) {
  constexpr std::size_t kFrames = 30;
  const Desktop desktop([](const Sandbox& sandbox) {
    std::vector<Rigid> poses(kFrames);
    for (std::size_t i = 0; i < kFrames; ++i) poses[i] = {turned(90, -28), {0, 1, 0.02F * static_cast<float>(i)}};
    film_poster(sandbox, small_camera(), poses);
    return "in --camera camera.yml --show-trail";
  });
  REQUIRE(eventually([&] { return desktop.frames() == kFrames; }));
  CHECK(desktop.sandbox.read_log("log.jsonl").back().state == "world");
  const app::Picture outside = desktop.look("380:140:890:710");
  CHECK(std::ranges::count(outside.rgba, outside.rgba.back()) < 380 * 140 - 1000);

  const std::string around = "80:80:1100:110";
  const app::Picture bare = desktop.look(around);
  desktop.click(1140, 150);
  CHECK(eventually([&] { return mean_difference(desktop.look(around), bare) > 10; }));
}

}  // namespace orrery::test
