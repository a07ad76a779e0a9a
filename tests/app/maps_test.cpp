// `--save-map` and `--map`.
#include <doctest/doctest.h>

#include "cli/report.hpp"
#include "formats/map_file.hpp"
#include "support/program.hpp"

namespace orrery::test {
namespace {

std::string stored_map() { return app::read_file(std::string(ORRERY_STORED_FILES) + "/room-version-1.map", 1 << 20); }

std::string refusal_of_map(const std::string& bytes) {
  try {
    app::parse_map(bytes, "room.map");
  } catch (const app::FileError& error) {
    return error.what();
  }
  return "";
}

}  // namespace

TEST_CASE("a map that is cut off, altered, newer or unsound is refused with the cause" *
          doctest::test_suite("formats")) {
  const std::string whole = stored_map();
  const SavedMap map = app::parse_map(whole, "room.map");
  CHECK(app::format_map(map) == whole);
  for (const std::size_t size : {std::size_t{5}, std::size_t{20}, std::size_t{24}, whole.size() - 1})
    CHECK(has(refusal_of_map(whole.substr(0, size)), "room.map: the map is cut off"));
  for (std::size_t at = 20; at < whole.size(); at += whole.size() / 50) {
    std::string altered = whole;
    altered[at] ^= 4;
    CHECK(has(refusal_of_map(altered), "has been altered"));
  }
  CHECK(has(refusal_of_map(whole + "\n"), "has been altered"));
  CHECK(has(refusal_of_map(whole.substr(0, 12) + '\2' + whole.substr(13)), "has version 2"));
  CHECK(has(refusal_of_map("{}"), "it is not a map"));
  CHECK(has(refusal_of_map(app::map_with_body(whole.substr(24, 999))), "it ends within a list"));
  // The first number is the x of `up`.
  CHECK(has(refusal_of_map(app::map_with_body(whole.substr(24).replace(1, 4, "\xff\xff\xff\x7f"))),
            "floor has no place"));
}

TEST_CASE("a map brings its anchors and its metres to another run, which extends it in place" *
          doctest::test_suite("program")) {
  const Sandbox sandbox;
  std::vector<Rigid> path(20);
  for (int i = 0; i < std::ssize(path); ++i) path[i] = facing(0.8F, 1.2F * static_cast<float>(i) - 12, -15);
  film_poster(sandbox, small_camera(), path);
  sandbox.succeed(std::string("in --anchor 2:60,300 --save-map room.map --final-log first.jsonl") + kPosterOptions);
  const std::string saved = sandbox.read("room.map");
  const std::vector<LogLine> first = sandbox.read_log("first.jsonl");

  sandbox.prepare(
      "mkdir back still; for i in 1 2 3 4 5; do cp in/$((13 - i)).png back/$i.png; cp in/1.png still/$i.png; done");
  sandbox.succeed("back --map room.map --save-map room.map --anchor 3:500,80 --log back.jsonl");
  const LogLine last = sandbox.read_log("back.jsonl").back();
  CHECK(has(sandbox.read("back.jsonl"), R"("metric": true)"));
  CHECK(norm(last.world_from_camera.translation - path[7].translation) < 0.02F);
  REQUIRE(last.anchor_pixels.size() == 2);
  CHECK(norm(last.anchor_pixels[0] - first[7].anchor_pixels.at(0)) < 1);
  CHECK(app::parse_map(sandbox.read("room.map"), "room.map").anchors.size() == 2);

  sandbox.write("room.map", saved);
  sandbox.write("notes.txt", "mine");
  for (const auto& [arguments, status, cause] :
       {std::tuple{"still --save-map room.map", 1, "room.map: it could not be made: the camera never moved"},
        {"still --save-map notes.txt", 1, "it is not a map that Orrery wrote"},
        {"still --map room.map --log room.map --overwrite", 1, "it is an input"},
        {"still --map notes.txt", 1, "notes.txt: it is not a map"},
        {"still --map room.map --track rotation", 2, "--map needs the map"}}) {
    const Outcome outcome = sandbox.orrery(arguments);
    CHECK(outcome.status == status);
    CHECK_MESSAGE(has(outcome.err, cause), outcome.err);
  }
  CHECK(sandbox.read("room.map") == saved);
}

}  // namespace orrery::test
