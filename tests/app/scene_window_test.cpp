// A scene, built and opened again in the real window.
#include "support/desktop.hpp"
#include "support/exhibit.hpp"

namespace orrery::test {

TEST_SUITE_BEGIN("window");

TEST_CASE_FIXTURE(Desktop,
                  "a scene of two pictures and a marker is built, saved on quitting, and opens as the same picture") {
  constexpr int kFrames = 12;
  film_exhibit(*this, kFrames);
  ffmpeg("-framerate 30 -i in/%d.png -crf 12 -pix_fmt yuv420p wall.mp4");
  start("--view ar");
  const auto solves = [&](int count) {
    return eventually([&] { return shell("grep -c 'solved 12 of 12' orrery.err").out == fmt::format("{}\n", count); });
  };
  const auto shows = [&](Rgba colour) { return eventually([&] { return area("978:550:292:115", colour) > 100; }); };
  const auto screenshot = [&](int number) {
    REQUIRE(eventually([&] { return last().time > (kFrames - 1.5) / 30; }));
    key("s");
    REQUIRE(says(fmt::format("Saved screenshot-{}.png", number)));
    return read_image(fmt::format("screenshot-{}.png", number));
  };
  open("wall.mp4");
  REQUIRE(solves(1));

  open("left.png");
  type("30");
  REQUIRE(solves(2));
  open("magenta.gltf");
  REQUIRE(shows(kMagenta));
  open("right.png");
  xdotool("type 30");
  click(700, 445);  // Add it to the targets.
  REQUIRE(solves(3));
  open("green.gltf");
  REQUIRE(shows(kGreen));
  key("x");
  xdotool("sleep 0.5 type 7");
  key("Tab");
  type("10");
  REQUIRE(solves(4));
  open("blue.gltf");
  REQUIRE(shows(kBlue));
  drag({700, 400}, {760, 400}, 3);
  xdotool("click --repeat 3 --delay 30 5 sleep 0.5");
  const app::Picture built = screenshot(1);
  const Rigid wall_from_camera = facing(0.8F, 1.5F * (kFrames - 1) - 10, -8);
  const std::array colours{kMagenta, kGreen, kBlue};
  for (std::size_t i = 0; i < colours.size(); ++i) {
    const Vec2 truth = project_anyway(small_camera(), inverse(wall_from_camera) * kExhibits.at(i));
    CHECK(norm(find_colour(built.view(), colours.at(i)).centre - truth) < 5);
  }

  key("ctrl+q Return");
  type("show");
  await_exit();
  CHECK(says("show.orrery, with its solve"));

  start("show.orrery");
  CHECK(mean_difference(screenshot(2), built) < 0.01);
  CHECK_FALSE(has(read("orrery.err"), "solved 12"));
  key("ctrl+q");  // Nothing has changed, so nothing is asked.
  await_exit();
}

TEST_SUITE_END();

}  // namespace orrery::test
