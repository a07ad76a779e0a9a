// What is drawn, against where geometry says that it must be.
#include <doctest/doctest.h>

#include <algorithm>

#include "formats/calibration.hpp"
#include "support/environment.hpp"
#include "support/models.hpp"

namespace orrery::test {
namespace {

Vec2 centre_of(const app::Picture& picture, Rgba colour) {
  const Blob blob = find_colour(picture.view(), colour);
  REQUIRE(blob.area > 10);
  return blob.centre;
}

}  // namespace

TEST_SUITE_BEGIN("program");

TEST_CASE("an asymmetric model stands where it must, with depth, and bends with the lens") {
  Camera camera = small_camera();
  std::string options;
  SUBCASE("through a pinhole") {}
  SUBCASE("through a barrel lens") { camera.lens = wide_camera().lens; }
  SUBCASE("copied through the host") { options = " --no-sharing"; }
  const Sandbox sandbox;
  // The second view has the poster near the frame's edge, where a lens bends most.
  const std::vector<Rigid> poses{facing(0.5F, 20, 15, 10), {turned(-15, 0, 2), {0, 0, -0.55F}}};
  const std::vector<app::Picture> frames = film_poster(sandbox, camera, poses);
  // The blue tile comes last, and lies under the other two.
  const Tile left{{-0.08F, 0.03F, -0.05F}, 0.02F, kMagenta};
  const Tile high{{0.06F, 0.09F, 0.03F}, 0.02F, kGreen};
  const Tile ground{{0.02F, 0, 0}, 0.26F, kBlue};
  write_model(sandbox, "model.gltf", tiles_gltf({left, high, ground}));
  sandbox.succeed(std::string("in --model model.gltf --model-scale 1 --no-shadow --frames out") + kPosterOptions +
                  options);

  for (int i = 0; i < 2; ++i) {
    CAPTURE(i);
    const app::Picture drawn = sandbox.read_image("out/00000" + std::to_string(i) + ".png");
    for (const Tile& tile : {left, high})
      CHECK(norm(centre_of(drawn, tile.colour) - pixel_of(camera, poses[i], tile.centre)) < 0.6F);
    // Along the ground's long edges: 2 px inside is the model, and 2 px outside is the video, untouched.
    for (const Vec3 edge : {Vec3{1, 0, -1}, Vec3{1, 0, 0}, Vec3{1, 0, 1}, Vec3{0, 0, 1}, Vec3{-1, 0, 1}, Vec3{-1, 0, 0},
                            Vec3{0, 0, -1}}) {
      const Vec2 pixel = pixel_of(camera, poses[i], ground.centre + (ground.side / 2) * edge);
      const Vec2 outwards = pixel - pixel_of(camera, poses[i], ground.centre);
      const Vec2 step = (2.2F * norm(edge) / norm(outwards)) * outwards;
      CHECK(colour_at(drawn, pixel - step) == kBlue);
      CHECK(colour_at(drawn, pixel + step) == colour_at(frames[i], pixel + step));
    }
  }
}

TEST_CASE("through a fisheye, a rectangle lies where the lens shows it, with sharp edges from the middle to the rim") {
  constexpr int kGrain = 6;  // Levels. The model gets the frame's, and this lens makes the walls as fine as grain.
  const Sandbox sandbox;
  const Camera camera = fisheye_camera();
  // The strip lies on the poster's plane and runs from side to side, or off to one corner, or past the camera.
  const std::vector<Rigid> poses{facing(0.25F, 0, 0), facing(0.25F, 0, 0, 25), {turned(-40, 10, -5), {0, 0, -0.22F}}};
  const std::vector<app::Picture> frames = film_poster(sandbox, camera, poses);
  std::vector<Tile> strip;
  for (int i = -6; i <= 6; ++i) strip.push_back({{0.19F * static_cast<float>(i), 0, 0}, 0.2F, kBlue});
  const Vec2 half{6 * 0.19F + 0.1F, 0.1F};
  write_model(sandbox, "model.gltf", tiles_gltf(strip));
  sandbox.succeed(std::string("in --model model.gltf --model-scale 1 --frames out --save-camera saved.yml") +
                  kPosterOptions);
  CHECK(sandbox.read("saved.yml") == app::format_calibration(camera));

  for (std::size_t i = 0; i < poses.size(); ++i) {
    const app::Picture drawn = sandbox.read_image("out/00000" + std::to_string(i) + ".png");
    const auto on_strip = [&](Vec2 pixel) {
      const Vec3 ray = poses[i].rotation * to_ray(camera.from_pixel(pixel));
      const Vec3 hit = poses[i].translation - (poses[i].translation.z / ray.z) * ray;
      return ray.z > 0 && std::abs(hit.x) < half.x && std::abs(hit.y) < half.y;
    };
    // A pixel that is 1.5 px from the outline is all model, or all video.
    int covered = 0;
    int wrong = 0;
    for (int at = 0; at < camera.width * camera.height; ++at) {
      const Vec2 pixel = to_vec2(at % camera.width, at / camera.width);
      if (norm(camera.from_pixel(pixel)) > 9) continue;
      int inside = 0;
      for (int k = 0; k < 9; ++k) inside += on_strip(pixel + 1.5F * to_vec2(k % 3 - 1, k / 3 - 1)) ? 1 : 0;
      covered += inside == 9 ? 1 : 0;
      const auto is_blue = [&](int c) { return std::abs(channel(drawn.rgba[at], c) - channel(kBlue, c)) <= kGrain; };
      wrong += (inside == 9 && !(is_blue(0) && is_blue(1) && is_blue(2))) ||
                       (inside == 0 && drawn.rgba[at] != frames[i].rgba[at])
                   ? 1
                   : 0;
    }
    CAPTURE(i);
    CHECK(covered > 40'000);
    CHECK(wrong == 0);
  }
}

TEST_CASE("a texture lies the right way round, in its own colours") {
  const Sandbox sandbox;
  const Rigid pose = facing(0.5F, 0, 0);
  film_poster(sandbox, small_camera(), {pose});
  const Rgba brown = pack_rgba(150, 90, 40);
  sandbox.write("texture.png", app::Picture{2, 2, {brown, kGreen, kBlue, kMagenta}});
  nlohmann::json model = tiles_gltf({{{}, 0.2F, pack_rgba(255, 255, 255)}});
  add_texture(model, "texture.png");
  write_model(sandbox, "model.gltf", model);
  sandbox.succeed(std::string("in --model model.gltf --model-scale 1 --frames out") + kPosterOptions);
  const app::Picture drawn = sandbox.read_image("out/000000.png");
  CHECK(norm(centre_of(drawn, kGreen) - pixel_of(small_camera(), pose, {0.05F, 0, -0.05F})) < 0.6F);
  CHECK(colour_at(drawn, pixel_of(small_camera(), pose, {-0.05F, 0, -0.05F})) == brown);
}

TEST_CASE("a model moves with the frames' time, and leaves no trail") {
  const Sandbox sandbox;
  const Rigid pose = facing(0.6F, 10, 10);
  film_poster(sandbox, small_camera(), {pose, pose, pose});
  nlohmann::json model = tiles_gltf({{{}, 0.03F, kMagenta}});
  add_slide(model);
  write_model(sandbox, "model.gltf", model);
  sandbox.succeed(std::string("in --model model.gltf --model-scale 1 --frames out") + kPosterOptions);
  CHECK(norm(centre_of(sandbox.read_image("out/000002.png"), kMagenta) - pixel_of(small_camera(), pose, {0.2F, 0, 0})) <
        0.6F);
}

TEST_CASE("with no target in view, the model hangs ahead of the first camera, fixed to the scene") {
  const Sandbox sandbox;
  const Camera camera = small_camera();
  const Mat3 turn = turned(12, -5, 8);
  const std::vector<app::Picture> frames =
      film_poster(sandbox, camera, {{turned(90), {1, 0, 0}}, {turned(90) * turn, {1, 0, 0}}});
  write_model(sandbox, "model.gltf", tiles_gltf({{{}, 0.03F, kMagenta}}));
  sandbox.succeed("in --camera camera.yml --model model.gltf --model-scale 1 --frames out");
  const Vec2 first = centre_of(sandbox.read_image("out/000000.png"), kMagenta);
  CHECK(std::abs(first.x - camera.cx) < 1);
  CHECK(norm(centre_of(sandbox.read_image("out/000001.png"), kMagenta) -
             project_anyway(camera, to_ray(camera.from_pixel(first)) * turn)) < 0.8F);

  // Someone who names a target waits for that target.
  sandbox.succeed(std::string("in --frames out") + kPosterOptions);
  CHECK(sandbox.read_image("out/000001.png").rgba == frames[1].rgba);
}

TEST_CASE("each target carries its own model, and one in the hand leaves the panorama still") {
  const Sandbox sandbox;
  const Camera camera = small_camera();
  film_poster(sandbox, camera, {});
  sandbox.write("second.png", mosaic(2));
  write_model(sandbox, "first.gltf", tiles_gltf({{{}, 0.05F, kMagenta}}));
  write_model(sandbox, "second.gltf", tiles_gltf({{{}, 0.05F, kGreen}}));
  const Rigid fixed{turned(-15), {-0.25F, 0, 0.8F}};
  const auto held = [](int i) {
    const auto t = static_cast<float>(i);
    return Rigid{turned(5 * t, 10, 4 * t), {0.1F + 0.02F * t, 0, 0.55F}};
  };
  std::filesystem::create_directory(sandbox / "hand");
  for (int i = 0; i < 5; ++i) {
    app::Film film = room_with({poster(mosaic(1), held(i)), poster(mosaic(2), fixed)});
    sandbox.write("hand/" + std::to_string(i) + ".png", photograph(film, camera, {Mat3::identity(), {}}));
  }
  const std::string run = std::string("hand") + kPosterOptions + "--target second.png:0.3 --panorama-width 1024 ";
  sandbox.succeed(run + "--model first.gltf --model second.gltf --model-scale 1 --frames out --panorama all.png");
  for (int i = 0; i < 5; ++i) {
    const app::Picture drawn = sandbox.read_image("out/00000" + std::to_string(i) + ".png");
    CHECK(norm(centre_of(drawn, kMagenta) - pixel_of(camera, inverse(held(i)), {})) < 0.6F);
    CHECK(norm(centre_of(drawn, kGreen) - pixel_of(camera, inverse(fixed), {})) < 0.6F);
  }
  sandbox.succeed(run + "--max-frames 1 --panorama first.png");
  sandbox.ffmpeg("-i all.png -vf crop=iw/3:ih:0:0 left.png");
  sandbox.ffmpeg("-i first.png -vf crop=iw/3:ih:0:0 first-left.png");
  CHECK(mean_difference(sandbox.read_image("left.png"), sandbox.read_image("first-left.png")) < 0.5);
}

TEST_CASE("the window's trail shows the target, the camera's places above it, and their ellipsoids") {
  const Sandbox sandbox;
  film_poster(sandbox, small_camera(), {facing(0.6F, 10, 10), facing(0.6F, 20, 10), facing(0.6F, 30, 10)});
  sandbox.succeed(std::string("in --model none --view outside --screenshot window.png") + kPosterOptions);
  sandbox.ffmpeg("-i window.png -vf crop=978:680:292:88 trail.png");
  const app::Picture trail = sandbox.read_image("trail.png");
  const Blob outline = find_colour(trail.view(), pack_rgba(255, 214, 90));
  const Blob camera = find_colour(trail.view(), pack_rgba(255, 255, 255));
  CHECK(outline.area > 100);
  CHECK(camera.area > 30);
  CHECK(camera.centre.y < outline.centre.y - 40);
  CHECK(find_colour(trail.view(), pack_rgba(90, 255, 128)).area >= 4);
  const auto blue = std::ranges::count_if(trail.rgba, [](Rgba colour) {
    return channel(colour, 2) > channel(colour, 0) + 40 && channel(colour, 2) > channel(colour, 1);
  });
  CHECK(blue > 20);
  CHECK(blue < std::ssize(trail.rgba) / 70);  // The ellipsoids grow with the view, and must stay a small part of it.
}

TEST_CASE("the whole window is drawn offscreen: panels, the AR view with its markers, and the panorama") {
  const Sandbox sandbox;
  const Camera camera = small_camera();
  const Rigid pose = facing(0.6F, 0, 0);
  const Vec3 spot{0.3F, -0.12F, 0};
  app::Film film =
      room_with({poster(mosaic(1)), {{1, 1, {kMagenta}}, spot - Vec3{0.02F, 0.02F, 0}, {0.04F, 0, 0}, {0, 0.04F, 0}}});
  film_poster(sandbox, camera, {});
  sandbox.write("frame.png", photograph(film, camera, pose));
  const Vec3 ray = inverse(pose) * spot;
  const float across = 35 * kDegree;
  const float down = std::atan(180 / camera.fy);

  // Where the spot must be in each projection, as a share of the half width and half height of what was seen.
  for (const auto& [projection, share, aspect] :
       {std::tuple{"sphere", Vec2{std::atan2(ray.x, ray.z) / across, std::asin(ray.y / norm(ray)) / down},
                   across / down},
        {"cylinder",
         {std::atan2(ray.x, ray.z) / across, ray.y / std::hypot(ray.x, ray.z) / std::tan(down)},
         across / std::tan(down)},
        {"plane", {ray.x / ray.z / std::tan(across), ray.y / ray.z / std::tan(down)}, 16.0F / 9}}) {
    const Outcome outcome = sandbox.succeed(
        std::string("frame.png --model none --screenshot window.png --projection ") + projection + kPosterOptions);
    if (backend() == "cuda") CHECK(outcome.err.find("through shared memory") != std::string::npos);
    const app::Picture window = sandbox.read_image("window.png");
    REQUIRE(window.width == 1280);
    const auto rows = [&](int top, int height) {
      return app::PictureView{1280, height, &window.rgba.at(std::size_t{1280} * top)};
    };

    CHECK(colour_at(window, {5, 850}) == pack_rgba(25, 28, 36));   // The panel,
    CHECK(colour_at(window, {14, 150}) == pack_rgba(48, 54, 70));  // and its first button.
    const auto in_view = [&](Vec3 point) {
      return Vec2{305, 46} + rescale_pixel(project_anyway(camera, inverse(pose) * point), 952.0F / 640);
    };
    CHECK(norm(find_colour(rows(0, 582), kMagenta).centre - in_view(spot)) < 1.5F);
    CHECK(colour_at(window, in_view({kPosterWidth / 2, 0.05F, 0})) == pack_rgba(255, 214, 90));
    CHECK(colour_at(window, in_view({0.04F, 0, 0})) == pack_rgba(255, 70, 70));
    const Vec2 expected = Vec2{780.5F, 89.5F} + 90 * Vec2{aspect * share.x, share.y};
    CHECK(norm(find_colour(rows(588, 180), kMagenta).centre - expected) < 1.5F);
  }
}

TEST_SUITE_END();

}  // namespace orrery::test
