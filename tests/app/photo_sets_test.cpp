// Sets of photo files through the program: what is found, what is written, and what the files keep.
#include <doctest/doctest.h>

#include <nlohmann/json.hpp>

#include "support/program.hpp"

namespace orrery::test {
namespace {

/// Writes in/NAME.jpg for each.
void take_set(const Sandbox& sandbox, const std::vector<std::pair<std::string, float>>& yaws,
              const Camera& camera = small_camera()) {
  app::Film film(cube_room(2));
  std::filesystem::create_directory(sandbox / "in");
  for (const auto& [name, yaw] : yaws)
    sandbox.write("in/" + name + ".jpg", photograph(film, camera, {turned(yaw), {}}));
}

nlohmann::json tags_of(const Sandbox& sandbox, const std::string& file) {
  return nlohmann::json::parse(sandbox.shell("exiftool -j -n " + file).out)[0];
}

}  // namespace

TEST_SUITE_BEGIN("photos");

TEST_CASE("a folder that holds two panoramas says so, and can write each") {
  const Sandbox sandbox;
  take_set(sandbox, {{"a", 0}, {"b", 200}, {"c", 70}, {"d", 235}, {"e", 35}});
  const std::string run = "in --track rotation --log log.jsonl --trajectory path.tum --panorama out.jpg";
  const std::string said = sandbox.succeed(run).err;
  CHECK(has(said, "the photos hold 2 panoramas"));
  CHECK(has(said, "another panorama: 2 photos (b.jpg, d.jpg)"));
  CHECK(sandbox.read_log("log.jsonl").at(1).reason == "it belongs to another panorama");
  CHECK(std::abs(degrees_between(sandbox.read_log("log.jsonl").at(2).world_from_camera.rotation, Mat3::identity()) -
                 70) < 0.5F);
  CHECK_FALSE(std::filesystem::exists(sandbox / "out-2.jpg"));

  sandbox.write("out-2.jpg", std::string("mine"));
  CHECK(has(sandbox.orrery(run + " --all-panoramas").err, "out-2.jpg: it is not a panorama that Orrery wrote"));
  CHECK(sandbox.read("out-2.jpg") == "mine");
  CHECK_FALSE(has(sandbox.succeed(run + " --all-panoramas --overwrite").err, "warning"));
  CHECK(sandbox.read_image("out-2.jpg").width < sandbox.read_image("out.jpg").width);
  CHECK(has(sandbox.read("log.jsonl"), R"("map": 1)"));
  CHECK(std::ranges::count(sandbox.read("path.tum"), '\n') == 3);

  sandbox.succeed("in/d.jpg in/b.jpg --panorama listed.jpg");
  CHECK(std::abs(sandbox.read_image("listed.jpg").width - sandbox.read_image("out-2.jpg").width) < 12);
  CHECK(sandbox.orrery("in/d.jpg in/b.jpg --record out.mp4").status == 2);
  CHECK(sandbox.orrery("in/d.jpg clip.mp4 --panorama listed.jpg").status == 2);
}

TEST_CASE("a panorama keeps the date, the place, the camera and the profile in each format, and nothing of one photo") {
  const Sandbox sandbox;
  take_set(sandbox, {{"1", 0}, {"2", 35}});
  sandbox.prepare(
      "for i in 1 2; do vips icc_transform in/$i.jpg p3.jpg[Q=98] p3 --input-profile srgb; mv p3.jpg in/$i.jpg; done");
  sandbox.exiftool(
      "-Make='A & <B>' -Model='Eye \"1\"' -DateTimeOriginal='2024:05:06 07:08:09' -GPSLatitude=33.5 -GPSLatitudeRef=S "
      "-GPSLongitude=70.25 -GPSLongitudeRef=W -FocalLengthIn35mmFormat=27 -ExposureTime=0.01 -SerialNumber=7 in");
  sandbox.exiftool("-DateTimeOriginal='2024:05:06 07:08:01' in/2.jpg");
  const nlohmann::json photo = tags_of(sandbox, "in/1.jpg");
  for (const std::string name : {"out.jpg", "out.png", "out.tif"}) {
    INFO(name);
    for (int again = 0; again < 2; ++again) sandbox.succeed("in --crop --panorama " + name);
    const nlohmann::json tags = tags_of(sandbox, name);
    for (const char* kept : {"Make", "Model", "GPSPosition", "ProfileDescription"})
      CHECK(tags.value(kept, "none") == photo[kept].get<std::string>());
    CHECK(tags.value("DateTimeOriginal", "") == "2024:05:06 07:08:01");
    CHECK_FALSE(tags.contains("FocalLengthIn35mmFormat"));
    CHECK_FALSE(tags.contains("ExposureTime"));
    CHECK_FALSE(tags.contains("SerialNumber"));
    sandbox.prepare("exiftool -gps:all= '-xmp:gps*=' -o bare-%f.%e " + name);
    CHECK_FALSE(tags_of(sandbox, "bare-" + name).contains("GPSPosition"));
    CHECK(tags.value("CroppedAreaImageWidthPixels", 0) == sandbox.read_image(name).width);
  }
  CHECK(has(sandbox.shell("exiftool -EXIF:Model -GPS:GPSLatitudeRef out.jpg").out, "South"));
  CHECK(sandbox.read_image("out.tif").rgba == sandbox.read_image("out.png").rgba);

  // Photos in two profiles are both taken to sRGB.
  take_set(sandbox, {{"1", 0}});
  sandbox.succeed("in --fov 70 --panorama mixed.png");
  CHECK_FALSE(tags_of(sandbox, "mixed.png").contains("ProfileDescription"));
  take_set(sandbox, {{"2", 35}});
  sandbox.succeed("in --fov 70 --panorama plain.png");
  CHECK(mean_difference(sandbox.read_image("mixed.png"), sandbox.read_image("plain.png")) < 2.5);
}

TEST_CASE("large photos in any orientation give a panorama as detailed as they are, which may lie among them") {
  const Sandbox sandbox;
  const Camera camera = Camera::from_field_of_view(2200, 1400, 70 * kDegree);
  take_set(sandbox, {{"1", 0}, {"2", 35}}, camera);
  const std::string run = "in --fov 70 --panorama ";
  sandbox.succeed(run + "plain.jpg");
  CHECK(std::abs(tags_of(sandbox, "plain.jpg").value("FullPanoWidthPixels", 0.0F) - 2 * kPi * camera.fx) < 2);
  sandbox.prepare(
      "vips rot in/1.jpg t.jpg[Q=95] d90; mv t.jpg in/1.jpg; vips rot in/2.jpg t.jpg[Q=95] d180; mv t.jpg in/2.jpg");
  sandbox.exiftool("-n -Orientation=8 in/1.jpg");
  sandbox.exiftool("-n -Orientation=3 in/2.jpg");
  sandbox.succeed(run + "in/out.jpg");
  CHECK(has(sandbox.succeed(run + "in/out.jpg").err,
            "in/out.jpg: it is left out of the panorama, since it is a panorama"));
  CHECK(mean_difference(sandbox.read_image("in/out.jpg"), sandbox.read_image("plain.jpg")) < 2);
  CHECK(has(sandbox.orrery(run + "in/1.jpg --overwrite").err, "it is an input"));
}

TEST_CASE("a set that is past a limit, or damaged, is refused by name, and an earlier panorama stays") {
  const Sandbox sandbox;
  take_set(sandbox, {{"1", 0}, {"2", 35}});
  sandbox.succeed("in --panorama out.jpg");
  const std::string before = sandbox.read("out.jpg");
  const auto refused = [&](const Outcome& outcome, const std::string& cause) {
    CHECK(outcome.status == 1);
    CHECK_MESSAGE(has(outcome.err, cause), outcome.err);
    CHECK(sandbox.read("out.jpg") == before);
    CHECK(sandbox.shell("ls out*").out == "out.jpg\n");
  };
  refused(sandbox.orrery("in --panorama out.jpg --panorama-width 400000"), "a side can have at most 65500");
  for (const std::string name : {"out.jpg", "out.png", "out.tif"})
    refused(sandbox.shell("ulimit -f 20; orrery in --headless --backend cpu --panorama " + name),
            name + ": File too large");
  sandbox.write("in/3.pgm", std::string("P5 20000 11000 255\n"));
  refused(sandbox.orrery("in --panorama out.jpg"),
          "in/3.pgm: it is 20000x11000, and a photo can have at most 210 megapixels");
  sandbox.prepare("rm in/3.pgm; head -c 9000 in/2.jpg > in/3.jpg");
  refused(sandbox.orrery("in --panorama out.jpg"), "in/3.jpg: it is damaged or cut short");
  sandbox.write("in/3.jpg", mosaic(1));
  refused(sandbox.orrery("in/1.jpg in/3.jpg --log log.jsonl --panorama out.jpg"),
          "no two of the photos could be matched");
  for (const LogLine& line : sandbox.read_log("log.jsonl")) CHECK(line.state == "lost");
}

TEST_CASE("a video's panorama is as detailed as its frames, and a video over a plane gives a mosaic") {
  const Sandbox sandbox;
  sandbox.write("map.png", mosaic(5, 1500, 400));
  sandbox.ffmpeg("-loop 1 -i map.png -vf 'crop=480:360:n*17:20' -frames:v 60 -pix_fmt yuv420p -crf 12 slide.mp4");
  CHECK_FALSE(has(sandbox.succeed("slide.mp4 --track flat --crop --panorama flat.png").err, "warning"));
  const app::Picture flat = sandbox.read_image("flat.png");
  CHECK(std::abs(flat.width - (480 + 59 * 17)) < 10);
  CHECK(std::abs(flat.height - 360) < 8);

  std::vector<std::pair<std::string, float>> yaws;
  yaws.reserve(10);
  for (int i = 0; i < 10; ++i) yaws.emplace_back(std::to_string(i), 4 * static_cast<float>(i));
  take_set(sandbox, yaws);
  sandbox.ffmpeg("-i in/%d.jpg -crf 12 pan.mp4");
  sandbox.succeed("pan.mp4 --fov 70 --panorama pan.tif");
  CHECK(std::abs(tags_of(sandbox, "pan.tif").value("FullPanoWidthPixels", 0.0F) - 2 * kPi * small_camera().fx) < 2);
}

TEST_SUITE_END();

}  // namespace orrery::test
