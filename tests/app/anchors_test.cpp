// Models on anchors, as the program draws them.
#include <doctest/doctest.h>
#include <fmt/format.h>

#include "formats/calibration.hpp"
#include "support/models.hpp"
#include "support/walks.hpp"

namespace orrery::test {
namespace {

constexpr int kJoltedFrames = 44;
constexpr float kReadout = 0.03F;
constexpr Vec3 kMarkedPoint{0.25F, 2, 1.45F};  // Low in the frame, where the shutter is late.

Rigid jolted(float frame) {
  return {turned(3.5F * std::sin(0.45F * frame), -30 + std::sin(0.3F * frame)), {0.02F * frame - 0.4F, 1, 0}};
}

Camera zoomed_at(int frame) {
  return BundleLens{small_camera()}.zoomed(std::exp(0.012F * static_cast<float>(std::max(frame - 26, 0))));
}

Rigid pose_of_row(int frame, float row) {
  return jolted(static_cast<float>(frame) + 30 * kReadout * (row / static_cast<float>(small_camera().height) - 0.5F));
}

Vec2 marked_pixel(int frame, bool rolling = true) {
  Vec2 pixel{0, 180};
  for (int round = 0; round < (rolling ? 6 : 1); ++round)
    pixel = project_anyway(zoomed_at(frame), inverse(pose_of_row(frame, pixel.y)) * kMarkedPoint);
  return pixel;
}

void film_jolts(const Sandbox& sandbox) {
  constexpr int kRows = 2;  // That are exposed together.
  app::Film film(cube_room(2));
  std::filesystem::create_directories(sandbox / "in");
  for (int i = 0; i < kJoltedFrames; ++i) {
    Camera band = zoomed_at(i);
    app::Picture picture{band.width, band.height,
                         std::vector<Rgba>(static_cast<std::size_t>(band.width) * band.height)};
    band.height = kRows;
    for (int row = 0; row < picture.height; row += kRows, band.cy -= kRows)
      film.photograph(band, pose_of_row(i, static_cast<float>(row) + 0.5F),
                      {&picture.rgba.at(static_cast<std::size_t>(row) * band.width), band.width, kRows});
    sandbox.write(fmt::format("in/{}.png", i + 1), picture);
  }
  sandbox.ffmpeg("-framerate 30 -i in/%d.png -crf 10 -pix_fmt yuv420p in.mp4");
}

}  // namespace

TEST_SUITE_BEGIN("program");

TEST_CASE("a drawn model sits on its anchor's pixel through a zoom and a rolling shutter, solved and in one pass") {
  constexpr int kPlacedAt = 20;
  constexpr float kBlobError = 0.75F;  // A blob of whole pixels has its centre up to half a pixel off, in x and in y.
  const Sandbox sandbox;
  film_jolts(sandbox);
  write_model(sandbox, "tile.gltf", tiles_gltf({{{}, 0.03F, kMagenta}}));
  const Vec2 chosen = marked_pixel(kPlacedAt);
  const std::string options =
      fmt::format("in.mp4 --anchor {}:{},{} --model tile.gltf --model-scale 1 ", kPlacedAt, chosen.x, chosen.y);
  const std::string said = sandbox.succeed(options + "--frames solved --final-log final.jsonl").err;
  CHECK(has(said, "the focal length changes"));
  CHECK(has(said, "the shutter rolls"));
  sandbox.succeed(options + "--frames live --one-pass --log log.jsonl");
  const auto drawn = [&](const char* folder, int frame) {
    return find_colour(sandbox.read_image(fmt::format("{}/{:06}.png", folder, frame)).view(), kMagenta);
  };
  const std::vector<LogLine> solved = sandbox.read_log("final.jsonl");
  const std::vector<LogLine> live = sandbox.read_log("log.jsonl");
  float shutter_px = 0;
  for (int i = 0; i < kJoltedFrames; ++i) {
    CAPTURE(i);
    shutter_px = greater(shutter_px, norm(marked_pixel(i) - marked_pixel(i, false)));
    const Blob blob = drawn("solved", i);
    CHECK(norm(blob.centre - marked_pixel(i)) < 0.8F);
    CHECK(norm(blob.centre - solved.at(i).anchor_pixels.at(0)) < kBlobError);
    const Blob at_once = drawn("live", i);
    CHECK((at_once.area > 0) == (i >= kPlacedAt));
    if (i < kPlacedAt) continue;
    CHECK(norm(at_once.centre - marked_pixel(i)) < 2);
    CHECK(norm(at_once.centre - live.at(i).anchor_pixels.at(0)) < kBlobError);
  }
  CHECK(shutter_px > 2);
  CHECK(drawn("solved", kJoltedFrames - 1).area > 1.2 * drawn("solved", 26).area);
}

TEST_CASE("a warning names an anchor of untold depth, and a crop that glTF lacks") {
  const Sandbox sandbox;
  Camera camera = small_camera();
  camera.cx += 40;
  sandbox.write("camera.yml", app::format_calibration(camera));
  // A blank band that is wider than the view has only edges that run along the camera's way.
  app::Film film =
      room_with({{patch(pack_rgba(250, 250, 250), {0, 0, 1}, 1).picture, {-2, -0.35F, 1.5F}, {4, 0, 0}, {0, 0.4F, 0}}});
  for (int i = 0; i < 20; ++i) {
    const Rigid pose{Mat3::identity(), {0.015F * static_cast<float>(i) - 0.4F, 0, 0}};
    sandbox.write(fmt::format("in/{}.png", i + 1), photograph(film, camera, pose));
  }
  const std::string said =
      sandbox.succeed("in --camera camera.yml --anchor 10:320,130 --anchor 10:320,300 --export-gltf shot.glb").err;
  CHECK(has(said, "does not tell how far away the anchor at 10:320,130 is"));
  CHECK_FALSE(has(said, "10:320,300"));
  CHECK(has(said, "shot.glb: glTF has no lens shift, so move a render by 40,0 px"));
}

TEST_CASE("a warning says so if the place that was chosen for the model is seldom in view") {
  const Sandbox sandbox;
  app::Film film(cube_room(2));
  const Camera camera = Camera::from_field_of_view(320, 180, 60 * kDegree);
  for (int i = 0; i < 24; ++i)
    sandbox.write(fmt::format("in/{}.png", i + 1), photograph(film, camera, {turned(4 * static_cast<float>(i)), {}}));
  const std::string options = "in --fov 60 --no-occlusion --no-shadow --frames out";
  CHECK(has(sandbox.succeed(options).err, "the place that was chosen for the model is in view in only 8 frames"));
  CHECK_FALSE(has(sandbox.succeed(options + " --max-frames 10").err, "warning"));
}

TEST_CASE("each anchor has its model, and one that cannot be is refused") {
  const Sandbox sandbox;
  film_poster(sandbox, small_camera(), {facing(0.5F, 0, 0), facing(0.5F, 0, 0)});
  write_model(sandbox, "magenta.gltf", tiles_gltf({{{}, 0.03F, kMagenta}}));
  write_model(sandbox, "green.gltf", tiles_gltf({{{}, 0.03F, kGreen}}));
  sandbox.succeed(std::string("in") + kPosterOptions +
                  "--anchor 1:60,300 --anchor 0:580,300 --model magenta.gltf --model none --model green.gltf "
                  "--model-scale 1 --frames out");
  const app::Picture first = sandbox.read_image("out/000000.png");
  CHECK(norm(find_colour(first.view(), kMagenta).centre - Vec2{319.5F, 179.5F}) < 1);
  CHECK(norm(find_colour(first.view(), kGreen).centre - Vec2{580, 300}) < 1);

  std::string seventeen;
  for (int i = 0; i < 17; ++i) seventeen += " --anchor 0:9,9";
  const auto refused = [&](const std::string& options, int status, const char* cause) {
    const Outcome outcome = sandbox.orrery("in " + options);
    return outcome.status == status && has(outcome.err, cause);
  };
  for (const char* text : {"1", "1:2", "1:2,3,4", "a:2,3", "=-1:2,3", "1.5:2,3", "1:nan,3"})
    CHECK_MESSAGE(refused(std::string("--anchor") + (text[0] == '=' ? "" : " ") + text, 2, "give a frame"), text);
  CHECK(refused("--anchor 0:640,9", 2, "outside the frame, which is 640x360"));
  CHECK(refused(seventeen, 2, "at most 16"));
  CHECK(refused("--anchor 0:9,9 --track target", 2, "--track target"));
  CHECK(refused("--anchor 2:9,9", 1, "--anchor names frame 2, and the last was 1"));
}

TEST_SUITE_END();

}  // namespace orrery::test
