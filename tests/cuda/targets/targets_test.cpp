#include <doctest/doctest.h>

#include "support/targets.hpp"

namespace orrery::test {

TEST_SUITE_BEGIN("tracking");

TEST_CASE("a target is detected at 75 degrees, from any side") {
  const Camera camera = small_camera();
  app::Film film = room_with({poster(mosaic(1))});
  Rig rig(camera, targets_only(camera));
  for (const float side : {0.0F, 50.0F, 100.0F, 200.0F}) {
    CAPTURE(side);
    const Rigid truth = Rigid{turned(0, 0, side), {}} * facing(0.42F, 0, 75);
    rig.tracker().reset();
    CHECK(corner_error(rig.show(film, truth).targets[0], camera, inverse(truth)) < 1.5F);
  }
}

TEST_CASE("a sharp print is found by a soft picture of it") {
  const Camera camera = small_camera();
  app::Picture soft = mosaic(1);
  for (int pass = 0; pass < 12; ++pass) {  // To a deviation of about 2.5 px.
    app::Picture before = soft;
    const ColourImage from{before.rgba.data(), soft.width, soft.height};
    const Vec2 shift{0.5F, pass % 2 == 0 ? 0.5F : -0.5F};
    for (int i = 0; i < soft.width * soft.height; ++i) {
      const Vec2 pixel = to_vec2(i % soft.width, i / soft.width);
      soft.rgba[i] = mix(sample(from, pixel + shift), sample(from, pixel - shift), 128);
    }
  }
  app::Film film = room_with({poster(mosaic(1))});
  Rig rig(camera, targets_only(camera, {as_target(soft)}));
  for (const float distance : {0.38F, 0.6F}) {
    const Rigid truth = facing(distance, 15, 10);
    rig.tracker().reset();
    CHECK(corner_error(rig.show(film, truth).targets[0], camera, inverse(truth)) < 1.5F);
  }
}

TEST_CASE("a target is found in a single frame, near, far, rolled and slanted") {
  Camera camera = small_camera();
  SUBCASE("through a pinhole") {}
  SUBCASE("through a barrel lens") { camera.lens = wide_camera().lens; }
  app::Film film = room_with({poster(mosaic(1))});
  Rig rig(camera, config_for(camera, {as_target(mosaic(1))}));
  for (const Rigid& truth :
       {facing(0.5F, 10, -15), facing(0.22F, -20, 5, 170), facing(1, 30, 10, -75), facing(0.45F, 58, 0, 30)}) {
    rig.tracker().reset();
    const Tracked state = rig.show(film, truth);
    CAPTURE(truth.translation.z);
    REQUIRE(state.state == TrackingState::kTarget);
    CHECK(corner_error(state.targets[0], camera, inverse(truth)) < 0.7F);
    CHECK(degrees_between(state.world_from_camera.rotation, truth.rotation) < 0.5F);
    CHECK(norm(state.world_from_camera.translation - truth.translation) < 0.01F * norm(truth.translation));
  }
}

TEST_CASE("a target is found at 6% of the frame's width, and when the frame shows only a part of it") {
  const Camera camera = Camera::from_field_of_view(1280, 720, 70 * kDegree);
  app::Film film({poster(mosaic(1))});
  Rig rig(camera, config_for(camera, {as_target(mosaic(1))}));
  for (const float share : {0.06F, 1.6F}) {
    for (const float roll : {0.0F, 50.0F, 200.0F}) {
      rig.tracker().reset();
      const Rigid truth = facing(camera.fx * kPosterWidth / (share * 1280), 12, -8, roll);
      CAPTURE(share);
      CAPTURE(roll);
      CHECK(corner_error(rig.show(film, truth).targets[0], camera, inverse(truth)) < 0.5F);
    }
  }
}

TEST_CASE("another picture in the target's place is not the target") {
  const Camera camera = small_camera();
  app::Film real = room_with({poster(mosaic(1))});
  Rig rig(camera, config_for(camera, {as_target(mosaic(1))}));
  const Rigid truth = facing(0.5F, 15, 10);
  for (int seed = 2; seed < 6; ++seed) {
    CHECK(rig.show(real, truth).targets[0].seen);
    app::Film decoy = room_with({poster(mosaic(seed))});
    const Tracked state = rig.show(decoy, truth);
    CHECK_FALSE(state.targets[0].seen);
    CHECK(state.state == TrackingState::kRotation);
    CHECK(degrees_between(state.world_from_camera.rotation, truth.rotation) < 0.5F);
  }
}

TEST_CASE("a target in the hand moves, and the scene stays still") {
  const Camera camera = small_camera();
  Rig rig(camera, config_for(camera, {as_target(mosaic(1))}));
  for (int i = 0; i < 6; ++i) {
    const auto t = static_cast<float>(i);
    const Rigid camera_from_target{turned(4 * t, 10, 3 * t), {0.012F * t - 0.04F, 0, 0.32F}};
    app::Film film = room_with({poster(mosaic(1), camera_from_target)});
    const Tracked state = rig.show(film, {Mat3::identity(), {}});
    CHECK(corner_error(state.targets[0], camera, camera_from_target) < 0.7F);
    CHECK(state.inner.rotation.tracked);
    CHECK(degrees_between(state.inner.rotation.orientation.scene_from_camera, Mat3::identity()) < 0.02F);
    CHECK(state.panorama.keyframes == 1);
  }
}

TEST_CASE("each of two targets has its own pose, and the first one seen is the world") {
  const Camera camera = small_camera();
  const Rigid left{turned(-20), {-0.2F, 0, 0.65F}};
  const Rigid right{turned(25, 10), {0.2F, 0, 0.7F}};
  Rig rig(camera, config_for(camera, {as_target(mosaic(1)), as_target(mosaic(2))}));
  app::Film one = room_with({poster(mosaic(2), right)});
  CHECK(rig.show(one, {Mat3::identity(), {}}).world_target == 1);
  app::Film both = room_with({poster(mosaic(1), left), poster(mosaic(2), right)});
  const Tracked state = rig.show(both, {Mat3::identity(), {}});
  CHECK(corner_error(state.targets[0], camera, left) < 0.7F);
  CHECK(corner_error(state.targets[1], camera, right) < 0.7F);
  CHECK(norm(state.world_from_camera.translation - inverse(right).translation) < 0.01F);
  app::Film other({poster(mosaic(1), left)});
  const Tracked alone = rig.show(other, {Mat3::identity(), {}});
  CHECK(alone.targets[0].seen);
  CHECK(alone.reason == LostReason::kOtherTarget);
}

TEST_CASE("sixteen targets are found at once, and each is followed on its own way") {
  const Camera camera = Camera::from_field_of_view(960, 540, 70 * kDegree);
  std::vector<Target> targets(kMaxTargets);
  for (int k = 0; k < kMaxTargets; ++k) targets[k] = as_target(mosaic(k, 240, 180));
  Rig rig(camera, config_for(camera, targets));
  for (int frame = 0; frame < 3; ++frame) {
    const auto pose = [&](int k) {
      const Vec2 place = to_vec2(k % 4, k / 4) - Vec2{1.5F, 1.5F};
      const auto t = static_cast<float>(frame);
      return Rigid{turned(10 * place.y + t, -8 * place.x, 2 * t * place.x),
                   {0.5F * place.x + 0.01F * t * place.y, 0.3F * place.y, 1.7F}};
    };
    std::vector<app::Board> boards(kMaxTargets);
    for (int k = 0; k < kMaxTargets; ++k) boards[k] = poster(mosaic(k, 240, 180), pose(k));
    app::Film film(std::move(boards));
    const Tracked state = rig.show(film, {Mat3::identity(), {}});
    for (int k = 0; k < kMaxTargets; ++k) {
      CAPTURE(frame);
      CAPTURE(k);
      CHECK(corner_error(state.targets[k], camera, pose(k)) < 0.5F);
      CHECK(state.targets[k].followed == (frame > 0));
    }
  }
}

TEST_CASE("a plain picture is refused as a target") {
  const app::Picture plain{100, 100, std::vector<Rgba>(10000, kBlue)};
  CHECK_THROWS_WITH(Rig(small_camera(), config_for(small_camera(), {as_target(plain)})),
                    "poster: too little detail to track (0 corners, and a target needs 24)");
}

TEST_SUITE_END();

}  // namespace orrery::test
