// Dense depth on every executor, with no renderer.
#include <doctest/doctest.h>

#include "support/rig.hpp"

namespace orrery::test {

TEST_SUITE_BEGIN("tracking");

TEST_CASE("depth is found all over the frame or only about the content, and not at all without any") {
  constexpr int kFrames = 5;
  // Odd sides leave the grid a last row and column that are not whole.
  const Camera camera = Camera::from_field_of_view(483, 271, 60 * kDegree);
  RigConfig config = config_for(camera, {as_target(mosaic(1))});
  config.mode = TrackingMode::kTargets;
  Rig rig(camera, config);
  std::vector<Rgba> picture(std::size_t{483} * 271);
  std::vector<Rgba> texels(picture.size());
  const auto shared = std::make_unique<layout::SharedFrame>();
  const DisplaySlot slot{.camera = {-1, 0, picture.data(), camera.width, camera.height},
                         .frame = {-1, 0, shared.get()},
                         .depth = {-1, 0, texels.data(), camera.width, camera.height}};
  Display display(rig.tracker(), {{slot}}, {}, config.targets);
  app::Film film =
      room_with({poster(mosaic(1)), {mosaic(7, 300, 600), {0.13F, -0.1F, -0.15F}, {0.1F, 0, 0}, {0, 0.2F, 0}}});
  const auto pose = [](int frame) { return facing(0.7F, 2 * static_cast<float>(frame) - 8, 10); };
  DisplaySettings settings;
  settings.boxes[0] = {{-0.03F, -0.03F, -0.03F}, {0.03F, 0.03F, 0}};
  for (int i = 0; i < kFrames; ++i) {
    settings.whole_depth = i >= kFrames - 2;
    display.prepare(settings, {});
    REQUIRE(rig.show(film, pose(i)).state == TrackingState::kTarget);
  }
  const auto ratio_at = [&](Vec3 point) {
    const Vec3 seen = inverse(pose(kFrames - 1)) * point;
    const Vec2 pixel = project_anyway(camera, seen);
    return display.read_depth().depths.at(round_to_int(pixel.y) * camera.width + round_to_int(pixel.x)) / seen.z;
  };
  const auto show_again = [&] {
    display.prepare(settings, {});
    display.refresh();
  };
  const Vec3 on_board{0.18F, 0, -0.15F};
  CHECK(std::abs(ratio_at(on_board) - 1) < 0.025F);
  CHECK(std::abs(ratio_at({0, 0, 0}) - 1) < 0.005F);
  CHECK(std::abs(ratio_at({-0.9F, 0, 2}) - 1) < 0.12F);

  settings.whole_depth = false;
  show_again();
  CHECK(ratio_at(on_board) == 0);
  CHECK(std::abs(ratio_at({0, 0, 0}) - 1) < 0.005F);

  settings.boxes[0] = {{3, 0, -0.03F}, {3.1F, 0.1F, 0}};
  show_again();
  CHECK(ratio_at({0, 0, 0}) == 0);
  CHECK(shared->depth.hides == 0);
}

TEST_SUITE_END();

}  // namespace orrery::test
