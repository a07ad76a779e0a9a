// The command `orrery target`.
#include <doctest/doctest.h>

#include "support/chessboards.hpp"
#include "support/environment.hpp"
#include "support/program.hpp"

namespace orrery::test {
namespace {

/// The grade, and the name of each fault.
std::string summary(const Sandbox& sandbox, const std::string& target) {
  const Outcome outcome = sandbox.shell("orrery target " + target);
  REQUIRE_MESSAGE(outcome.status == 0, outcome.err);
  std::string words = outcome.out.substr(7, outcome.out.find(':', 7) - 7);
  for (const std::string fault : {"Too small", "Too plain", "Uneven", "Repetitive"}) {
    if (has(outcome.out, fault + ":")) words.append(", ").append(fault);
  }
  return words;
}

/// 480x360, from `colour(the mosaic, x, y)`.
template <class Colour>
app::Picture altered(Colour colour) {
  app::Picture source = mosaic(1);
  app::Picture picture = source;
  for (int i = 0; i < 480 * 360; ++i)
    picture.rgba[i] = colour(ColourImage{source.rgba.data(), 480, 360}, i % 480, i / 480);
  return picture;
}

}  // namespace

TEST_SUITE_BEGIN("target");

TEST_CASE("a good picture passes, and each fault is named") {
  const Sandbox sandbox;
  const auto grade = [&](const app::Picture& picture) {
    sandbox.write("picture.png", picture);
    return summary(sandbox, "picture.png");
  };
  const Rgba grey = pack_rgba(128, 128, 128);
  CHECK(summary(sandbox, "builtin") == "good");
  CHECK(grade(mosaic(1)) == "good");
  CHECK(grade(mosaic(1, 120, 100)) == "poor, Too small");
  CHECK(grade(mosaic(1, 400, 63)) == "unusable, Too small");
  CHECK(grade(altered([&](auto, int, int) { return grey; })) == "unusable, Too plain");
  CHECK(grade(altered([&](auto source, int x, int y) { return mix(grey, source(x, y), 30); })) == "fair, Too plain");
  CHECK(grade(altered([](auto source, int x, int y) { return source(x % 96, y % 90); })) == "poor, Repetitive");
  const Target squares = chessboard_target({15, 10, 1}, 30);
  CHECK(grade({squares.width, squares.height, squares.rgba}) == "poor, Repetitive");
  CHECK(grade(altered([&](auto source, int x, int y) {
          return x > 250 && y < 170 ? source(x, y) : grey;
        })).starts_with("poor"));
  CHECK(has(sandbox.shell("orrery target picture.png").out, "Uneven: its detail is concentrated at the top right"));
  CHECK(summary(sandbox, "chessboard:9x6:0.025") == "good");
  CHECK(summary(sandbox, "chessboard:8x6:0.025") == "fair");
}

TEST_CASE("a picture is graded unusable just when the tracker refuses it") {
  const Sandbox sandbox;
  sandbox.write("frame.png", mosaic(2));
  int refusals = 0;
  for (const int side : {20, 50, 80, 200}) {
    sandbox.write("picture.png", altered([&](auto source, int x, int y) {
                    return greater(x, y) < side ? source(x, y) : pack_rgba(9, 9, 9);
                  }));
    const bool refused = sandbox.orrery("frame.png --target picture.png").status != 0;
    CHECK(summary(sandbox, "picture.png").starts_with("unusable") == refused);
    refusals += refused ? 1 : 0;
  }
  CHECK(refusals > 0);
  CHECK(refusals < 4);
}

TEST_CASE("a printed chessboard has its true size, its black corner and its caption, as Poppler draws it") {
  const Sandbox sandbox;
  const Outcome outcome = sandbox.shell(
      "orrery target chessboard:9x6:0.025 --print out.pdf && pdftoppm -r 127 -png -singlefile out.pdf page"
      " && pdfinfo out.pdf && pdftotext out.pdf -");
  REQUIRE_MESSAGE(outcome.status == 0, outcome.err);
  CHECK(has(outcome.out, "(A4)"));
  CHECK(has(outcome.out, "measures 250.0 x 175.0 mm"));
  CHECK(has(sandbox.read("out.pdf"), "/PrintScaling /None"));
  const std::vector<Vec2> corners = find_corners(sandbox.read_image("page.png"));  // Five pixels to a millimetre.
  REQUIRE(corners.size() == 54);
  CHECK(norm(corners.back() - corners.front() - 5 * Vec2{200, 125}) < 1);
}

TEST_CASE("printed markers have their true size and their ids, on as many pages as they need") {
  const Sandbox sandbox;
  const Outcome outcome = sandbox.shell(
      "orrery target aruco:DICT_4X4_50:10-17:0.05 --print out.pdf && pdftoppm -r 127 -png out.pdf page && pdfinfo "
      "out.pdf"
      " && pdftotext out.pdf -");
  REQUIRE_MESSAGE(outcome.status == 0, outcome.err);
  CHECK(has(outcome.out, "--target aruco:4x4_50:10-17:0.05"));
  sandbox.prepare("mkdir pages; mv page-*.png pages");
  sandbox.succeed("pages --track target --target aruco:4x4_50:all:0.05 --log log.jsonl");
  const std::string log = sandbox.read("log.jsonl");
  for (int id = 9; id <= 18; ++id) CHECK(has(log, R"("id": )" + std::to_string(id) + ",") == (id >= 10 && id <= 17));
  const std::vector<LogLine> pages = sandbox.read_log("log.jsonl");
  CHECK(pages.size() == 2);
  CHECK(norm(pages[0].corners.at(2) - pages[0].corners.at(0) - Vec2{250, 250}) < 1.5F);
}

TEST_CASE("an AprilTag stands as AprilTag's own library draws it") {
  std::string cells;
  for (const Rgba colour : marker_target({"36h11", 0, 0}, 0.1F, 1).rgba) cells += luma(colour) == 0 ? '#' : '.';
  // The first two rows of bits, with the border.
  CHECK(cells.substr(8, 16) == "#..#.#.###...#.#");
}

TEST_CASE("a printed picture has its true size, upright and in its colours") {
  const Sandbox sandbox;
  sandbox.write("my.png", app::Picture{2, 3, {kMagenta, kGreen, kGreen, kGreen, kGreen, kGreen}});
  sandbox.ffmpeg("-i my.png -vf scale=200:300:flags=neighbor+full_chroma_inp my-big.png");
  const Outcome outcome = sandbox.shell(
      "orrery target my-big.png:0.12 --print out.pdf --paper letter >/dev/null && pdftoppm -r 127 -png "
      "-singlefile out.pdf page && pdfinfo out.pdf && pdftotext out.pdf -");
  REQUIRE_MESSAGE(outcome.status == 0, outcome.err);
  CHECK(has(outcome.out, "612 x 792 pts"));
  CHECK(has(outcome.out, "--target my-big.png:0.12"));
  const app::Picture page = sandbox.read_image("page.png");
  const Blob corner = find_colour(page.view(), kMagenta);
  const Blob rest = find_colour(page.view(), kGreen);
  CHECK(std::abs(corner.area + rest.area - 600 * 900) < 3000);
  CHECK(norm(rest.centre - corner.centre - Vec2{180, 360}) < 2);
}

TEST_CASE("what cannot be graded or printed is refused, and nothing is written") {
  const Sandbox sandbox;
  sandbox.write("text.png", "no picture");
  for (const auto& [arguments, status, cause] :
       {std::tuple{"absent.png", 1, "absent.png: No such file"},
        {"text.png", 1, "text.png: "},
        {"builtin:wide", 2, "the width must be in metres"},
        {"chessboard:9x6", 2, "give the inner corners"},
        {"aruco:4x4_50:50:0.05", 2, "one from 0 to 49"},
        {"aruco:4x4_50:7:50", 2, "must be in metres"},
        {"apriltag:41h12:all:0.1", 2, "'41h12' is not one of 16h5, 25h9, 36h10, 36h11"},
        {"apriltag:36h11:0.1", 2, "give the dictionary"},
        {"builtin --print out.png", 2, "must end in .pdf"},
        {"builtin --print absent/out.pdf", 1, "cannot be written"},
        {"builtin:0.3 --print out.pdf", 1, "do not fit a4 paper; give a width of at most 0.2426 m, or --paper a3"},
        {"chessboard:9x6:0.04 --print out.pdf", 1, "give squares of at most 0.026 m, or --paper a2"}}) {
    const Outcome outcome = sandbox.shell(std::string("orrery target ") + arguments);
    CHECK(outcome.status == status);
    CHECK_MESSAGE(has(outcome.err, cause), outcome.err);
    CHECK_FALSE(std::filesystem::exists(sandbox / "out.pdf"));
  }
  CHECK(sandbox.shell("orrery target builtin:0.2426 --print out.pdf").status == 0);
}

TEST_SUITE_END();

TEST_CASE("real pictures that track are not faulted" * doctest::test_suite("footage")) {
  const Sandbox sandbox;
  for (const char* name : {"photos/poster-cars.jpg", "photos/poster-city.jpg", "photos/poster-graffiti.jpg",
                           "cases/real-book/target.png", "cases/real-bricks/target.png"}) {
    CAPTURE(name);
    CHECK(summary(sandbox, app::shell_word(std::filesystem::absolute(data_folder()) / name)) == "good");
  }
}

}  // namespace orrery::test
