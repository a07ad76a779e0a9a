// The exported files, read as their formats' own documents say.
#include <doctest/doctest.h>

#include <cstring>
#include <glm/gtc/matrix_transform.hpp>
#include <nlohmann/json.hpp>
#include <sstream>

#include "assets.hpp"
#include "camera/calibrations.hpp"
#include "formats/calibration.hpp"
#include "formats/colmap.hpp"
#include "formats/gltf_scene.hpp"
#include "media/model_file.hpp"
#include "model/pose.hpp"
#include "support/program.hpp"
#include "support/walks.hpp"

namespace orrery::test {
namespace {

constexpr int kWalkFrames = 24;

Rigid truth(int frame) { return facing(0.7F, 24 * ramp(frame, 0, kWalkFrames) - 10, 15); }

void film_walk(const Sandbox& sandbox) {
  std::vector<Rigid> poses(kWalkFrames);
  for (int i = 0; i < kWalkFrames; ++i) poses[i] = truth(i);
  film_poster(sandbox, small_camera(), poses);
}

/// How far a point is from the nearest wall of the room, or from the poster's plane.
float off_surfaces(Vec3 p) {
  return lesser(std::abs(greater(greater(std::abs(p.x), std::abs(p.y)), std::abs(p.z)) - 2), std::abs(p.z));
}

class Glb {
 public:
  explicit Glb(const std::string& bytes) {
    std::uint32_t length = 0;
    std::memcpy(&length, &bytes.at(12), sizeof(length));
    json = nlohmann::json::parse(bytes.substr(20, length));
    buffer_ = bytes.substr(28 + length);
  }

  std::vector<float> numbers(const nlohmann::json& accessor) const {
    const nlohmann::json& view =
        json.at("bufferViews").at(json.at("accessors").at(accessor.get<int>()).at("bufferView").get<int>());
    std::vector<float> values(view.at("byteLength").get<std::size_t>() / sizeof(float));
    std::memcpy(values.data(), &buffer_.at(view.value("byteOffset", 0)), values.size() * sizeof(float));
    return values;
  }

  std::vector<float> attribute(int mesh, const char* name) const {
    return numbers(json.at("meshes").at(mesh).at("primitives").at(0).at("attributes").at(name));
  }

  Rigid camera_at(std::size_t frame) const {
    const nlohmann::json& samplers = json.at("animations").at(0).at("samplers");
    const std::vector<float> p = numbers(samplers.at(0).at("output"));
    const std::vector<float> q = numbers(samplers.at(1).at("output"));
    return pose_from({p.at(3 * frame), p.at(3 * frame + 1), p.at(3 * frame + 2)},
                     {{q.at(4 * frame), q.at(4 * frame + 1), q.at(4 * frame + 2)}, q.at(4 * frame + 3)});
  }

  nlohmann::json json;

