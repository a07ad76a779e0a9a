// Images and videos as content, upright models, and animations.
#include <doctest/doctest.h>

#include <algorithm>

#include "formats/gltf_scene.hpp"
#include "media/model_file.hpp"
#include "media/video_player.hpp"
#include "model/pose.hpp"
#include "session/contents.hpp"
#include "support/studio.hpp"

namespace orrery::test {
namespace {

/// Frame n has the red level 20 n + 20. Its right half is transparent, if the format allows that.
void write_counting_video(const Sandbox& sandbox, int rate, int frames, const std::string& output) {
  sandbox.ffmpeg("-f lavfi -i \"nullsrc=s=32x16:r=" + std::to_string(rate) + ",trim=end_frame=" +
                 std::to_string(frames) + ",format=gbrap,geq=r=20*N+20:g=0:b=0:a='255*lt(X,16)'\" " + output);
}

int counted_frame(Rgba colour) { return (channel(colour, 0) - 10) / 20; }

/// On a target of 0.4 by 0.2 m.
void check_box(const app::ModelChoice& choice, const app::Placement& placement, glm::vec3 low, glm::vec3 high) {
  app::PlacedModel placed(choice, {0.4F, 0.2F});
  placed.choice.placement = placement;
  const render::Box box = render::pose_model(*choice.model, placed.content({}).target_from_model, 0, 0).box;
  CHECK(glm::distance(box.low, low) < 1e-5F);
  CHECK(glm::distance(box.high, high) < 1e-5F);
}

}  // namespace

TEST_SUITE_BEGIN("program");

TEST_CASE_FIXTURE(Studio,
                  "an image lies on the target in its own colours, with no fringe and no shadow, or stands up") {
  const Rgba own = pack_rgba(250, 120, 30);
  app::Picture image{8, 4, std::vector<Rgba>(32, 0)};
  for (int i = 0; i < 8; ++i) image.rgba.at(i / 4 * 8 + i % 4) = own;  // The top left quarter.
  sandbox.write("logo.png", app::encode_image(image.view(), app::ImageType::kPng, app::Alpha::kKeep));
  draw_file("logo.png");
  CHECK(at({-0.145F, 0, -0.07F}) == own);
  for (const Vec3 point : {Vec3{-0.1F, 0, -0.08F}, Vec3{0.1F, 0, -0.04F}, Vec3{-0.1F, 0, 0.04F}})
    CHECK(at(point) == video_at(point));
  int outside_the_mix = 0;
  for (std::size_t i = 0; i < drawn.rgba.size(); ++i) {
    for (int c = 0; c < 3; ++c)
      outside_the_mix += channel(drawn.rgba[i], c) < std::min(channel(own, c), channel(video.rgba[i], c)) - 2 ? 1 : 0;
  }
  CHECK(outside_the_mix == 0);

  draw_file("logo.png --upright floor --model-scale 0.2 --no-shadow");
  CHECK(at({-0.09F, 0.09F, 0}) == own);
  CHECK(at({0.09F, 0.09F, 0}) == video_at({0.09F, 0.09F, 0}));
}

TEST_CASE_FIXTURE(Studio, "a video is drawn by the source's time, and the exports say that they hold a still") {
  write_counting_video(sandbox, 30, 2, "-c:v qtrle clip.mov");
  const std::string said = draw_file("clip.mov --export-gltf scene.glb --export-blender shot.py", 2);
  for (const int frame : {0, 1, 2}) {
    drawn = sandbox.read_image("out/00000" + std::to_string(frame) + ".png");
    CHECK(at({-0.07F, 0, 0}) == pack_rgba(20 + 20 * (frame % 2), 0, 0));
    CHECK(at({0.07F, 0, 0}) == video_at({0.07F, 0, 0}));
  }
  for (const std::string name : {"scene.glb", "shot.py"})
    CHECK(has(said, name + ": target 0 shows only the first frame of clip.mov"));
  const render::Texture still = app::read_model(sandbox / "shot_files/target-0.glb").model->textures.at(0);
  CHECK(still.rgba.front() == pack_rgba(20, 0, 0));
  CHECK(channel(still.rgba.back(), 3) == 0);
}

TEST_CASE("a video of any kind keeps its alpha, loops, and gives one frame for one time" *
          doctest::test_suite("formats")) {
  const Sandbox sandbox;
  const std::vector<std::string> outputs{"-c:v prores_ks -pix_fmt yuva444p10le prores.mov",
                                         "-c:v libvpx-vp9 -g 4 -pix_fmt yuva420p vp9.webm",
                                         "-c:v libvpx -auto-alt-ref 0 -pix_fmt yuva420p vp8.webm",
                                         "-vf 'split[a][b];[a]palettegen[p];[b][p]paletteuse' palette.gif",
                                         "-f apng animated.png",
                                         "-g 4 -pix_fmt yuv420p opaque.mp4"};
  for (const std::string& output : outputs) {
    CAPTURE(output);
    write_counting_video(sandbox, 2, 10, output);
    const auto model = app::read_model(sandbox / output.substr(output.rfind(' ') + 1)).model;
    app::VideoPlayer player(model->video, model->textures.at(0).size, false);
    for (const double seconds : {0.0, 0.49, 0.5, 4.9, 5.0, 8.6, 3.1, 2.6, 0.7, 1004.2}) {
      CAPTURE(seconds);
      const std::shared_ptr<const render::Texture> frame = player.frame_at(seconds);
      REQUIRE(frame);
      CHECK(counted_frame(frame->rgba.front()) == static_cast<int>(2 * seconds) % 10);
      CHECK(channel(frame->rgba.front(), 3) > 245);
      CHECK((channel(frame->rgba.back(), 3) < 10) == !has(output, "opaque"));
    }
  }
  app::VideoPlayer live(sandbox / "vp9.webm", {32, 16}, true);
  CHECK_FALSE(live.frame_at(1.2));  // It did not wait.
  CHECK(eventually([&] { return live.frame_at(1.2) && counted_frame(live.frame_at(1.2)->rgba.front()) == 2; }));
}

TEST_CASE("a picture keeps its shape by its tags, and one that is of no use is refused" *
          doctest::test_suite("formats")) {
  const Sandbox sandbox;
  write_counting_video(sandbox, 30, 2, "-vf setsar=2 -c:v png wide.mov");
  check_box(app::read_model(sandbox / "wide.mov"), {}, {-0.2F, -0.05F, 0}, {0.2F, 0.05F, 0});
  sandbox.exiftool("-Rotation=90 wide.mov");
  const app::ModelChoice turned = app::read_model(sandbox / "wide.mov");
  check_box(turned, {}, {-0.025F, -0.1F, 0}, {0.025F, 0.1F, 0});
  CHECK(channel(turned.model->textures.at(0).rgba.at(15), 3) == 255);  // Its left half is now its top.

  sandbox.write("long.png", app::Picture{8193, 1, std::vector<Rgba>(8193)});
  CHECK_THROWS_WITH(app::read_model(sandbox / "long.png"), doctest::Contains("long.png: it is 8193x1, and a side"));
  sandbox.write("thing.obj", "v 0 0 0\n");
  CHECK_THROWS_WITH(app::read_model(sandbox / "thing.obj"),
                    doctest::Contains("thing.obj: not glTF, an image or a video"));
}

TEST_CASE("an upright model stands before the wall, however it is turned" * doctest::test_suite("formats")) {
  const Sandbox sandbox;
  write_model(sandbox, "tower.gltf", tiles_gltf({{{}, 1, kBlue}, {{0.5F, 4, 0}, 2, kGreen}}));
  app::ModelChoice tower =
      app::read_setup({.models = {sandbox / "tower.gltf"}, .uprights = {app::Upright::kWall}}).models.at(0);
  check_box(tower, {}, {-0.05F, -0.1F, -0.1F}, {0.05F, 0.1F, 0});
  const glm::mat3 axes(app::PlacedModel(tower, {0.4F, 0.2F}).content({}).target_from_model);
  CHECK(glm::distance(axes * glm::vec3(20, 40, 60), {1, -2, -3}) < 1e-4F);
  const float reach = 0.05F * std::sqrt(2.0F);
  check_box(tower, {.turn = kPi / 4}, {-reach, -0.1F, -2 * reach}, {reach, 0.1F, 0});
  tower.metres_per_unit = 0.1F;
  check_box(tower, {}, {-0.05F, -0.4F, -0.2F}, {0.15F, 0, 0});
  tower.upright = app::Upright::kFloor;
  check_box(tower, {}, {-0.05F, -0.1F, -0.4F}, {0.15F, 0.1F, 0});
}

TEST_CASE("each model has its own animation, and all of them play at once, also in an export" *
          doctest::test_suite("formats")) {
  const Sandbox sandbox;
  Json file = tiles_gltf({{{}, 1, kBlue}, {{}, 1, kGreen}});
  add_slide(file);
  add_animation(file, "Rise", 1, "translation", add_accessor(sandbox, file, "VEC3", {0, 0, 0, 0, 4, 0}));
  file["animations"][1]["samplers"][0]["input"] = add_accessor(sandbox, file, "SCALAR", {0, 0.4F});
  write_model(sandbox, "two.gltf", file);
  file["animations"][1]["name"] = "all";
  write_model(sandbox, "named.gltf", file);
  const auto chosen = [&](const std::vector<std::string>& animations) {
    std::vector<int> indices;
    const app::RunOptions options{.models = {sandbox / "named.gltf", sandbox / "two.gltf"}, .animations = animations};
    for (const app::ModelChoice& choice : app::read_setup(options).models) indices.push_back(choice.animation);
    return indices;
  };
  CHECK(chosen({"Rise"}) == std::vector{0, 1});
  CHECK(chosen({"all"}) == std::vector{1, render::kAllAnimations});
  CHECK(chosen({"none", "Rise", "0"}) == std::vector{render::kNoAnimation, 1, 0});
  CHECK_THROWS_AS(chosen({"Rise", "Rise"}), app::UsageError);

  const auto model = app::read_model(sandbox / "two.gltf").model;
  const auto check_places = [](const render::PosedModel& posed, float x, float y) {
    CHECK(glm::distance(posed.primitives.at(0).target_from_mesh[3], {x, 0, 0, 1}) < 1e-5F);
    CHECK(glm::distance(posed.primitives.at(1).target_from_mesh[3], {0, y, 0, 1}) < 1e-5F);
  };
  check_places(render::pose_model(*model, glm::mat4(1), render::kAllAnimations, 0.25), 0.15F, 2.5F);
  const std::string glb = app::format_stand_model({.model = model, .animation = render::kAllAnimations});
  check_places(render::pose_model(app::parse_model(std::as_bytes(std::span(glb)), {}), glm::mat4(1), 0, 0.05), 0.15F,
               0.5F);
}

TEST_SUITE_END();

}  // namespace orrery::test
