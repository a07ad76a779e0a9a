#include <doctest/doctest.h>

#include <algorithm>
#include <set>

#include "calibrate/board_finder.hpp"
#include "calibrate/estimate.hpp"
#include "camera/calibrations.hpp"
#include "formats/calibration.hpp"
#include "support/chessboards.hpp"
#include "support/environment.hpp"
#include "support/opencv.hpp"
#include "support/program.hpp"

namespace orrery::test {
namespace {

constexpr const char* kOptions = " --board 9x6:0.025 -o camera.yml ";

Camera barrel_camera() { return {640, 360, 450, 452, 325, 176, 0, Lens{-0.25F, 0.07F, 0.001F, -0.001F}.with_fold()}; }

void film(const Sandbox& sandbox, const Camera& camera, const std::vector<Rigid>& poses) {
  for (std::size_t i = 0; i < poses.size(); ++i)
    sandbox.write("in/" + std::to_string(i) + ".png", photograph_board(camera, poses[i]));
}

float number_after(const std::string& text, const std::string& label) {
  return std::stof(text.substr(text.find(label) + label.size()));
}

void check_camera(const Camera& found, const Camera& truth) {
  CHECK(std::abs(found.fx / truth.fx - 1) < 0.003F);
  CHECK(std::abs(found.fy / truth.fy - 1) < 0.003F);
  CHECK(norm(Vec2{found.cx - truth.cx, found.cy - truth.cy}) < 1.5F);
  for (const Vec2 pixel : {Vec2{90, 60}, Vec2{560, 180}, Vec2{320, 330}})
    CHECK(norm(found.to_pixel(truth.from_pixel(pixel)) - pixel) < 2);
}

/// Without pictures, and with a noise of 0.15 px.
std::vector<app::BoardView> noisy_views(const Camera& camera, const std::vector<Rigid>& poses) {
  Random random(3, 0);
  std::vector<app::BoardView> views;
  for (const Rigid& pose : poses) {
    app::BoardView& view = views.emplace_back(app::BoardView{std::to_string(views.size()), {}, 1});
    for (const Vec2 corner : true_corners(camera, pose)) {
      const Vec3 noise = random_vector(random, 0.26F);
      view.corners.emplace_back(corner + Vec2{noise.x, noise.y});
    }
  }
  return views;
}

/// `kBoard` with markers. They count along its short side if it is `turned`, and its first square is light if it is
/// `swapped`, as some were before OpenCV 4.6.
std::function<bool(Vec2)> charuco(int dictionary, int marker_px, bool turned = false, bool swapped = false) {
  constexpr int kSquarePx = 96;
  const int across = turned ? 7 : 10;
  return [=, grey = opencv::draw_charuco(across, 70 / across, kSquarePx, marker_px, dictionary)](Vec2 at) {
    const Vec2 own = kSquarePx * (turned ? Vec2{7 - at.y, at.x} : at);
    int x = lesser(floor_to_int(own.x), across * kSquarePx - 1);
    if (swapped) x += x / kSquarePx % 2 == 0 ? kSquarePx : -kSquarePx;
    return grey.at(floor_to_int(own.y) * across * kSquarePx + x) == 0;
  };
}

app::BoardCorners find_board(const app::Picture& picture, const Chessboard& board, bool inverted) {
  std::vector<std::uint8_t> grey(picture.rgba.size());
  std::ranges::transform(picture.rgba, grey.begin(), [&](Rgba c) { return inverted ? 255 - luma(c) : luma(c); });
  return app::BoardFinder(board).find({grey.data(), picture.width, picture.height}, ChessboardSearch::kThorough);
}

}  // namespace

TEST_SUITE_BEGIN("calibrate");

TEST_CASE("each lens model is recovered from pictures, into a file that OpenCV and --camera read") {
  Camera truth = barrel_camera();
  std::string lens;
  float distance = 0.45F;
  SUBCASE("five coefficients") {}
  SUBCASE("eight") {
    truth = {640, 360, 330, 330, 318, 182, 0, Lens{0.6F, 0.02F, 0, 0, 0, 0.95F, 0.15F, 0}.with_fold()};
    lens = "--lens rational";
    distance = 0.33F;
  }
  SUBCASE("a fisheye") {
    truth = fisheye_camera();
    lens = "--lens fisheye";
    distance = 0.22F;
  }
  const Sandbox sandbox;
  film(sandbox, truth, varied_poses(truth, 20, distance));
  sandbox.write("in/no board.png", mosaic(1, 640, 360));
  const Outcome outcome = sandbox.shell("orrery calibrate in" + (kOptions + lens));
  REQUIRE_MESSAGE(outcome.status == 0, outcome.err);
  CHECK(number_after(outcome.out, "RMS error:") < 0.15F);
  CHECK(number_after(outcome.out, "Coverage:") > 50);
  const Camera found = app::read_calibration(sandbox / "camera.yml", {640, 360});
  check_camera(found, truth);
  CHECK(app::format_calibration(to_camera(opencv::read_calibration(sandbox / "camera.yml"))) ==
        app::format_calibration(found));
}

TEST_CASE("ChArUco boards of any dictionary and layout, and boards that are light on dark, give their corners") {
  constexpr int k4x4x50 = 0;
  constexpr int k6x6x250 = 10;
  constexpr int kOriginal = 16;
  constexpr int k36h11 = 20;
  const Camera camera = barrel_camera();
  const Rigid pose = facing(0.3F, 20, -15, 10);
  const std::vector<Vec2> truth = true_corners(camera, pose);
  const std::vector<std::function<bool(Vec2)>> patterns{
      {}, charuco(k4x4x50, 58), charuco(k6x6x250, 72, true), charuco(kOriginal, 70, false, true), charuco(k36h11, 72)};
  for (std::size_t kind = 0; kind < patterns.size(); ++kind) {
    const app::Picture picture = photograph_board(camera, pose, kBoard, patterns[kind]);
    for (const bool inverted : {false, true}) {
      CAPTURE(kind);
      CAPTURE(inverted);
      app::BoardCorners corners = find_board(picture, kBoard, inverted);
      REQUIRE(corners.size() == truth.size());
      CHECK(std::ranges::count(corners, true, &std::optional<Vec2>::has_value) >= 45);  // Small markers may be missed.
      const auto worst_error = [&] {
        float worst = 0;
        for (std::size_t i = 0; i < truth.size(); ++i)
          worst = greater(worst, norm(corners[i].value_or(truth[i]) - truth[i]));
        return worst;
      };
      if (worst_error() > 10) std::ranges::reverse(corners);  // Either way up will do.
      CHECK(worst_error() < 0.35F);
    }
    // Squares that were counted for corners must not give a wrong board.
    if (kind == 1) CHECK(find_board(picture, {10, 7, 0.025F}, false).empty());
  }
}

TEST_CASE("a ChArUco board calibrates though it is never all in view") {
  const Sandbox sandbox;
  const Camera truth = barrel_camera();
  const std::function<bool(Vec2)> board = charuco(0, 72);
  const auto with_thumb = [&](Vec2 at) { return norm(at - Vec2{5, 3}) < 0.9F || board(at); };
  for (int i = 0; i < 10; ++i) {
    const Vec2 way{std::cos(static_cast<float>(i) * 0.63F), std::sin(static_cast<float>(i) * 0.63F)};
    const Rigid pose = facing(0.24F, 30 * way.y, 30 * way.x, 20 * way.x) * Rigid{turned(22 * way.x, 12 * way.y), {}};
    const app::Picture picture = photograph_board(truth, pose, kBoard, with_thumb);
    for (const char* copy : {"a", "b"}) sandbox.write("in/" + std::to_string(i) + copy + ".png", picture);
  }
  const Outcome outcome = sandbox.shell(std::string("orrery calibrate in") + kOptions);
  REQUIRE_MESSAGE(outcome.status == 0, outcome.err);
  CHECK_MESSAGE(has(outcome.out, "Views: 10 used; the board was in 20 of 20 frames"), outcome.out);
  CHECK(number_after(outcome.out, "Coverage:") > 45);
  check_camera(app::read_calibration(sandbox / "camera.yml", {640, 360}), truth);
}

TEST_CASE("fisheyes are fitted from a narrow one to one whose circle lies inside the frame") {
  for (const float focal : {110.0F, 160.0F, 300.0F, 500.0F}) {
    CAPTURE(focal);
    const Camera truth{640, 360, focal, focal, 315, 184, 0, Lens::of(FisheyeLens{0.04F, -0.01F})};
    const std::vector<app::BoardView> views = noisy_views(truth, varied_poses(truth, 15, focal / 900));
    const app::Estimate estimate = app::estimate_camera({kBoard, 640, 360}, views, {true, 4});
    CHECK(std::abs(estimate.fit.camera.fx / focal - 1) < 0.01F);
    CHECK(estimate.fit.rms_px < 0.22F);
  }
}

TEST_CASE("a fisheye that is taken for a pinhole leads to the advice to change the model") {
  const std::vector<app::BoardView> views = noisy_views(fisheye_camera(), varied_poses(fisheye_camera(), 20, 0.2F));
  std::string words;
  try {
    for (const std::string& line : app::estimate_camera({kBoard, 640, 360}, views, {}).advice) words += line;
  } catch (const app::PoorViews& reason) {
    words = reason.what();
  }
  CHECK_MESSAGE(has(words, "--lens"), words);
}

TEST_CASE("a view that fits far worse than the rest is dropped") {
  std::vector<app::BoardView> views = noisy_views(barrel_camera(), varied_poses(barrel_camera(), 20, 0.45F));
  for (int i = 0; i < 18; ++i) views[4].corners[i]->x += 4;
  const app::Estimate estimate = app::estimate_camera({kBoard, 640, 360}, views, {});
  CHECK(estimate.dropped == std::vector<std::string>{"4"});
  CHECK(estimate.fit.rms_px < 0.22F);
  CHECK(std::abs(estimate.fit.camera.fx - 450) < 3 * estimate.fit.doubt_px);
  CHECK(estimate.fit.doubt_px < 3);
}

TEST_CASE("views of parallel boards are refused, for every lens model") {
  for (const app::LensTerms terms : {app::LensTerms{false, 5}, {false, 8}, {true, 4}}) {
    for (const Camera& camera : {small_camera(), barrel_camera()}) {
      for (const float slant : {0.0F, 30.0F}) {
        std::vector<Rigid> poses;
        for (int i = 0; i < 9; ++i) {
          const Vec2 shift = 0.06F * to_vec2(i % 3 - 1, i / 3 - 1);
          poses.push_back(facing(0.55F + 0.02F * static_cast<float>(i), slant, 0, 3 * static_cast<float>(i)) *
                          Rigid{Mat3::identity(), {2 * shift.x, shift.y, 0}});
        }
        CAPTURE(terms.count);
        CAPTURE(slant);
        CHECK_THROWS_WITH_AS(app::estimate_camera({kBoard, 640, 360}, noisy_views(camera, poses), terms),
                             doctest::Contains("tilt the board"), app::PoorViews);
      }
    }
  }
}

TEST_CASE("board photos with mixed orientation tags give the sensor's own calibration") {
  const Sandbox sandbox;
  Camera truth = barrel_camera();
  truth.cx += 12;
  film(sandbox, truth, varied_poses(truth, 20, 0.45F));
  sandbox.exiftool("-n -EXIF:Orientation=3 in/{1,4,7,10,13}.png");
  sandbox.exiftool("-n -EXIF:Orientation=6 in/{2,8}.png");
  sandbox.exiftool("-n -EXIF:Orientation=8 in/{5,11}.png");
  sandbox.prepare(std::string("orrery calibrate in") + kOptions);
  check_camera(app::read_calibration(sandbox / "camera.yml", {640, 360}), truth);
}

TEST_CASE("poor coverage is measured, and the bare side is named") {
  std::vector<Rigid> poses = varied_poses(barrel_camera(), 80, 0.5F);
  std::erase_if(poses, [](const Rigid& pose) { return inverse(pose).translation.x > -0.08F; });
  const app::Estimate estimate = app::estimate_camera({kBoard, 640, 360}, noisy_views(barrel_camera(), poses), {});
  CHECK(estimate.coverage.share > 0.25F);
  CHECK(estimate.coverage.share < 0.55F);
  CHECK(has(estimate.advice.at(0), "top right, right, bottom right"));
}

TEST_CASE("of each place the sharpest view is kept, and blurred places are left out") {
  const Sandbox sandbox;
  const Rigid pose = facing(0.4F, 20, 10);
  sandbox.write("sharp.png", photograph_board(small_camera(), pose));
  sandbox.ffmpeg("-i sharp.png -vf gblur=sigma=3:sigmaV=0.01 smeared.png");
  const auto blur = [&](const char* name) {
    const app::Picture picture = sandbox.read_image(name);
    std::vector<std::uint8_t> grey(picture.rgba.size());
    std::ranges::transform(picture.rgba, grey.begin(), luma);
    const std::vector<Vec2> corners = true_corners(small_camera(), pose);
    return app::measure_blur({grey.data(), 640, 360}, kBoard, {corners.begin(), corners.end()});
  };
  CHECK(blur("smeared.png") > 2 * blur("sharp.png"));

  app::ViewCollector collector({kBoard, 640, 360});
  std::vector<app::BoardView> views = noisy_views(small_camera(), varied_poses(small_camera(), 6, 0.45F));
  views[2].blur_px = 3;
  for (const app::BoardView& view : views) CHECK(collector.add(view));
  CHECK_FALSE(collector.add({"sharper", views[0].corners, 0.9F}));
  CHECK_FALSE(collector.add({"softer", views[1].corners, 1.1F}));
  std::set<std::string> names;
  for (const app::BoardView& view : collector.choose()) names.insert(view.name);
  CHECK(names == std::set<std::string>{"sharper", "1", "3", "4", "5"});
}

TEST_CASE("a calibration that is refused says what to do, and writes nothing") {
  const Sandbox sandbox;
  const std::string old = app::format_calibration(barrel_camera());
  sandbox.write("camera.yml", old);
  const auto refused = [&](const std::string& arguments, int status, const std::string& cause) {
    const Outcome outcome = sandbox.shell("orrery calibrate " + arguments);
    CHECK(outcome.status == status);
    CHECK_MESSAGE(has(outcome.err, cause), outcome.err);
    CHECK(outcome.out.empty());
    CHECK(sandbox.read("camera.yml") == old);
  };
  film(sandbox, small_camera(), std::vector(8, facing(0.45F, 20, 10)));
  refused(std::string("in") + kOptions, 1, "in: too few different views of the board: 1 usable");
  refused("in --board 10x7:0.025 -o camera.yml", 1, "in: no 10x7 chessboard was found in 8 frames");
  refused("in --board 9x6:0.025 -o in/3.png", 1, "in/3.png: it is an input");
  refused("in --board 9x6:0.025 -o absent/camera.yml", 1, "absent/camera.yml: cannot be written");
  refused(std::string("absent.mp4") + kOptions, 1, "absent.mp4: No such file");
  refused("in --board 9x6 -o camera.yml", 2, "--board 9x6: give the inner corners");
  refused(std::string("in --lens wide") + kOptions, 2, "'wide' is not one of");
}

TEST_CASE("with a live camera it ends by itself, or on Ctrl-C, or when the camera is unplugged") {
  const Sandbox sandbox;
  const Camera truth = barrel_camera();
  film(sandbox, truth, varied_poses(truth, 45, 0.42F));
  const auto record = [&](int frames) {
    sandbox.ffmpeg("-i in/%d.png -frames:v " + std::to_string(frames) + " -f rawvideo -pix_fmt yuyv422 frames.yuyv");
  };
  const auto check = [&](const std::string& before, const std::string& after) {
    std::filesystem::remove(sandbox / "camera.yml");
    const Outcome outcome =
        sandbox.shell(webcam_showing("frames.yuyv") + " " + before + " orrery calibrate 77" + kOptions + after);
    REQUIRE_MESSAGE(outcome.status == 0, outcome.err);
    CHECK(std::abs(app::read_calibration(sandbox / "camera.yml").fx / truth.fx - 1) < 0.01F);
    return outcome.err;
  };
  record(45);
  CHECK(has(check("", ""), "view 20: "));
  record(10);
  check("", "2>err & until grep -qs 'view 9:' err; do sleep 0.1; done; kill -INT $!; wait $!");
  CHECK(has(check("FAKE_WEBCAM_FRAMES=90", ""), "warning: /dev/video77: the camera was unplugged"));
}

TEST_SUITE_END();

TEST_CASE("real photos and a real video give their published calibrations" * doctest::test_suite("footage")) {
  const Sandbox sandbox;
  const std::filesystem::path data = std::filesystem::absolute(data_folder());
  const Outcome photos = sandbox.shell("orrery calibrate " + app::shell_word(data / "files/chessboard") + kOptions);
  REQUIRE_MESSAGE(photos.status == 0, photos.err);
  CHECK(std::abs(app::read_calibration(sandbox / "camera.yml").fx / 535.9F - 1) < 0.005F);
  CHECK(number_after(photos.out, "RMS error:") <= 0.42F);

  const std::filesystem::path video = data / "cases/real-chessboard";
  REQUIRE(sandbox.shell("orrery calibrate " + app::shell_word(video / "video.mp4") + " --board 9x6:0.04 -o video.yml")
              .status == 0);
  CHECK(std::abs(app::read_calibration(sandbox / "video.yml").fx / app::read_calibration(video / "camera.yml").fx - 1) <
        0.01F);
}

}  // namespace orrery::test