 private:
  std::string buffer_;
};

/// Without the comments.
std::vector<std::istringstream> rows_of(const std::string& text) {
  std::vector<std::istringstream> rows;
  std::istringstream stream(text);
  for (std::string row; std::getline(stream, row);) {
    if (!row.starts_with('#')) rows.emplace_back(row);
  }
  return rows;
}

void check_gltf(const Glb& glb) {
  // +Y is out of the target, and +Z towards its bottom edge. A camera looks along its -Z, with +Y up.
  const auto to_target = [](Vec3 p) { return Vec3{p.x, p.z, -p.y}; };
  for (const int frame : {0, kWalkFrames - 1}) {
    const Rigid pose = glb.camera_at(frame);
    CHECK(norm(to_target(pose.translation) - truth(frame).translation) < 0.005F);
    CHECK(norm(to_target(-pose.rotation.column(2)) - truth(frame).rotation.column(2)) < 0.01F);
    CHECK(norm(to_target(pose.rotation.column(1)) + truth(frame).rotation.column(1)) < 0.01F);
  }
  const double height = 2 * std::tan(glb.json.at("cameras").at(0).at("perspective").at("yfov").get<double>() / 2);
  CHECK(height * static_cast<double>(small_camera().fy) == doctest::Approx(360));
  const std::vector<float> corners = glb.attribute(0, "POSITION");
  CHECK(glb.attribute(0, "TEXCOORD_0").at(1) == 0);
  CHECK(norm(to_target({corners.at(0), corners.at(1), corners.at(2)}) -
             Vec3{-kPosterWidth / 2, -kPosterHeight / 2, 0}) < 1e-5F);
  const std::vector<float> points = glb.attribute(1, "POSITION");
  std::size_t on_walls = 0;
  for (std::size_t i = 0; i < points.size(); i += 3)
    on_walls += off_surfaces(to_target({points[i], points[i + 1], points[i + 2]})) < 0.06F ? 1 : 0;
  CHECK(on_walls > 300);
  CHECK(on_walls > points.size() / 3 * 9 / 10);
}

/// Returns the mean of what the points' projections miss their pixels by.
Vec2 check_colmap(const Sandbox& sandbox) {
  std::string word;
  Pinhole camera{};
  rows_of(sandbox.read("out/sparse/0/cameras.txt")).at(0) >> word >> word >> word >> word >> camera.fx >> camera.fy >>
      camera.cx >> camera.cy;
  CHECK(camera.cx == 320);
  CHECK(camera.cy == 180);
  std::map<int, Vec3> points;
  for (std::istringstream& row : rows_of(sandbox.read("out/sparse/0/points3D.txt"))) {
    int id = 0;
    row >> id;
    row >> points[id].x >> points[id].y >> points[id].z;
  }
  std::vector<std::istringstream> rows = rows_of(sandbox.read("out/sparse/0/images.txt"));
  REQUIRE(rows.size() >= 8);
  Vec2 misses{};
  float count = 0;
  for (std::size_t i = 0; i < rows.size(); i += 2) {
    Quaternion<float> q{};
    Vec3 t{};
    std::string name;
    rows[i] >> word >> q.w >> q.xyz.x >> q.xyz.y >> q.xyz.z >> t.x >> t.y >> t.z >> word >> name;
    const Rigid camera_from_world = pose_from(t, q);
    const int frame = std::stoi(name);
    CHECK(norm(inverse(camera_from_world).translation - truth(frame).translation) < 0.005F);
    CHECK(mean_difference(sandbox.read_image("out/images/" + name),
                          sandbox.read_image("in/" + std::to_string(frame + 1) + ".png")) < 3);
    Vec2 pixel{};
    for (int id = 0; rows.at(i + 1) >> pixel.x >> pixel.y >> id; ++count)
      misses = misses + camera.to_pixel(to_plane(camera_from_world * points.at(id))) - pixel;
  }
  return (1 / count) * misses;
}

}  // namespace

TEST_CASE("a glTF scene and a COLMAP model hold the camera, the target and the points, each in its own axes" *
          doctest::test_suite("program")) {
  const Sandbox sandbox;
  film_walk(sandbox);
  sandbox.succeed(std::string("in --export-gltf scene.glb --export-colmap out") + kPosterOptions);
  check_gltf(Glb(sandbox.read("scene.glb")));
  CHECK(norm(check_colmap(sandbox)) < 0.02F);

  // With no target, the scene is level, and begins above its origin.
  sandbox.succeed("in --camera camera.yml --track world --export-gltf free.glb --log log.jsonl");
  const Glb free(sandbox.read("free.glb"));
  CHECK(norm(Vec2{free.camera_at(0).translation.x, free.camera_at(0).translation.z}) < 1e-4F);
  const Vec3 way = inverse(truth(0)) * truth(kWalkFrames - 1).translation;
  CHECK(norm(normalized(inverse(free.camera_at(0)) * free.camera_at(kWalkFrames - 1).translation) -
             normalized(Vec3{way.x, -way.y, -way.z})) < 0.01F);
  CHECK(free.json.at("nodes").at(1).at("name") == "anchor 0");
  CHECK(free.json.at("nodes").at(free.json.at("nodes").at(1).at("children").at(0).get<int>()).at("name") ==
        "anchor 0 model");
  CHECK(sandbox.read_log("log.jsonl").back().state == "world");
  CHECK(has(sandbox.read("log.jsonl"), R"("metric": false)"));
}

TEST_CASE("a source that cannot be read again exports its keyframes, and a shot with no footage" *
          doctest::test_suite("program")) {
  const Sandbox sandbox;
  std::vector<Rigid> poses(24);
  for (int i = 0; i < 24; ++i) poses[i] = {turned(90, -28), {0, 1, 0.03F * static_cast<float>(i)}};
  film_poster(sandbox, small_camera(), poses);
  sandbox.ffmpeg("-framerate 30 -i in/%d.png -crf 10 -pix_fmt yuv420p in.mkv");
  const Outcome outcome = sandbox.succeed("- --export-colmap out --export-blender shot.py < in.mkv");
  CHECK(has(outcome.err, "shot.py: 24 frames, of which 24 have a pose; a live source leaves no footage"));
  const std::vector<std::filesystem::path> images = app::files_in(sandbox / "out/images");
  REQUIRE(images.size() >= 3);
  const std::string name = images.back().filename();
  CHECK(mean_difference(sandbox.read_image("out/images/" + name),
                        sandbox.read_image("in/" + std::to_string(std::stoi(name) + 1) + ".png")) < 4);
}

TEST_CASE("an exported model moves as its source does, and its mark comes before its many accessors" *
          doctest::test_suite("formats")) {
  const auto source = std::make_shared<const render::Model>(app::parse_model(assets::orrery_glb(), {}));
  const glm::mat4 placed = glm::scale(glm::translate(glm::mat4(1), {1, 2, 3}), glm::vec3(0.5F));
  const std::string file =
      app::format_stand_model({.name = "anchor 0", .model = source, .stand_from_model = placed, .animation = 0});
  CHECK(app::is_own_gltf(file.substr(0, 200)));
  const render::Model again = app::parse_model(std::as_bytes(std::span(file)), {});
  CHECK(again.indices.size() == source->indices.size());
  CHECK(again.textures.size() == source->textures.size());
  const render::Box wanted = render::pose_model(*source, placed, 0, 1.3).box;
  const render::Box found = render::pose_model(again, glm::mat4(1), 0, 1.3).box;
  CHECK(glm::length(found.low - wanted.low) + glm::length(found.high - wanted.high) < 1e-4F);
}

TEST_CASE("a zoom animates the glTF camera's field of view" * doctest::test_suite("formats")) {
  const Calibration camera{.width = 640, .height = 480, .fx = 240, .fy = 240};
  const Rigid origin{Mat3::identity(), {}};
  const auto file = [&](bool binary) {
    return app::format_gltf({origin}, camera, {{0, origin}, {1, origin}}, {{0, 1}, {1, 2}}, binary);
  };
  const Glb glb(file(true));
  const nlohmann::json& animation = glb.json.at("animations").at(0);
  const nlohmann::json& channel = animation.at("channels").at(2);
  CHECK(channel.at("target") == nlohmann::json::parse(R"({"path": "pointer",
      "extensions": {"KHR_animation_pointer": {"pointer": "/cameras/0/perspective/yfov"}}})"));
  CHECK(nlohmann::json::parse(file(false)).at("animations") == glb.json.at("animations"));
  CHECK(glb.json.at("extensionsUsed") == nlohmann::json{"KHR_animation_pointer"});
  const std::vector<float> fields =
      glb.numbers(animation.at("samplers").at(channel.at("sampler").get<int>()).at("output"));
  REQUIRE(fields.size() == 2);
  CHECK(fields[0] == doctest::Approx(kPi / 2));
  CHECK(fields[1] == doctest::Approx(2 * std::atan(0.5)));
}

TEST_CASE("COLMAP gets each lens by its own name, and pixels that are half a pixel further on" *
          doctest::test_suite("formats")) {
  const Rigid pose{Mat3::identity(), {}};
  Map scene{{100, 80, 50, 60, 49, 39},
            {{3, 0, pose}, {5, 2, pose}},
            {{{0, 0, 1}, pack_rgba(1, 2, 3), {{0, {49, 39}}, {1, {52, 43}}}}}};
  const auto format = [&](const Lens& lens, const char* file = "cameras.txt") {
    scene.camera = to_calibration({100, 80, 50, 60, 49, 39, 0, lens});
    return app::format_colmap(scene, {"a.jpg", "b.jpg"}).files.at(file);
  };
  CHECK(format({}).ends_with("\n1 PINHOLE 100 80 50 60 49.5 39.5\n"));
  CHECK(format({}, "images.txt").ends_with("2 1 0 0 0 -0 -0 -0 1 b.jpg\n52.5 43.5 1\n"));
  CHECK(format({}, "points3D.txt").ends_with("\n1 0 0 1 1 2 3 2.5 1 0 2 0\n"));
  for (const Lens& lens : {Lens{}, Lens{0.1F}, Lens{0.1F, 0, 0, 0, 0.2F}, Lens::of({0.1F, 0, 0, 0})}) {
    const Camera read = app::parse_calibration(format(lens, "cameras.bin"), "cameras.bin", "", {100, 80});
    CHECK(app::format_calibration(read) == app::format_calibration(to_camera(scene.camera)));
  }
  CHECK(format({1, 2, 3, 4}).ends_with(" OPENCV 100 80 50 60 49.5 39.5 1 2 3 4\n"));
  CHECK(format({1, 2, 3, 4, 5}).ends_with(" FULL_OPENCV 100 80 50 60 49.5 39.5 1 2 3 4 5 0 0 0\n"));
  CHECK(format(Lens::of({1, 2, 3, 4})).ends_with(" OPENCV_FISHEYE 100 80 50 60 49.5 39.5 1 2 3 4\n"));
}

TEST_CASE("an export that cannot be made says why, and spares the inputs" * doctest::test_suite("errors")) {
  const Sandbox sandbox;
  film_poster(sandbox, small_camera(), {truth(0), truth(0)});
  REQUIRE(sandbox.shell("mkdir project && cp -r in project/images").status == 0);
  for (const auto& [arguments, status, cause] : {std::tuple{"in --export-gltf scene.obj", 2, ".glb or .gltf"},
                                                 {"in --track rotation --export-colmap out", 2, "needs the map"},
                                                 {"in --export-colmap camera.yml", 1, "cannot be made"},
                                                 {"project/images --export-colmap project", 1, "holds an input"},
                                                 {"in --export-colmap out --trajectory path.tum", 1, "must move"}}) {
    const Outcome outcome = sandbox.orrery(arguments);
    CHECK(outcome.status == status);
    CHECK_MESSAGE(has(outcome.err, cause), outcome.err);
  }
  CHECK_FALSE(sandbox.read("path.tum").empty());
}

}  // namespace orrery::test
