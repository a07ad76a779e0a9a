// `orrery pnp` and `orrery bench`.
#include <doctest/doctest.h>

#include <nlohmann/json.hpp>
#include <sstream>

#include "bench/problems.hpp"
#include "formats/calibration.hpp"
#include "library/arguments.hpp"
#include "support/environment.hpp"
#include "support/library.hpp"
#include "support/program.hpp"
#include "support/walks.hpp"

namespace orrery::test {
namespace {

using Json = nlohmann::json;

std::vector<Json> parse_lines(const std::string& text) {
  std::vector<Json> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(Json::parse(line));
  return lines;
}

double degrees_off(const Json& line, const Mat3d& truth) {
  const auto q = line.at("orientation").get<std::array<float, 4>>();
  return app::degrees_apart(cast<double>(pose_from({}, {{q[0], q[1], q[2]}, q[3]}).rotation), truth);
}

}  // namespace

TEST_SUITE_BEGIN("program");

TEST_CASE("orrery pnp refuses the pixels of a larger or a smaller picture than the calibration's") {
  const Sandbox sandbox;
  const app::SceneRecipe recipe{.matches = 300, .noise_px = 0.5};
  sandbox.write("camera.yml", app::format_calibration(Arguments("test").camera(recipe.calibration)));
  const auto solve_at = [&](float scale) {
    app::MatchList matches = app::make_scene(recipe, 1).matches;
    for (Vec2& pixel : matches.pixels) pixel = rescale_pixel(pixel, scale);
    sandbox.write("matches.csv", app::format_matches(matches));
    return Json::parse(sandbox.shell("orrery pnp matches.csv --camera camera.yml --backend $BACKEND").out);
  };
  CHECK(solve_at(1).at("state") == "ok");
  for (const float scale : {0.5F, 2.0F / 3, 1.5F, 2.0F}) {
    const Json line = solve_at(scale);
    INFO(line.dump());
    CHECK(has(line.value("reason", ""), "give a calibration of the picture's own size"));
  }
}

TEST_CASE("orrery pnp refuses the pixels of another shape of picture, but not wrong matches outside the frame") {
  const Sandbox sandbox;
  const app::SceneRecipe recipe{.matches = 300, .noise_px = 0.5};
  app::PoseScene scene = app::make_scene(recipe, 1);
  const auto solve_with = [&](const Calibration& calibration) {
    sandbox.write("camera.yml", app::format_calibration(Arguments("test").camera(calibration)));
    sandbox.write("matches.csv", app::format_matches(scene.matches));
    return Json::parse(sandbox.shell("orrery pnp matches.csv --camera camera.yml --backend $BACKEND").out);
  };
  CHECK(has(solve_with({1920, 1440, 1400, 1400, 959.5F, 719.5F}).value("reason", ""), "about 1920x1080"));
  for (std::size_t i = 0; i < scene.right.size(); ++i) scene.matches.pixels[i].x += scene.right[i] == 0 ? 2000 : 0;
  CHECK(solve_with(recipe.calibration).at("state") == "ok");
}

TEST_CASE("orrery pnp prints a line for each file, in order, and goes on after a failure") {
  const Sandbox sandbox;
  const app::SceneRecipe recipe{.matches = 300, .noise_px = 0.5, .offset = {5e5, 4.9e6, 300}, .calibration = kWideLens};
  const app::PoseScene scene = app::make_scene(recipe, 1);
  sandbox.write("camera.yml", app::format_calibration(Arguments("test").camera(kWideLens)));
  sandbox.write("a \"b\".csv", app::format_matches(scene.matches) + "nan,1,1,1,1\n");
  sandbox.write("few.csv", "x,y,z,u,v\n1,2,3,4,5\n");

  const std::string command = "orrery pnp --backend $BACKEND --camera camera.yml ";
  CHECK(sandbox.shell(command + "a*.csv").status == 0);
  const Outcome outcome = sandbox.shell(command + "few.csv missing.csv a*.csv --mask");
  CHECK(outcome.status == 1);
  CHECK(outcome.err ==
        "orrery: few.csv: There are fewer than 4 usable matches.\norrery: missing.csv: No such file or directory\n");
  const std::vector<Json> lines = parse_lines(outcome.out);
  REQUIRE(lines.size() == 3);
  CHECK(lines[0].at("state") == "failed");
  CHECK_FALSE(lines[0].contains("position"));
  CHECK(lines[1].at("reason") == "No such file or directory");

  const Json& good = lines[2];
  CHECK(good.at("file") == "a \"b\".csv");
  CHECK(good.at("state") == "ok");
  const auto position = good.at("position").get<std::array<double, 3>>();
  CHECK(norm(Vec3d{position[0], position[1], position[2]} - scene.world_from_camera.translation) < 0.002);
  CHECK(degrees_off(good, scene.world_from_camera.rotation) < 0.02);
  CHECK(good.at("inliers") == 210);
  CHECK(good.at("skipped") == 1);
  CHECK(good.at("rms_px").get<double>() == doctest::Approx(0.707).epsilon(0.05));
  CHECK(good.at("covariance").size() == 36);
  CHECK(good.at("covariance")[1] == good.at("covariance")[6]);
  std::vector<std::uint8_t> mask = scene.right;
  mask.push_back(0);
  CHECK(good.at("mask") == Json(mask));

  CHECK(sandbox.shell("orrery pnp few.csv").status == 2);
  CHECK(sandbox.shell(command + "few.csv --threshold nan").status == 2);
  CHECK(sandbox.shell(command + "a*.csv >/dev/full").status == 1);
}

TEST_CASE("orrery pnp takes a lens too long to track with, from a calibration without a size") {
  const Sandbox sandbox;
  const app::PoseScene scene =
      app::make_scene({.near = 1000, .far = 1010, .calibration = {1920, 1080, 2e5F, 2e5F, 959.5F, 539.5F}}, 2);
  sandbox.write("camera.yml", "camera_matrix: [2e5, 0, 959.5, 0, 2e5, 539.5, 0, 0, 1]\ndistortion_coefficients: []\n");
  sandbox.write("a.csv", app::format_matches(scene.matches));
  const Outcome outcome = sandbox.shell("orrery pnp a.csv --camera camera.yml --backend $BACKEND");
  REQUIRE_MESSAGE(outcome.status == 0, outcome.err);
  CHECK(degrees_off(Json::parse(outcome.out), scene.world_from_camera.rotation) < 0.03);
}

TEST_CASE("orrery bench solves what it times, and holds it against a peer or a limit") {
  const Sandbox sandbox;
  const std::string command = "orrery bench --json --backend $BACKEND --only ";
  const std::vector<Json> pnp = parse_lines(sandbox.shell(command + "pnp --peer 'self=orrery pnp'").out);
  REQUIRE(pnp.size() == 7);
  CHECK(pnp[5].at("work") == "pnp-extreme");
  CHECK(pnp[5].at("note").get<std::string>().starts_with("75 of 75 solved"));
  CHECK(pnp[6].at("against") == "self");

  const Outcome silent = sandbox.shell(command + "pnp --peer silent=true");
  CHECK(silent.status == 1);
  CHECK(silent.err.find("--peer silent: it printed 0 lines") != std::string::npos);

  const Json transform = parse_lines(sandbox.shell(command + "points").out).at(0);
  CHECK(transform.at("backend") == backend());
  CHECK(transform.at("ratio").get<double>() ==
        doctest::Approx(transform.at("ms").get<double>() / transform.at("against_ms").get<double>()).epsilon(1e-3));

  const std::vector<Json> frame = parse_lines(sandbox.shell(command + "frame").out);
  REQUIRE_FALSE(frame.empty());
  const std::string all = backend() == "cuda" ? "300 of 300 frames on the target" : "15 of 15 frames on the target";
  CHECK(frame.back().at("note") == all);
  std::map<std::string, Json> by_work;
  for (const Json& line : frame) by_work[line.at("work")] = line;
  CHECK(by_work.at("16 targets in view, whole frame").at("note") == all + "s");
  for (const std::string name : {"1080p frame", "4K frame", "world", "search in vain", "search and find"}) {
    const Json& whole = by_work.at(name + ", whole frame");
    CHECK(whole.at("against") == "floor");
    CHECK(whole.at("against_ms").get<double>() > 0);
    CHECK(whole.at("p99_ms").get<double>() > 0);
  }
}

TEST_CASE("orrery bench times a clip's solve against its decoding, and its frames with anchors") {
  const Sandbox sandbox;
  std::vector<Rigid> poses(12);
  for (int i = 0; i < 12; ++i) poses[i] = {turned(90, -28), {0, 1, 0.03F * static_cast<float>(i)}};
  film_poster(sandbox, small_camera(), poses);
  const std::vector<Json> lines = parse_lines(sandbox.shell("orrery bench in --json --backend $BACKEND").out);
  REQUIRE(lines.size() > 2);
  CHECK(lines.front().at("against") == "decoding alone");
  CHECK(lines.front().at("note") == "12 frames");
  CHECK(lines.back().at("against") == "floor");
  CHECK(lines.back().at("note") == "5 of 9 frames with an anchor in view");
  CHECK(has(sandbox.shell("orrery bench in/1.png").err, "it needs 4 frames"));
  CHECK(sandbox.shell("orrery bench in --only pnp").status == 2);
}

TEST_SUITE_END();

TEST_CASE("orrery pnp finds the right one of two real objects, with any seed" * doctest::test_suite("footage")) {
  const Sandbox sandbox;
  const std::string folder = data_folder() + "/cases/real-pnp-tless/";
  std::istringstream tum(sandbox.shell("cat " + app::shell_word(folder + "poses.tum")).out);
  std::array<float, 8> n{};
  for (float& number : n) tum >> number;
  const Mat3d truth = cast<double>(pose_from({}, {{n[4], n[5], n[6]}, n[7]}).rotation);
  const Outcome outcome = sandbox.shell(
      "cd " + app::shell_word(folder) +
      "; for seed in {1..20}; do orrery pnp 000.csv --camera camera.yml --backend $BACKEND --seed $seed; done");
  const std::vector<Json> lines = parse_lines(outcome.out);
  REQUIRE(lines.size() == 20);
  for (const Json& line : lines) CHECK(degrees_off(line, truth) < 10);
}

}  // namespace orrery::test
