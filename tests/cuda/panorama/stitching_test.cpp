// The saved panorama: its light, its seams, and its horizon.
#include <algorithm>
#include <functional>

#include "support/pans.hpp"

namespace orrery::test {
namespace {

app::Picture smeared(const app::Picture& sharp) {
  app::Picture picture = sharp;
  for (int round = 0; round < 10; ++round) {
    const std::vector<Rgba> before = picture.rgba;
    for (std::size_t i = 1; i + 1 < before.size(); ++i)
      picture.rgba[i] = mix(before[i], mix(before[i - 1], before[i + 1], 128), 170);
  }
  return picture;
}

/// Stitches one view for each pose, as `spoil(picture, index)` leaves it.
Panorama stitch(app::Film& film, const std::vector<Rigid>& poses,
                const std::function<app::Picture(app::Picture, int)>& spoil = {}, int turn_width = 1024) {
  RigConfig config = config_for(small_camera());
  config.panorama_width = turn_width;
  Rig rig(small_camera(), config);
  for (int i = 0; i < std::ssize(poses); ++i) {
    const app::Picture picture = photograph(film, small_camera(), poses[i]);
    REQUIRE(rig.show(spoil ? spoil(picture, i) : picture).inner.rotation.tracked);
  }
  return blend(rig);
}

std::vector<Rigid> pan(int views, float step) {
  std::vector<Rigid> poses;
  poses.reserve(views);
  for (int i = 0; i < views; ++i) poses.push_back(on_the_spot(step * static_cast<float>(i)));
  return poses;
}

/// The least and the greatest ratio of two panoramas' levels, over blocks along their middles.
Vec2 range_of_ratios(const Panorama& panorama, const Panorama& clean, int colour) {
  REQUIRE(panorama.width == clean.width);
  Vec2 range{9, 0};
  for (int left = 0; left + 16 <= clean.width; left += 16) {
    for (const int top : {clean.height / 2 - 45, clean.height / 2 - 15, clean.height / 2 + 15}) {
      const float ratio =
          mean_levels(panorama, left, top, 16, 30)[colour] / mean_levels(clean, left, top, 16, 30)[colour];
      range = {lesser(range.x, ratio), greater(range.y, ratio)};
    }
  }
  return range;
}

}  // namespace

TEST_SUITE_BEGIN("panorama");

TEST_CASE("exposure, white balance and vignetting leave no band, all the way round") {
  app::Film film(cube_room(2));
  const Panorama clean = stitch(film, pan(12, 30));
  const Panorama evened = stitch(film, pan(12, 30), [](const app::Picture& picture, int i) {
    const float gain = i % 3 == 0 ? 0.95F : 0.7F;
    return exposed(picture, {gain, gain, i % 2 == 0 ? gain : 0.8F * gain}, 0.7F);
  });
  REQUIRE(evened.width == 1024);
  for (int colour = 0; colour < 3; ++colour) {
    const Vec2 range = range_of_ratios(evened, clean, colour);
    CHECK(range.y / range.x < 1.04F);
  }
}

TEST_CASE("light that no gain explains changes gently across a seam") {
  app::Film film(cube_room(2));
  const Panorama clean = stitch(film, pan(2, 30));
  const Panorama blended = stitch(film, pan(2, 30), [](app::Picture picture, int i) {
    if (i == 0) return picture;
    const app::Picture dim = exposed(picture, {0.86F, 0.86F, 0.86F});
    std::copy_n(dim.rgba.begin(), 640 * 120, picture.rgba.begin());  // Only its top third.
    return picture;
  });
  const auto ratio = [&](int x) { return mean_levels(blended, x, 14, 4, 20).y / mean_levels(clean, x, 14, 4, 20).y; };
  CHECK(ratio(40) - ratio(clean.width - 44) > 0.1F);
  for (int x = 40; x < clean.width - 48; x += 2) CHECK(std::abs(ratio(x + 4) - ratio(x)) < 0.05F);
}

TEST_CASE("someone whom the camera follows is outvoted, and with two views is whole or gone") {
  const Camera camera = small_camera();
  const auto follow = [&](int views, float step, float lead) {
    Rig rig(camera, config_for(camera));
    for (int i = 0; i < views; ++i) {
      const float yaw = step * static_cast<float>(i);
      std::vector<app::Board> walker;
      if (i > 0 && (i < views - 1 || views == 2))
        walker.push_back(patch(kMagenta, turned(yaw + lead) * Vec3{0, 0, 1}, 0.2F));
      app::Film film = room_with(walker);
      REQUIRE(rig.show(film, on_the_spot(yaw)).inner.rotation.tracked);
    }
    return blend(rig);
  };
  const auto tinted = [](const Panorama& panorama) {
    return std::ranges::count_if(panorama.rgba,
                                 [](Rgba c) { return lesser(channel(c, 0), channel(c, 2)) - channel(c, 1) > 200; });
  };
  app::Film empty(cube_room(2));
  const Panorama clean = stitch(empty, pan(6, 18));
  const Panorama followed = follow(6, 18, 0);
  CHECK(tinted(followed) == 0);
  const Vec2 range = range_of_ratios(followed, clean, 1);
  CHECK(range.y / range.x < 1.03F);  // No shadow is left either.

  constexpr int kWhole = 32 * 32;
  for (const float lead : {-23.0F, -20.0F, -17.0F}) {  // About where the seam would run.
    const auto area = tinted(follow(2, 40, lead));
    CHECK((area == 0 || area > kWhole * 9 / 10));
  }
}

TEST_CASE("a blurred view gives way to sharp ones") {
  app::Film film(cube_room(2));
  const auto contrast = [](const Panorama& panorama) {
    float total = 0;
    for (int y = panorama.height / 4; y < 3 * panorama.height / 4; ++y) {
      for (int x = panorama.width / 2 - 40; x < panorama.width / 2 + 40; ++x)
        total += static_cast<float>(square(luma(pixel(panorama, x + 1, y)) - luma(pixel(panorama, x, y))));
    }
    return total;
  };
  const auto blur_middle = [](const app::Picture& picture, int i) { return i == 1 ? smeared(picture) : picture; };
  const float sharp = contrast(stitch(film, pan(3, 24), {}, 2880));
  CHECK(contrast(stitch(film, pan(3, 24), blur_middle, 2880)) > 0.85F * sharp);
  CHECK(contrast(stitch(
            film, pan(3, 24), [](const app::Picture& picture, int) { return smeared(picture); }, 2880)) < 0.5F * sharp);
}

TEST_CASE("views that meet at a pole leave no hole and no pinch") {
  const Rgba grey = pack_rgba(150, 150, 150);
  app::Film film = room_with({{{1, 1, {grey}}, {-0.3F, 1.9F, -0.3F}, {0.6F, 0, 0}, {0, 0, 0.6F}}});
  std::vector<Rigid> poses = pan(4, 30);
  for (const float pitch : {-25.0F, -50.0F}) poses.push_back(on_the_spot(90, pitch));
  for (int i = 0; i < 8; ++i) poses.push_back(on_the_spot(90 + 45 * static_cast<float>(i), -73));
  const Panorama panorama = stitch(film, poses, [](const app::Picture& picture, int i) {
    return exposed(picture, (i % 2 == 0 ? 1 : 0.75F) * Vec3{1, 1, 1}, 0.8F);
  });
  REQUIRE(panorama.width == 1024);
  REQUIRE(panorama.top + panorama.height == 512);
  const auto cap = std::span(panorama.rgba).last(std::size_t{1024} * 18);
  const auto [darkest, brightest] = std::ranges::minmax(cap, {}, luma);
  CHECK(luma(darkest) > 110);
  CHECK(luma(brightest) - luma(darkest) <= 3);
}

TEST_CASE("fine detail is averaged as light, not as levels") {
  Rig rig(small_camera(), config_for(small_camera()));
  app::Picture picture = mosaic(3, 640, 360);
  for (int y = 100; y < 260; ++y) {
    for (int x = 240; x < 400; ++x)
      picture.rgba[y * 640 + x] = (x + y) % 2 == 0 ? pack_rgba(200, 200, 200) : pack_rgba(0, 0, 0);
  }
  rig.show(picture);
  const Panorama panorama = blend(rig);
  CHECK(std::abs(mean_levels(panorama, panorama.width / 2 - 10, panorama.height / 2 - 10, 20, 20).y - 146) < 2);
}

TEST_CASE("a wobbling vertical sweep stays upright, and a tilted pan is levelled") {
  const auto mark = [](Rgba colour, float yaw, float pitch) {
    return patch(colour, turned(yaw, pitch) * Vec3{0, 0, 1}, 0.06F);
  };
  app::Film film = room_with({mark(kMagenta, 0, 40), mark(kGreen, 0, 0), mark(kBlue, 70, 0)});
  std::vector<Rigid> poses;
  for (int i = 0; i <= 10; ++i) {
    const auto t = static_cast<float>(i);
    poses.push_back(on_the_spot(std::sin(2 * t), 8 * t - 40, std::sin(3 * t)));
  }
  const Panorama sweep = stitch(film, poses);
  CHECK(norm(place_of(sweep, kGreen) - place_of(sweep, kMagenta) - Vec2{0, 1024 * 40.0F / 360}) < 1.5F);
  CHECK(std::abs(place_of(sweep, kGreen).y + static_cast<float>(sweep.top) - 255.5F) < 3);

  poses.clear();
  for (int i = 0; i < 5; ++i) poses.push_back(on_the_spot(18 * static_cast<float>(i), -14));
  const Panorama tilted = stitch(film, poses);
  for (const Rgba colour : {kGreen, kBlue})
    CHECK(std::abs(place_of(tilted, colour).y + static_cast<float>(tilted.top) - 255.5F) < 1);
}

TEST_CASE("a camera that is rolled to portrait keeps its horizon") {
  app::Film film = room_with({patch(kGreen, {0, 0, 1}, 0.06F), patch(kBlue, turned(30) * Vec3{0, 0, 1}, 0.06F)});
  for (const int panned : {1, 7}) {
    std::vector<Rigid> poses = pan(panned, 5);
    for (int i = 1; i <= 18; ++i) {
      const auto t = static_cast<float>(i);
      poses.push_back(on_the_spot(5 * static_cast<float>(panned - 1) + 0.5F * std::sin(t), 0.5F * std::cos(t), 5 * t));
    }
    const Panorama panorama = stitch(film, poses);
    for (const Rgba colour : {kGreen, kBlue})
      CHECK(std::abs(place_of(panorama, colour).y + static_cast<float>(panorama.top) - 255.5F) < 6);
  }
}

TEST_CASE("a wide panorama is the same across its strips") {
  app::Film film(cube_room(2));
  const Panorama wide = stitch(film, pan(2, 25), {}, 8192);
  const Panorama narrow = stitch(film, pan(2, 25), {}, 2048);
  REQUIRE(wide.height > 900);
  for (int y = 20; y < narrow.height - 30; y += 4) {
    const int top = 4 * (narrow.top + y) - wide.top;
    const int left = 4 * (narrow.left + 100) - wide.left;
    CHECK(norm(mean_levels(wide, left, top, 1200, 16) - mean_levels(narrow, 100, y, 300, 4)) < 3);
  }
}

TEST_SUITE_END();

}  // namespace orrery::test
