// The text of a scene.
#include "formats/scene_file.hpp"

#include <doctest/doctest.h>
#include <nlohmann/json.hpp>

#include "cli/report.hpp"
#include "formats/map_file.hpp"
#include "support/program.hpp"

namespace orrery::test {
namespace {

std::string stored_scene() {
  return app::read_file(std::string(ORRERY_STORED_FILES) + "/scene-version-1/all.orrery", 1 << 20);
}

std::string refusal_of_scene(const std::string& text) {
  try {
    app::parse_scene(text, "show.orrery");
  } catch (const app::FileError& error) {
    return error.what();
  }
  return "";
}

std::string with_replaced(std::string text, const std::string& part, const std::string& other) {
  REQUIRE(has(text, part));
  return text.replace(text.find(part), part.size(), other);
}

}  // namespace

TEST_SUITE_BEGIN("formats");

TEST_CASE("a scene of version 1 is read whole") {
  const app::SceneFile scene = app::parse_scene(stored_scene(), "show.orrery");
  CHECK(nlohmann::json::parse(app::format_scene(scene)) == nlohmann::json::parse(stored_scene()));
  CHECK(scene.source.camera == "/dev/video2");
  CHECK(scene.source.height == 720);
  CHECK(scene.calibration_camera == "cam1");
  CHECK(scene.track == app::TrackMode::kWorld);
  REQUIRE(scene.targets.size() == 5);
  CHECK(scene.targets[0].picture == "Bilder/Plakat ü.png");
  CHECK(scene.targets[0].width_m == 0.42F);
  CHECK(scene.targets[4].png.starts_with("\x89PNG"));
  REQUIRE(scene.anchors.size() == 3);
  CHECK(scene.anchors[0].frame == 45);
  CHECK(scene.anchors[1].seconds == 1.5);
  CHECK(scene.anchors[2].index == 4);
  CHECK(scene.world.metres == 2.5F);
  REQUIRE(scene.models.size() == 3);
  CHECK(scene.models[0].animation == "Walk");
  CHECK(scene.models[0].upright == app::Upright::kWall);
  CHECK(scene.models[0].turn_deg == 90);
  CHECK(scene.models[2].built_in == app::SceneFile::BuiltIn::kNone);
  CHECK(scene.out_frame == 90);
  CHECK_FALSE(app::parse_map(scene.map, "").points.empty());
}

TEST_CASE("a scene that is cut off or altered is refused with the cause") {
  const std::string whole = stored_scene();
  for (std::size_t size = 1; size + 1 < whole.size(); size += 7) {
    CAPTURE(size);
    CHECK(has(refusal_of_scene(whole.substr(0, size)), "show.orrery: the scene cannot be read: it is cut off"));
  }
  for (const auto& [part, other] : {std::pair{"0.42", "0.43"},
                                    {"Walk", "Run"},
                                    {"\"shadows\": false", "\"shadows\": true"},
                                    {"\"mask\": \"mask.png\",", ""},
                                    {"\"map\": \"T3J", "\"map\": \"T4J"}})
    CHECK(has(refusal_of_scene(with_replaced(whole, part, other)), "has been altered"));
  // No bit can change what it says unnoticed.
  const std::string meaning = app::format_scene(app::parse_scene(whole, ""));
  for (std::size_t at = 0; at < whole.size(); at += 3) {
    std::string altered = whole;
    altered[at] = static_cast<char>(altered[at] ^ (1 << (at % 8)));
    CHECK((!refusal_of_scene(altered).empty() || app::format_scene(app::parse_scene(altered, "")) == meaning));
  }
  CHECK(has(refusal_of_scene(whole + std::string(1, 0) + "more"), "not text in UTF-8"));
  CHECK(has(refusal_of_scene(with_replaced(whole, "\"orrery_scene\": 1", "\"new\": 0, \"orrery_scene\": 2")),
            "has version 2"));
  for (const char* other : {"{}", "[1]", "7"}) CHECK(has(refusal_of_scene(other), "it is not a scene"));
}

TEST_CASE("a scene reads the same as editors and version control save it") {
  const std::string whole = stored_scene();
  std::string windows = "\xEF\xBB\xBF";
  for (const char c : whole) windows += c == '\n' ? std::string("\r\n") : std::string(1, c);
  const std::string sorted = nlohmann::json::parse(whole).dump(-1, ' ', true);
  for (const std::string& text :
       {windows, sorted, with_replaced(whole, "90.0", "90"), with_replaced(whole, ": 720", ": 720.0")})
    CHECK(app::format_scene(app::parse_scene(text, "")) == app::format_scene(app::parse_scene(whole, "")));
}

TEST_CASE("a scene with no checksum may be edited, and a wrong member is named") {
  const auto scene_with = [](const std::string& members) { return "{\"orrery_scene\": 1,\n" + members + "}"; };
  CHECK(app::parse_scene(scene_with(R"("source": {"file": "a.mp4"})"), "").source.file == "a.mp4");
  for (const auto& [members, cause] : std::vector<std::pair<std::string, std::string>>{
           {R"("record": "/tmp/x.mp4")", "record is not known"},
           {R"("loop": true, "loop": false)", "loop is given twice"},
           {R"("loop": 1)", "loop must be true or false"},
           {R"("loop": true,)", "line 2 is not JSON"},
           {R"("seed": -1)", "seed must be a whole number"},
           {R"("seed": 0.5)", "seed must be a whole number"},
           {R"("seed": 1e999)", "a number is too large"},
           {R"("track": "fast")", "track must be one of auto, target"},
           {R"("mask": "a\u0000b")", "mask must be a text"},
           {R"("source": {"file": "a", "stream": "rtsp://b"})", "source must have one of"},
           {R"("source": {"camera": "/dev/watchdog"})", "source.camera must be a device"},
           {R"("source": {"camera": "/dev/v4l/../watchdog"})", "source.camera must be a device"},
           {R"("source": {"camera": "/dev/video0", "width": 640})", "source.height is missing"},
           {R"("source": {"stream": "/dev/stdin"})", "source.stream must be a URL"},
           {R"("targets": [{"picture": "a.png"}])", "targets[0].width_m is missing"},
           {R"("targets": [{"png": "!", "width_m": 1}])", "targets[0].png must be in base64"},
           {R"("anchors": [{"x": 1, "y": 1}, {"x": 1}])", "anchors[1].y is missing"},
           {R"("anchors": [{"x": 1, "y": 1, "index": 16}])", "anchors[0].index must be a whole number from 0 to 15"},
           {R"("models": [{"built_in": "none", "size": 0}])", "models[0].size must be a number from"},
           {R"("world": {"scale": [{"frame": 0, "x": 1, "y": 1}]})", "world.scale must have two pixels"},
           {R"("in_frame": 5, "out_frame": 4)", "out_frame must be a whole number from 5"},
           {"\"targets\": " + std::string(100'000, '['), "more values than any scene"}}) {
    const std::string refusal = refusal_of_scene(scene_with(members));
    CHECK_MESSAGE(has(refusal, cause), refusal);
  }
}

TEST_SUITE_END();

}  // namespace orrery::test
