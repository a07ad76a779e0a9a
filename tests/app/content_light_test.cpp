// Shadows, and what content takes from the video: its light, its grain and its blur.
#include <doctest/doctest.h>

#include <algorithm>

#include "formats/calibration.hpp"
#include "support/studio.hpp"

namespace orrery::test {
namespace {

/// A poster at the origin of a room whose walls have one colour, but for the one on the right.
void film_room(const Sandbox& sandbox, Rgba walls, Rgba right, const std::vector<Rigid>& poses) {
  std::vector<app::Board> boards = cube_room(2);
  for (std::size_t i = 0; i < boards.size(); ++i) {
    for (Rgba& texel : boards[i].picture.rgba) texel = mix(i == 1 ? right : walls, texel, 50);
  }
  boards.push_back(poster(mosaic(1)));
  app::Film film(std::move(boards));
  for (std::size_t i = 0; i < poses.size(); ++i)
    sandbox.write("in/" + std::to_string(i + 1) + ".png", photograph(film, small_camera(), poses[i]));
}

}  // namespace

TEST_SUITE_BEGIN("program");

TEST_CASE_FIXTURE(Studio,
                  "a raised part casts a soft shadow on the target's plane, and one that lies flat casts none") {
  const auto darkened = [&](float least, float most) {
    Blob blob;
    for (int i = 0; i < std::ssize(drawn.rgba); ++i) {
      const float share =
          static_cast<float>(luma(drawn.rgba[i])) / static_cast<float>(greater<int>(luma(video.rgba[i]), 1));
      const Rgba own = drawn.rgba[i];
      if (luma(video.rgba[i]) < 80 || share <= least || share >= most ||
          difference(own, mix(pack_rgba(0, 0, 0), video.rgba[i], round_to_int(256 * share))) > 2)
        continue;
      blob.centre = blob.centre +
                    (1 / static_cast<float>(++blob.area)) * (to_vec2(i % drawn.width, i / drawn.width) - blob.centre);
    }
    return blob;
  };
  draw(tiles_gltf({{{0, 0.1F, 0}, 0.06F, kMagenta}}), "");
  const Blob core = darkened(0.4F, 0.65F);
  CHECK(core.area > 300);
  CHECK(darkened(0.7F, 0.93F).area > 200);
  CHECK(norm(core.centre - pixel({0.06F, 0, -0.024F})) <
        12);  // The lamp is at the front left, unless the room has one.
  draw(tiles_gltf({{{0, 0.1F, 0}, 0.06F, kMagenta}}));
  CHECK(darkened(0.4F, 0.93F).area < 10);
  draw(tiles_gltf({{{}, 0.06F, kMagenta}}), "");
  CHECK(darkened(0.4F, 0.93F).area < 10);
}

TEST_CASE_FIXTURE(Studio, "a raised part shades the model's own lower parts, and no part shades itself") {
  Json model = tiles_gltf({{{0, 0.01F, 0}, 0.2F, kWhite}, {{0, 0.09F, 0}, 0.04F, kWhite}});
  for (Json& material : model["materials"]) {
    material.erase("extensions");
    material["pbrMetallicRoughness"]["metallicFactor"] = 0;
  }
  draw(model);
  const app::Picture plain = drawn;
  draw(model, "");
  int shaded = 0;
  int half_shaded = 0;
  constexpr int kSide = 36;
  for (int i = 0; i < kSide * kSide; ++i) {
    const Vec2 place = 0.005F * to_vec2(i % kSide, i / kSide) - Vec2{0.09F, 0.09F};
    const Vec3 point{place.x, 0.01F, place.y};
    const int lost = channel(colour_at(plain, pixel(point)), 1) - channel(at(point), 1);
    (lost > 30 ? shaded : half_shaded) += lost > 2 ? 1 : 0;
  }
  CHECK(shaded > 35);  // Of the 64 places that the small tile's shadow covers.
  CHECK(shaded + half_shaded < 110);
}

TEST_CASE_FIXTURE(Studio, "content takes the video's grain") {
  for (const float deviation : {0.0F, 6.0F}) {
    for (const int frame : {1, 2})
      sandbox.write("in/" + std::to_string(frame) + ".png", with_noise(video, deviation, frame));
    draw(tiles_gltf({{{}, 0.1F, pack_rgba(50, 50, 50)}}), "--no-shadow", 1);
    Vec2 sums{};
    constexpr int kSide = 40;
    for (int i = 0; i < kSide * kSide; ++i) {
      const auto level =
          static_cast<float>(channel(colour_at(drawn, pixel({}) + to_vec2(i % kSide - 20, i / kSide - 20)), 1));
      sums = sums + (1.0F / (kSide * kSide)) * Vec2{level - 122, square(level - 122)};
    }
    CHECK(std::abs(std::sqrt(sums.y - square(sums.x) + 1e-3F) - deviation) <= 0.2F * deviation + 0.5F);
  }
}

TEST_CASE_FIXTURE(Studio, "content is blurred along its motion as far as the video is") {
  constexpr int kFrames = 5;
  constexpr int kMoments = 8;
  app::Film film = room_with({poster(mosaic(1))});
  const auto pose_at = [](float frame) { return facing(0.5F, 0, 0) * Rigid{turned(2 * frame - 4), {}}; };
  const float step_px = small_camera().fx * 2 * kDegree;
  for (const float shutter : {0.0F, 0.6F}) {
    for (int i = 0; i < kFrames; ++i) {
      std::vector<app::Picture> moments;
      moments.reserve(kMoments);
      for (int k = 0; k < (shutter > 0 ? kMoments : 1); ++k)
        moments.push_back(
            photograph(film, small_camera(),
                       pose_at(static_cast<float>(i) + shutter * ((static_cast<float>(k) + 0.5F) / kMoments - 0.5F))));
      sandbox.write("in/" + std::to_string(i + 1) + ".png", retouched(video, [&](Vec2 place, float /*grey*/) {
                      float total = 0;
                      for (const app::Picture& moment : moments)
                        total += static_cast<float>(channel(colour_at(moment, place), 1));
                      return total / static_cast<float>(moments.size());
                    }));
    }
    draw(tiles_gltf({{{}, 0.1F, kMagenta}}), "--no-shadow", kFrames - 1);
    pose = pose_at(kFrames - 1);
    // An edge that is smeared over a length has half of it between a quarter and three quarters of the colour.
    const auto smear = [&](Vec3 edge, Vec2 across) {
      int partial = 0;
      for (int k = -15; k <= 15; ++k) {
        const Rgba colour = colour_at(drawn, pixel(edge) + static_cast<float>(k) * across);
        partial += std::abs(channel(colour, 0) - channel(colour, 1) - 128) < 64 ? 1 : 0;
      }
      return static_cast<float>(2 * partial);
    };
    CAPTURE(shutter);
    CHECK(std::abs(smear({0.05F, 0, 0}, {1, 0}) - shutter * step_px) <= 3);
    CHECK(smear({0, 0, 0.05F}, {0, 1}) <= 2);
  }
}

TEST_CASE_FIXTURE(Studio, "a red room tints a white model, and a dark one dims it") {
  pose = facing(0.9F, 0, 20);
  const auto in_room = [&](Rgba walls) {
    film_room(sandbox, walls, walls, {pose});
    draw(lit_tile({}, 0.1F, 0, 1));
    return at({});
  };
  const Rgba grey = in_room(pack_rgba(128, 128, 128));
  CHECK(std::abs(channel(grey, 0) - channel(grey, 2)) < 10);
  CHECK(luma(grey) > 200);
  const Rgba red = in_room(pack_rgba(220, 0, 0));
  CHECK(channel(red, 0) > channel(red, 1) + 30);
  CHECK(channel(red, 0) > channel(red, 2) + 30);
  CHECK(luma(in_room(pack_rgba(0, 0, 0))) < luma(grey) - 40);
}

TEST_CASE_FIXTURE(Studio, "a mirror shows a wall that the camera saw earlier, on the side where that is") {
  // The camera starts facing the green wall on the right, and turns on the spot to the poster.
  pose = facing(0.5F, 0, 0);
  std::vector<Rigid> poses;
  for (int yaw = 90; yaw >= 0; yaw -= 10) poses.push_back({turned(static_cast<float>(yaw)), pose.translation});
  film_room(sandbox, pack_rgba(128, 128, 128), kGreen, poses);
  const auto greenness = [&](double slant) {
    Json mirror = lit_tile({0, 0.05F, 0}, 0.1F, 1, 0);
    mirror["nodes"][0]["rotation"] = {0, 0, std::sin(slant / 2), std::cos(slant / 2)};
    draw(mirror, "--no-shadow", 9);
    return channel(at({0, 0.05F, 0}), 1) - channel(at({0, 0.05F, 0}), 0);
  };
  CHECK(greenness(-0.785) > 100);
  CHECK(greenness(0.785) < 40);
}

TEST_SUITE_END();

}  // namespace orrery::test
