// Real footage and real files, from the folder that ORRERY_TEST_DATA names.
#include <doctest/doctest.h>
#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <span>

#include "formats/calibration.hpp"
#include "support/environment.hpp"
#include "support/program.hpp"
#include "support/walks.hpp"

namespace orrery::test {
namespace {

/// The positions in a TUM file.
std::vector<Vec3> read_path(const std::string& name) {
  std::ifstream file(name);
  std::vector<Vec3> path;
  for (std::array<float, 8> n{}; file >> n[0] >> n[1] >> n[2] >> n[3] >> n[4] >> n[5] >> n[6] >> n[7];)
    path.push_back({n[1], n[2], n[3]});
  return path;
}

}  // namespace

TEST_SUITE_BEGIN("footage");

TEST_CASE("real targets are on their reference corners in every frame") {
  const Sandbox sandbox;
  for (const auto& [name, arguments, most_px] :
       {std::tuple{"real-bricks", "case/video.mp4 --target case/target.png:0.2032 --camera case/camera.yml", 1.0F},
        {"real-book", "case/video.avi --target case/target.png:0.17", 5.0F}}) {
    std::filesystem::remove(sandbox / "case");
    std::filesystem::create_directory_symlink(std::filesystem::absolute(data_folder()) / "cases" / name,
                                              sandbox / "case");
    sandbox.succeed(std::string(arguments) + " --log log.jsonl");
    const std::vector<LogLine> log = sandbox.read_log("log.jsonl");
    std::ifstream truth(sandbox / "case/corners.txt");
    std::size_t frame = 0;
    for (float present = 0; truth >> present; ++frame) {
      REQUIRE(log.at(frame).corners.size() == 4);
      float error2 = 0;
      for (const Vec2 corner : log[frame].corners) {
        Vec2 expected{};
        truth >> expected.x >> expected.y;
        error2 += squared_norm(corner - expected) / 4;
      }
      CHECK(error2 < square(most_px));
    }
    CHECK(frame == log.size());
  }
}

TEST_CASE("a real chessboard is tracked in every frame, near its reference path") {
  const Sandbox sandbox;
  const std::string folder = data_folder() + "/cases/real-chessboard/";
  sandbox.succeed(app::shell_word(folder + "video.mp4") + " --camera " + app::shell_word(folder + "camera.yml") +
                  " --target chessboard:9x6:0.04 --track target --log log.jsonl");
  const std::vector<LogLine> log = sandbox.read_log("log.jsonl");
  REQUIRE(log.size() == 300);
  const std::vector<Vec3> path = read_path(folder + "poses.tum");
  for (std::size_t i = 0; i < log.size(); ++i) {
    REQUIRE(log[i].state == "target");
    // The reference has another origin, so distances are compared.
    const float travelled = norm(log[i].world_from_camera.translation - log[0].world_from_camera.translation);
    CHECK(std::abs(travelled - norm(path.at(i) - path[0])) < 0.004F);
  }
}

TEST_CASE("a camera that is carried through a room is tracked in every frame, near its reference path") {
  const Sandbox sandbox;
  // Uncalibrated, tsukuba's first steps ahead make the panorama's focal length swing by a factor of three.
  for (const auto& [name, calibrated, most_m] :
       {std::tuple{"real-kitchen", true, 0.052F}, {"tsukuba", true, 0.008F}, {"tsukuba", false, 0.008F}}) {
    const std::string folder = data_folder() + "/cases/" + name + "/";
    const std::string camera = calibrated ? " --camera " + app::shell_word(folder + "camera.yml") : "";
    const Outcome outcome =
        sandbox.succeed(fmt::format("{}{} --trajectory path.tum", app::shell_word(folder + "video.mp4"), camera));
    CHECK_FALSE(has(outcome.err, "warning"));
    const std::vector<Vec3> truth = read_path(folder + "poses.tum");
    const std::vector<Vec3> path = read_path(sandbox / "path.tum");
    REQUIRE(path.size() == truth.size());
    CHECK(path_error(path, truth) < most_m);
  }
}

TEST_CASE("a real pan is tracked past the person who walks through it") {
  const Sandbox sandbox;
  sandbox.succeed(
      "\"$ORRERY_TEST_DATA\"/cases/real-walker/video.mp4 --track rotation --log log.jsonl --panorama panorama.jpg");
  const std::vector<LogLine> log = sandbox.read_log("log.jsonl");
  REQUIRE(log.size() == 351);
  for (const LogLine& line : log) REQUIRE(line.state == "rotation");
  const app::Picture panorama = sandbox.read_image("panorama.jpg");
  CHECK(panorama.width > 3 * panorama.height);
}

TEST_CASE("real photos close their turn, at their stated focal length") {
  const Sandbox sandbox;
  const Outcome outcome = sandbox.succeed(
      "\"$ORRERY_TEST_DATA\"/cases/real-loop/photos --track rotation --save-camera camera.yml --panorama panorama.png");
  CHECK(has(outcome.err, "closes a full turn"));
  CHECK(std::abs(app::read_calibration(sandbox / "camera.yml").fx / 705 - 1) < 0.01F);
  const app::Picture panorama = sandbox.read_image("panorama.png");
  CHECK(std::abs(static_cast<float>(panorama.width) / (2 * kPi * 705) - 1) < 0.01F);
  const auto width = static_cast<std::size_t>(panorama.width);
  CHECK(std::ranges::count(std::span(panorama.rgba).subspan(width * (panorama.height / 2), width), 0) == 0);
}

TEST_CASE("a camera that is carried through a real room is told to turn on the spot, and a hand-held pan is not") {
  const Sandbox sandbox;
  const auto advised = [&](const std::string& name) {
    const std::string video = app::shell_word(data_folder() + "/cases/" + name + "/video.mp4");
    return has(sandbox.succeed(video + " --track rotation --panorama panorama.jpg").err, "Turn the camera on the spot");
  };
  CHECK(advised("real-kitchen"));
  CHECK_FALSE(advised("real-skater"));
}

TEST_CASE("the Khronos sample models are drawn") {
  const Sandbox sandbox;
  const std::vector<app::Picture> frames = film_poster(sandbox, small_camera(), {facing(0.6F, 20, 40)});
  for (const char* model :
       {"BoxTextured/glTF/BoxTextured.gltf", "BoxTextured/glTF-Embedded/BoxTextured.gltf",
        "Box With Spaces/glTF/Box With Spaces.gltf", "CesiumMilkTruck/glTF-Binary/CesiumMilkTruck.glb",
        "Fox/glTF/Fox.gltf", "AnimatedMorphCube/glTF-Binary/AnimatedMorphCube.glb",
        "OrientationTest/glTF-Binary/OrientationTest.glb"}) {
    const Outcome outcome = sandbox.succeed(std::string("in --frames out --model \"$ORRERY_TEST_DATA/files/models/") +
                                            model + "\"" + kPosterOptions);
    CHECK(mean_difference(sandbox.read_image("out/000000.png"), frames[0]) > 0.2);
    CHECK_FALSE(has(outcome.err, "warning"));
    std::filesystem::remove_all(sandbox / "out");
  }
}

TEST_SUITE_END();

}  // namespace orrery::test
