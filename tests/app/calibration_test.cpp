#include "formats/calibration.hpp"

#include <doctest/doctest.h>

#include "support/program.hpp"

namespace orrery::test {
namespace {

constexpr const char* kRos = R"(image_width: 640
image_height: 480
camera_matrix: {rows: 3, cols: 3, data: [500, 0, 319.5, 0, 510, 230, 0, 0, 1]}
distortion_model: plumb_bob
distortion_coefficients: {rows: 1, cols: 5, data: [-0.2, 0.05, 0.001, 0.002, 0.01]}
)";

Camera read(const std::string& text, int width = 640, int height = 480) {
  const Sandbox sandbox;
  sandbox.write("camera", text);
  return app::read_calibration(sandbox / "camera", width, height);
}

std::string refusal(const std::string& old, const std::string& changed) {
  std::string text = kRos;
  try {
    read(text.replace(text.find(old), old.size(), changed));
  } catch (const std::runtime_error& error) {
    const std::string message = error.what();
    return message.substr(message.find("/camera: ") + 9);
  }
  return "it was accepted";
}

}  // namespace

TEST_SUITE_BEGIN("formats");

TEST_CASE("ROS's YAML, JSON and our own file give the same camera") {
  const Camera camera = read(kRos);
  CHECK(camera.fy == 510);
  CHECK(camera.cy == 230);
  CHECK(camera.lens.p2 == 0.002F);
  CHECK(camera.lens.k3 == 0.01F);
  const std::string own = app::format_calibration(camera);
  CHECK(app::format_calibration(read(own)) == own);
  CHECK(app::format_calibration(read("\xEF\xBB\xBF" + own)) == own);
  CHECK(app::format_calibration(read(R"({"camera_matrix": [[500, 0, 319.5], [0, 510, 230], [0, 0, 1]],
    "distortion_coefficients": [[-0.2, 0.05, 0.001, 0.002, 0.01]]})")) == own);
}

TEST_CASE("a fisheye is known by ROS's name or OpenCV's flag, and is written with both") {
  const std::string numbers =
      "camera_matrix: [300, 0, 319.5, 0, 300, 240, 0, 0, 1]\ndistortion_coefficients: [0.1, 0.02, -0.003, 0.0004]\n";
  for (const char* mark : {"distortion_model: equidistant", "distortion_model: fisheye", "fisheye_model: 1"}) {
    const std::string own = app::format_calibration(read(numbers + mark));
    CHECK(own.find("distortion_model: equidistant\nfisheye_model: 1\n") != std::string::npos);
    const Lens lens = read(own).lens;
    CHECK(lens.is_fisheye);
    CHECK((std::array{lens.k1, lens.k2, lens.k3, lens.k4, lens.p1}) == std::array{0.1F, 0.02F, -0.003F, 0.0004F, 0.0F});
  }
  for (const char* mark : {"", "fisheye_model: 0"}) {
    CHECK_FALSE(read(numbers + mark).lens.is_fisheye);
    CHECK(read(numbers + mark).lens.p1 == -0.003F);
  }
}

TEST_CASE("a calibration is rescaled about the pixels' corners") {
  const Camera camera = read(kRos, 1280, 960);
  CHECK(camera.fx == 1000);
  CHECK(camera.cx == 639.5F);
  CHECK(camera.cy == 460.5F);
}

TEST_CASE("a calibration that would give wrong poses is refused") {
  CHECK(refusal("480", "360") == "it was made for 640x360 frames, and the source's are 640x480");
  CHECK(refusal("plumb_bob", "omni") == "the lens model 'omni' is not supported");
  CHECK(refusal("plumb_bob", "equidistant") == "distortion_coefficients has 5 numbers, and a fisheye has 4");
  CHECK(refusal("plumb_bob", "plumb_bob\nfisheye_model: 1").starts_with("fisheye_model contradicts"));
  CHECK(refusal("500", "-500").starts_with("camera_matrix is not"));
  CHECK(refusal("319.5", "319,5").starts_with("camera_matrix is not"));
  CHECK(refusal("319.5", "900").starts_with("its principal point"));
  CHECK(refusal("0.05", ".nan") == "line 5: distortion_coefficients holds something that is not a finite number");
  CHECK(refusal("0.05", "0.05, 0") == "distortion_coefficients has 6 numbers, not 4, 5 or 8");
  CHECK(refusal("distortion_coefficients", "dist") == "it has no distortion_coefficients");
  CHECK(refusal("500", "4.5") == "its focal length of 4.5 would see 178.4 degrees; it must be in pixels");
  CHECK_THROWS_AS(read(std::string(kRos).substr(std::string(kRos).find("camera_matrix")), 1920, 1080),
                  std::runtime_error);
}

TEST_SUITE_END();

}  // namespace orrery::test
