// Folders of photos in, and tagged panoramas out, with ExifTool on the other side.
#include <doctest/doctest.h>

#include <nlohmann/json.hpp>

#include "support/program.hpp"

namespace orrery::test {
namespace {

/// Writes in/1.jpg, in/2.jpg ... from the middle of a room with a magenta mark, 100 degrees to the right and 10 up.
void take_photos(const Sandbox& sandbox, const std::vector<float>& yaws) {
  app::Film film = room_with({patch(kMagenta, turned(100, 10) * Vec3{0, 0, 1}, 0.1F)});
  std::filesystem::create_directory(sandbox / "in");
  for (std::size_t i = 0; i < yaws.size(); ++i)
    sandbox.write("in/" + std::to_string(i + 1) + ".jpg", photograph(film, small_camera(), {turned(yaws[i]), {}}));
}

float first_focal(const Sandbox& sandbox, const std::string& source) {
  return nlohmann::json::parse(sandbox.succeed(source + " --track rotation --max-frames 1 --log -").out)["focal"];
}

}  // namespace

TEST_SUITE_BEGIN("photos");

TEST_CASE("ExifTool reads where a panorama lies, and a pan across the back is not split") {
  const Sandbox sandbox;
  take_photos(sandbox, {0, 40, 80, 120, 160, 200, 240});
  for (const std::string name : {"out.jpg", "out.png"}) {
    sandbox.succeed("in --fov 70 --panorama-width 1440 --panorama " + name);
    const nlohmann::json tags =
        nlohmann::json::parse(sandbox.shell("exiftool -j -validate -XMP-GPano:all " + name).out)[0];
    const app::Picture picture = sandbox.read_image(name);
    INFO(tags.dump());
    CHECK(tags["Validate"] == "OK");
    CHECK(tags["ProjectionType"] == "equirectangular");
    CHECK(tags["FullPanoWidthPixels"] == 1440);
    CHECK(tags["FullPanoHeightPixels"] == 720);
    CHECK(tags["CroppedAreaImageWidthPixels"] == picture.width);
    CHECK(tags["CroppedAreaImageHeightPixels"] == picture.height);
    CHECK(std::abs(picture.width - 4 * (240 + 70)) <= 2);
    const Vec2 corner = to_vec2(tags["CroppedAreaLeftPixels"], tags["CroppedAreaTopPixels"]);
    CHECK(norm(corner + find_colour(picture.view(), kMagenta).centre - Vec2{719.5F - 4 * 20, 359.5F - 4 * 10}) < 1);
  }
}

TEST_CASE("a given field of view that does not close the turn is doubted") {
  const Sandbox sandbox;
  take_photos(sandbox, {0, 40, 80, 120, 160, 200, 240, 280, 320});
  const std::string right = sandbox.succeed("in --fov 70").err;
  CHECK(has(right, "closes a full turn"));
  CHECK_FALSE(has(right, "warning"));
  const std::string near = sandbox.succeed("in --fov 70.5").err;
  CHECK(has(near, "closes a full turn"));
  CHECK(has(near, "a full turn missed its start by"));
  CHECK(has(sandbox.succeed("in --fov 73").err, "a full turn missed its start by"));
}

TEST_CASE("a photo's EXIF tags give the first focal length") {
  const Sandbox sandbox;
  take_photos(sandbox, {0});
  const float guess = first_focal(sandbox, "in");
  sandbox.exiftool(
      "-FocalLength=6 -FocalPlaneXResolution=2500 -FocalPlaneResolutionUnit=cm -ExifImageWidth=1280 "
      "-ExifImageHeight=720 in");
  CHECK(first_focal(sandbox, "in") == doctest::Approx(750));
  sandbox.exiftool("-FocalLengthIn35mmFormat=27 in");
  for (const char* source : {"in", "in/1.jpg"}) CHECK(first_focal(sandbox, source) == doctest::Approx(458.23));
  sandbox.exiftool("-FocalLengthIn35mmFormat=60000 in");
  CHECK(first_focal(sandbox, "in") == guess);
}

TEST_CASE("photos are turned by their EXIF orientation, even if one is tagged the wrong way") {
  const Sandbox sandbox;
  take_photos(sandbox, {40, 75, 110, 145});
  const std::string run = "in --fov 70 --panorama-width 720 --panorama ";
  sandbox.succeed(run + "plain.png");
  for (const char* name : {"1", "2", "3", "4"})
    sandbox.ffmpeg(std::string("-i in/") + name + ".jpg -vf transpose=cclock -q:v 2 turned" + name + ".jpg");
  REQUIRE(sandbox.shell("for i in 1 2 3 4; do mv turned$i.jpg in/$i.jpg; done").status == 0);
  sandbox.exiftool("-n -Orientation=6 in/1.jpg in/2.jpg in/4.jpg");
  CHECK_FALSE(has(sandbox.succeed(run + "tagged.png").err, "warning"));
  CHECK(has(sandbox.succeed("in --log log.jsonl").err,
            "in/3.jpg: it is 360x640, and the other images are 640x360, so it is turned"));
  CHECK(mean_difference(sandbox.read_image("tagged.png"), sandbox.read_image("plain.png")) < 2);
}

TEST_CASE("stray photos of any size are left out, by name") {
  const Sandbox sandbox;
  take_photos(sandbox, {40, 75, 110});
  const std::string run = "in --fov 70 --panorama-width 720 --log log.jsonl --panorama ";
  CHECK_FALSE(has(sandbox.succeed(run + "plain.png").err, "warning"));
  sandbox.write("in/0.jpg", mosaic(1, 300, 200));
  sandbox.write("in/2a.jpg", mosaic(2, 640, 360));
  const std::string warnings = sandbox.succeed(run + "strays.png").err;
  CHECK(has(warnings, "in/0.jpg: it is 300x200, and the other images are 640x360"));
  CHECK(has(warnings, "in/0.jpg: it is left out of the panorama"));
  CHECK(has(warnings, "in/2a.jpg: it is left out of the panorama"));
  CHECK_FALSE(has(warnings, "in/3.jpg"));
  CHECK(sandbox.read_log("log.jsonl").size() == 5);
  CHECK(mean_difference(sandbox.read_image("strays.png"), sandbox.read_image("plain.png")) < 0.5);
}

TEST_SUITE_END();

}  // namespace orrery::test
