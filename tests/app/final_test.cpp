// The final solution, as the program writes it.
#include <doctest/doctest.h>
#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <sstream>

#include "support/program.hpp"
#include "support/targets.hpp"
#include "support/walks.hpp"

namespace orrery::test {
namespace {

constexpr int kStrollFrames = 20;

Rigid strolling(int frame) {
  const auto t = static_cast<float>(frame);
  return {turned(30 + 1.2F * t, 0.8F * t - 25), {0.025F * t, 0, -0.01F * t}};
}

/// As the frames from `first` on, of which the first of all is in/1.png.
void film_stroll(const Sandbox& sandbox, app::Film& film, int first, int count) {
  std::filesystem::create_directories(sandbox / "in");
  for (int i = 0; i < count; ++i)
    sandbox.write(fmt::format("in/{}.png", first + i + 1), photograph(film, small_camera(), strolling(i)));
}

std::vector<nlohmann::json> json_lines(const std::string& text) {
  std::vector<nlohmann::json> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(nlohmann::json::parse(line));
  return lines;
}

std::string last_line(const std::string& text) { return text.substr(text.rfind('\n', text.size() - 2) + 1); }

}  // namespace

TEST_SUITE_BEGIN("program");

TEST_CASE("the final log has every frame of every shot, and the trajectory those of the longest") {
  const Sandbox sandbox;
  std::vector<app::Board> walls = cube_room(2);
  for (std::size_t i = 0; i < walls.size(); ++i) walls[i].picture = mosaic(40 + static_cast<int>(i), 700, 700);
  app::Film other(walls);
  app::Film film(cube_room(2));
  film_stroll(sandbox, other, 0, 10);
  sandbox.write("in/11.png", retouched(mosaic(0, 640, 360), [](Vec2 /*pixel*/, float /*grey*/) { return 3.0F; }));
  film_stroll(sandbox, film, 11, kStrollFrames);
  sandbox.ffmpeg("-framerate 30 -i in/%d.png -crf 10 -pix_fmt yuv420p in.mp4");
  const Outcome outcome = sandbox.succeed("in.mp4 --final-log final.jsonl --trajectory path.tum");
  CHECK(has(last_line(outcome.err), "solved 30 of 31 frames in 2 maps, with a median error of 0."));
  CHECK(has(last_line(outcome.err), "The footage does not tell the scale"));
  CHECK(has(outcome.err, "10 frames are in shots that never meet"));

  const std::vector<nlohmann::json> lines = json_lines(sandbox.read("final.jsonl"));
  REQUIRE(lines.size() == 31);
  CHECK(lines[5].at("map") == 1);
  CHECK(lines[10].at("state") == "lost");
  CHECK_FALSE(lines[10].contains("position"));
  std::istringstream tum(sandbox.read("path.tum"));
  std::vector<Vec3> path;
  std::vector<Vec3> truth;
  for (int i = 0; i < kStrollFrames; ++i) {
    const nlohmann::json& line = lines[11 + i];
    std::array<float, 8> row{};
    for (float& number : row) tum >> number;
    CHECK(line.at("frame") == 11 + i);
    CHECK(line.at("state") == "world");
    CHECK(line.at("map") == 0);
    CHECK(line.at("position").at(0).get<float>() == row[1]);
    CHECK(line.at("error_px").get<float>() < 0.4F);
    CHECK(line.at("focal").get<float>() == doctest::Approx(small_camera().fx).epsilon(0.01));
    path.push_back({row[1], row[2], row[3]});
    truth.push_back(strolling(i).translation);
  }
  CHECK(path_error(path, truth) < 0.001F);
}

TEST_CASE("a wrong field of view is reported, a video's lens tag is the first guess, and a mask leaves things out") {
  const Sandbox sandbox;
  app::Film film(cube_room(2));
  film_stroll(sandbox, film, 0, kStrollFrames);
  sandbox.ffmpeg(
      "-framerate 30 -i in/%d.png -crf 10 -pix_fmt yuv420p -movflags use_metadata_tags "
      "-metadata com.apple.quicktime.camera.focal_length.35mm_equivalent=30 in.mov");
  CHECK(has(sandbox.succeed("in.mov --fov 55 --trajectory path.tum").err,
            "warning: the footage contradicts the given focal length"));
  CHECK_FALSE(has(sandbox.succeed("in.mov --fov 70 --final-log all.jsonl").err, "warning"));
  CHECK(has(sandbox.succeed("in.mov --max-frames 1").err, "read from the file's tags as 509 px"));

  const auto mask = [&](int width, int height, float dark_from) {
    sandbox.write("mask.png", retouched(mosaic(0, width, height), [&](Vec2 pixel, float /*grey*/) {
                    return pixel.x < dark_from ? 255.0F : 0.0F;
                  }));
    return sandbox.orrery("in.mov --fov 70 --mask mask.png --final-log half.jsonl");
  };
  REQUIRE(mask(320, 180, 160).status == 0);
  const auto inliers = [&](const char* name) {
    return json_lines(sandbox.read(name)).at(10).at("inliers").get<float>();
  };
  CHECK(inliers("half.jsonl") / inliers("all.jsonl") == doctest::Approx(0.48).epsilon(0.07));
  CHECK(has(mask(180, 320, 90).err, "mask.png: a mask of 180x320 does not have the shape of the frames"));
  CHECK(has(mask(320, 180, -1).err, "mask.png: the mask leaves nothing"));
}

TEST_CASE("a target tells the lens's distortion") {
  const Sandbox sandbox;
  Camera camera = small_camera();
  camera.lens = Lens{.k1 = -0.12F}.with_fold();
  std::vector<Rigid> poses(16);
  for (std::size_t i = 0; i < poses.size(); ++i)
    poses[i] = facing(0.4F, 3 * static_cast<float>(i) - 20, 15) * Rigid{turned(2 * static_cast<float>(i) - 15), {}};
  film_poster(sandbox, camera, poses);
  sandbox.succeed("in --track target --target target.png:0.3 --final-log final.jsonl");
  const std::vector<LogLine> log = sandbox.read_log("final.jsonl");
  REQUIRE(log.size() == poses.size());
  for (const LogLine& line : log) {
    CHECK(line.state == "target");
    CHECK(norm(line.world_from_camera.translation - poses.at(line.frame).translation) < 0.002F);
  }
}

TEST_SUITE_END();

}  // namespace orrery::test
