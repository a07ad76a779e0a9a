// The real window.
#include <sstream>

#include "support/desktop.hpp"
#include "support/models.hpp"

namespace orrery::test {
namespace {

const Rgba kPanel = pack_rgba(25, 28, 36);
const Rgba kStage = pack_rgba(14, 15, 19);
const Rgba kAccent = pack_rgba(222, 178, 92);
const Rgba kOutline = pack_rgba(255, 214, 90);
const Rgba kBad = pack_rgba(255, 120, 105);

// Parts of the window at its first size, as FFmpeg's `width:height:left:top`.
const std::string kView = "952:536:305:46";
const std::string kPanorama = "978:150:292:618";  // Below its controls.
const std::string kStatusLight = "16:16:10:814";
const std::string kNotices = "5:200:461:90";  // Their coloured edges.

/// Of a 640x360 frame, in the AR view when that is alone. With no timeline its `top` is 149.
Vec2 in_window(Vec2 pixel, float top = 115) { return Vec2{292, top} + rescale_pixel(pixel, 978.0F / 640); }

}  // namespace

TEST_SUITE_BEGIN("window");

TEST_CASE_FIXTURE(
    Desktop,
    "from the demo, a newcomer opens a file, switches the projection, saves the panorama, makes a target and resizes") {
  constexpr int kFrames = 14;
  std::vector<Rigid> poses(kFrames);  // A pan on the spot, which ends at the poster.
  for (int i = 0; i < kFrames; ++i)
    poses[i] = {turned(5 * static_cast<float>(i + 1 - kFrames) + 10), facing(0.5F, 10, 0).translation};
  const std::vector<app::Picture> filmed = film_poster(*this, small_camera(), poses);
  ffmpeg("-framerate 30 -i in/%d.png -crf 12 -pix_fmt yuv420p 'my pan.mp4'");
  write("broken.glb", "nonsense");
  write_model(*this, "tile.gltf", tiles_gltf({{{}, 1, kMagenta}, {{0.4F, 0.01F, 0}, 0.2F, kGreen}}));
  start("");
  const auto at_frame = [&](int frame) {
    return eventually([&] { return std::abs(last().time - frame / 30.0) < 1e-4; }) && rests();
  };
  REQUIRE(eventually([&] { return area(kView, kOutline) > 1000; }));

  open("my pan.mp4");
  REQUIRE(eventually([&] { return last().state == "rotation"; }));
  REQUIRE(at_frame(kFrames - 1));
  open("camera.yml");  // It starts afresh on the last frame, so the pan is played again.
  REQUIRE(eventually([&] { return has(read("log.jsonl"), fmt::format("\"focal\": {:.3f}", small_camera().fx)); }));
  const std::size_t before_pan = frames();
  key("n Home");
  REQUIRE(eventually([&] { return frames() == before_pan + kFrames; }));

  click(875, 23);  // Save panorama.
  REQUIRE(says("Saved panorama-1.jpg"));
  const float focal = small_camera().fx;
  CHECK(std::abs(static_cast<float>(read_image("panorama-1.jpg").width) - focal * (70 + 65) * kDegree) < 7);
  CHECK(has(read("panorama-1.jpg"), "equirectangular"));
  const app::Picture sphere = look(kPanorama);
  click(201, 362);  // Plane.
  CHECK(eventually([&] { return mean_difference(look(kPanorama), sphere) > 3; }));
  key("p");
  REQUIRE(says("Saved panorama-2.jpg"));
  CHECK(std::abs(static_cast<float>(read_image("panorama-2.jpg").width) - 2 * focal * std::tan(67.5F * kDegree)) < 42);
  CHECK_FALSE(has(read("panorama-2.jpg"), "equirectangular"));

  key("Escape");
  click(146, 149);  // Make from the view.
  REQUIRE(eventually([&] { return area("978:550:292:115", kAccent) > 200; }));
  const auto corner = [&](int i) {
    return pixel_of(small_camera(), poses.back(),
                    {(i == 1 || i == 2 ? 0.5F : -0.5F) * kPosterWidth, 0, (i < 2 ? -0.5F : 0.5F) * kPosterHeight});
  };
  for (int i = 0; i < 4; ++i)
    drag(in_window({i == 1 || i == 2 ? 416.0F : 224.0F, i < 2 ? 90.0F : 270.0F}), in_window(corner(i)));
  type("30");
  REQUIRE(eventually([&] { return last().state == "target"; }));
  for (int i = 0; i < 4; ++i) CHECK(norm(last().corners.at(i) - corner(i)) < 1.5F);
  CHECK(norm(last().world_from_camera.translation - poses.back().translation) < 0.015F);
  key("comma");
  REQUIRE(at_frame(kFrames - 2));
  key("period");
  REQUIRE(at_frame(kFrames - 1));
  CHECK(last().state == "target");

  key("1");
  open("broken.glb");
  CHECK(says("broken.glb: not a model"));
  CHECK(eventually([&] { return area(kNotices, kBad) > 100; }));
  key("Escape");
  open("tile.gltf");
  const auto blob = [&](Rgba colour) { return find_colour(look().view(), colour); };
  const auto is_at = [&](Rgba colour, Vec3 point) {
    return eventually(
        [&] { return norm(blob(colour).centre - in_window(pixel_of(small_camera(), poses.back(), point))) < 6; });
  };
  CHECK(is_at(kGreen, {0.09F, 0, 0}));
  CHECK(area(kNotices, kBad) == 0);
  drag(in_window(pixel_of(small_camera(), poses.back(), {})),
       in_window(pixel_of(small_camera(), poses.back(), {-0.1F, 0, 0.02F})));
  CHECK(is_at(kGreen, {-0.01F, 0, 0.02F}));
  drag({700, 400}, {857, 400}, 3);  // A quarter turn.
  CHECK(is_at(kGreen, {-0.1F, 0, -0.07F}));
  xdotool("click --repeat 7 --delay 30 5");  // To about half the size.
  CHECK(is_at(kGreen, {-0.1F, 0, 0.02F - 0.09F / std::pow(1.1F, 7.0F)}));
  key("s");
  REQUIRE(says("Saved screenshot-1.png: 640x360"));
  CHECK(find_colour(read_image("screenshot-1.png").view(), kMagenta).area > 5000);

  const int magenta = blob(kMagenta).area;
  xdotool("windowsize --sync $W 900 700");
  CHECK(eventually([&] { return std::abs(100 * blob(kMagenta).area / magenta - 100 * 598 * 598 / (978 * 978)) < 4; }));
  CHECK(area("4:4:894:694", kPanel) == 16);
  quit();
  CHECK(has(read("config/orrery/settings.json"), "\"version\": 1"));
  start("'my pan.mp4'");
  CHECK(look().width == 900);
  CHECK(eventually([&] { return area("900:100:0:0", kAccent) > 500 && area("598:40:292:526", kStage) == 598L * 40; }));
  quit();
}

TEST_CASE_FIXTURE(Desktop,
                  "the demo's views and controls work, and the window survives being tiny and being minimised") {
  const Rgba scene_match = pack_rgba(70, 200, 255);
  start("--panorama panorama.png");
  REQUIRE(plays());
  click(327, 791);  // Pause.
  REQUIRE(rests());
  const std::size_t paused_at = frames();
  click(236, 59);  // Tracking.
  CHECK(area(kView, pack_rgba(90, 255, 120)) == 0);
  click(175, 99);  // Matches.
  CHECK(eventually([&] { return area(kView, pack_rgba(90, 255, 120)) > 300; }));
  const auto inliers = area(kView, scene_match);
  click(14, 132);  // The lowest threshold.
  CHECK(eventually([&] { return area(kView, scene_match) < inliers; }));
  click(76, 132);
  const auto changed_by = [&](const std::function<void()>& gesture) {
    const app::Picture before = look(kPanorama);
    gesture();
    return eventually([&] { return mean_difference(look(kPanorama), before) > 1; });
  };
  CHECK(changed_by([&] { xdotool("mousemove --window $W 780 700 sleep 0.3 click --repeat 4 4"); }));
  CHECK(changed_by([&] { drag({780, 700}, {700, 670}); }));
  CHECK(changed_by([&] { click(350, 601); }));  // Look around.
  CHECK(changed_by([&] { drag({780, 700}, {700, 670}); }));
  key("3");
  const auto outline = [&] { return find_colour(look("978:722:292:46").view(), kOutline); };
  CHECK(eventually([&] { return area(kView, scene_match) == 0 && outline().area > 100; }));
  const Vec2 before = outline().centre;
  drag({600, 400}, {900, 400});
  CHECK(eventually([&] { return norm(outline().centre - before) > 20; }));
  key("4 p");
  REQUIRE(says("Saved panorama-1.png"));
  key("n");
  CHECK(eventually([&] { return area(kPanorama, kStage) == 978L * 150; }));
  CHECK(frames() == paused_at);
  click(855, 791);  // The middle of the timeline.
  CHECK(eventually([&] { return std::abs(last().time - 10) < 0.3; }));
  key("Home space");
  REQUIRE(plays());

  for (const char* size : {"40 30", "700 500"}) {
    xdotool(std::string("windowsize --sync $W ") + size);
    CHECK(plays());
  }
  key("Home");
  CHECK(eventually([&] { return area("400:400:292:10", kOutline) > 200; }));
  xdotool("windowminimize --sync $W");
  CHECK(plays());
  xdotool("windowactivate --sync $W");
  CHECK(eventually([&] { return area("4:4:2:490", kPanel) == 16; }));
  quit("alt+F4");
}

TEST_CASE_FIXTURE(Desktop,
                  "a webcam is chosen in the window, mirrored and locked, and unplugging it does not end the program") {
  app::Picture picture = mosaic(3, 640, 360);
  for (int i = 0; i < 60 * 60; ++i) picture.rgba.at((150 + i / 60) * 640 + 40 + i % 60) = kMagenta;
  write("view.jpg", picture);
  write("dark.png", app::Picture{640, 360, std::vector<Rgba>(std::size_t{640} * 360, pack_rgba(0, 0, 0))});
  start("dark.png --model none --view ar", webcam_showing("view.jpg") + " FAKE_WEBCAM_MODES=modes");
  CHECK(eventually([&] { return area(kStatusLight, kBad) > 50; }));
  key("c Return");
  REQUIRE(plays());
  const auto square_is_at = [&](float x) {
    return eventually([&] {
      return norm(find_colour(look().view(), kMagenta).centre - in_window({x, 179.5F}, 149)) < 20;
    });
  };
  CHECK(square_is_at(69.5F));
  CHECK(area(kStatusLight, kBad) == 0);
  click(22, 328);  // Mirror.
  CHECK(square_is_at(569.5F));
  key("s");
  REQUIRE(says("Saved screenshot-1.png"));
  CHECK(mean_difference(read_image("screenshot-1.png"), picture) < 8);
  click(22, 361);
  CHECK(eventually([&] { return read("modes") == "1 1"; }));
  click(22, 394);
  CHECK(eventually([&] { return read("modes") == "1 0"; }));
  quit();
  CHECK(read("modes") == "3 1");

  start("dark.png --model none", webcam_showing("view.jpg") + " FAKE_WEBCAM_FRAMES=10 FAKE_WEBCAM_AWAY_MS=500");
  key("c Return");
  CHECK(says("/dev/video78: the camera is back"));
  CHECK(plays());
  quit();

  start("dark.png --model none --reconnect 1", webcam_showing("view.jpg") + " FAKE_WEBCAM_FRAMES=10");
  key("c Return");
  CHECK(says("/dev/video77: the camera was unplugged, and did not return"));
  CHECK(eventually([&] { return area(kNotices, kBad) > 100 && area(kStatusLight, kBad) > 50; }));
  click(206, 23);  // Demo.
  CHECK(eventually([&] { return last().state == "target"; }));
  quit();
}

TEST_CASE_FIXTURE(Desktop, "tracking and recording go on while nothing can be presented") {
  ffmpeg(
      "-f lavfi -i color=gray:320x180:r=120:d=0.2 -f lavfi -i color=0x00c000:320x180:r=120:d=0.05 -lavfi concat "
      "clip.mp4");
  write("hidden", "");
  start("clip.mp4 --view ar --record view.mp4", with_failing_vulkan() + "FAILING_VULKAN_HIDDEN=hidden");
  CHECK(eventually([&] { return frames() == 30; }));
  const auto shows_last_frame = [&] {
    const Rgba colour = look("2:2:780:400").rgba.at(0);
    return channel(colour, 1) > channel(colour, 0) + 150;
  };
  CHECK_FALSE(shows_last_frame());
  std::filesystem::remove(*this / "hidden");
  CHECK(eventually(shows_last_frame));
  quit();
  CHECK(shell("ffprobe -v error -show_entries stream=nb_frames -of csv=p=0 view.mp4").out == "30\n");
}

TEST_CASE_FIXTURE(Desktop, "the full screen has the AR view alone on black, until Esc or F11") {
  const Rgba brown = pack_rgba(150, 90, 40);
  write("brown.png", app::Picture{640, 360, std::vector<Rgba>(std::size_t{640} * 360, brown)});
  start("brown.png --fullscreen --view side");
  int width = 0;
  int height = 0;
  std::istringstream(shell("xdotool getdisplaygeometry").out) >> width >> height;
  const auto is_full = [&] {
    return has(shell("xdotool getactivewindow getwindowgeometry").out, fmt::format("{}x{}", width, height));
  };
  REQUIRE(eventually(is_full));
  const std::ptrdiff_t view = width * (width * 360 / 640);
  CHECK(eventually([&] {
    const std::vector<Rgba> pixels = look().rgba;
    return std::ranges::count(pixels, brown) == view &&
           std::ranges::count(pixels, pack_rgba(0, 0, 0)) == width * height - view;
  }));
  for (const char* leave : {"Escape", "F11"}) {
    key(leave);
    REQUIRE(eventually([&] { return !is_full(); }));
    CHECK(eventually([&] { return area("4:4:0:0", kPanel) == 16; }));
    key("F11");
    REQUIRE(eventually(is_full));
  }
  quit();
  CHECK_FALSE(has(read("config/orrery/settings.json"), std::to_string(width)));
}

TEST_CASE_FIXTURE(Desktop, "the window has the same colours on an sRGB swapchain, and doubles on a desktop at 200%") {
  const Rgba brown = pack_rgba(150, 90, 40);
  write("brown.png", app::Picture{640, 360, std::vector<Rgba>(std::size_t{640} * 360, brown)});
  // The status then changes from "Lost" to a longer one, which reaches here.
  const auto solved = [&] {
    const app::Picture status = look("iw/20:ih/60:iw/12:ih*0.95");
    return std::ranges::count(status.rgba, status.rgba.front()) < std::ssize(status.rgba);
  };
  const auto shown = [&](const std::string& options, const std::string& format) {
    start("brown.png --view ar " + options);
    CHECK(says(format));
    REQUIRE(eventually([&] { return area("iw:ih:0:0", brown) > 500'000 && area("iw:ih:0:0", kBad) > 50 && solved(); }));
    app::Picture window = look();
    quit();
    return window;
  };
  const app::Picture plain = shown("", "Unorm");
  CHECK(mean_difference(shown("--swapchain srgb --screenshot own.png", "Srgb"), plain) < 0.05);
  CHECK(mean_difference(read_image("own.png"), plain) < 0.05);

  shell("echo 'Xft.dpi: 192' | xrdb -nocpp -merge");
  const app::Picture dense = shown("", "Unorm");
  shell("xrdb -remove");
  REQUIRE(dense.width == 2 * plain.width);
  for (const Rgba colour : {brown, kAccent, pack_rgba(48, 54, 70)})
    CHECK(std::ranges::count(dense.rgba, colour) ==
          doctest::Approx(4 * std::ranges::count(plain.rgba, colour)).epsilon(0.15));
}

TEST_CASE_FIXTURE(Desktop, "a clip is opened, a click stands the model in it, and the chosen frames are rendered") {
  constexpr int kFrames = 30;
  std::vector<Rigid> poses(kFrames);
  for (int i = 0; i < kFrames; ++i) poses[i] = {turned(90, -28), {0, 1, 0.02F * static_cast<float>(i)}};
  film_poster(*this, small_camera(), poses);
  ffmpeg("-framerate 30 -i in/%d.png -crf 12 -pix_fmt yuv420p walk.mp4");
  write_model(*this, "tile.gltf", tiles_gltf({{{}, 0.05F, kMagenta}}));
  start("in/1.png --view ar --model tile.gltf --model-scale 1");
  open("walk.mp4");
  REQUIRE(says("solved 30 of 30 frames"));
  const auto go_to = [&](int frame) {
    click(440 + 728 * (2 * frame + 1) / (2 * kFrames), 775);
    return eventually([&] { return std::abs(last().time - frame / 30.0) < 1e-4; }) && rests();
  };
  const Vec3 point{1.4F, 2, 0.1F};
  const auto pixel_in = [&](int frame) { return project_anyway(small_camera(), inverse(poses.at(frame)) * point); };
  const auto in_view = [&](int frame) { return in_window(pixel_in(frame)); };
  const auto model_is_in_place = [&](int frame) {
    return eventually([&] { return norm(find_colour(look().view(), kMagenta).centre - in_view(frame)) < 3; });
  };

  REQUIRE(eventually([&] { return last().time > 0.96; }));
  REQUIRE(go_to(20));
  xdotool(fmt::format("mousemove --window $W {:.0f} {:.0f}", in_view(20).x, in_view(20).y));
  CHECK(eventually([&] { return area("978:550:292:115", pack_rgba(110, 200, 255)) > 100; }));  // The marker.
  xdotool("click 1 sleep 0.3 mousemove --window $W 100 700");
  CHECK(model_is_in_place(20));
  key("bracketright");
  REQUIRE(go_to(8));
  CHECK(model_is_in_place(8));
  key("bracketleft f");
  REQUIRE(says("Saved render-1.mp4: 13 frames"));
  CHECK(norm(find_colour(read_first_frame("render-1.mp4").view(), kMagenta).centre - pixel_in(8)) < 1.5F);

  xdotool("mousemove --window $W 500 550 sleep 0.3 keydown shift click 1 keyup shift");  // Another anchor.
  CHECK(eventually([&] { return area("40:40:480:530", kMagenta) > 50; }));
  CHECK(area(fmt::format("40:40:{:.0f}:{:.0f}", in_view(8).x - 20, in_view(8).y - 20), kMagenta) > 20);

  key("3");
  CHECK(eventually([&] { return area("978:600:292:100", pack_rgba(50, 140, 75)) > 20; }));
  CHECK(find_colour(look().view(), kMagenta).area > 4);
  quit();
}

TEST_SUITE_END();

}  // namespace orrery::test
