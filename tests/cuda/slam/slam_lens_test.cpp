// The lens that a live map finds, and pans that must be told from travel.
#include <doctest/doctest.h>

#include <algorithm>

#include "support/targets.hpp"
#include "support/walks.hpp"

namespace orrery::test {
namespace {

/// Uncalibrated, and starting from a focal length that is too long.
RigConfig with_wrong_guess(RigConfig config) {
  config.estimate_camera(Camera::from_field_of_view(640, 360, 58 * kDegree));
  return config;
}

}  // namespace

TEST_SUITE_BEGIN("world");

TEST_CASE(
    "a pan that is swung round the body has its live camera measured by its panorama, and its final one is true") {
  app::Film film(cube_room(2));
  RigConfig config = mapping_config();
  config.estimate_camera();
  const auto swung = [](int i) {
    const Mat3 rotation = turned(3 * static_cast<float>(i), -15);
    return Rigid{rotation, 0.3F * rotation.column(2)};
  };
  Walk walk(config);
  CHECK(walk.go(film, 40, swung).map.has_depth);
  config.mode = TrackingMode::kRotation;
  Walk pan(config);
  pan.go(film, 40, swung);
  CHECK(walk.rig.pipeline().finish_camera().camera.fx == doctest::Approx(pan.rig.final_camera().fx).epsilon(1e-3));
  CHECK(walk.rig.final_camera().fx == doctest::Approx(small_camera().fx).epsilon(0.01));
}

TEST_CASE("after a step aside, a swung pan takes the focal length back from the map by closing its turn") {
  app::Film film(cube_room(2));
  RigConfig config = mapping_config();
  config.estimate_camera();
  const auto step_and_swing = [](int i) {
    const Mat3 rotation = turned(4 * static_cast<float>(std::max(i - 20, 0)), -15);
    return Rigid{rotation, 0.15F * rotation.column(2) + Vec3{0.3F * (1 - ramp(i, 0, 20)), 0, 0}};
  };
  Walk walk(config);
  CHECK(walk.go(film, 70, step_and_swing).inner.intrinsics.map_leads());
  CHECK_FALSE(walk.go(film, 132, step_and_swing).inner.intrinsics.map_leads());
  CHECK(walk.rig.pipeline().finish_camera().closed);
}

TEST_CASE("the turn of a camera that travels, or swings widely, casts no doubt on its given focal length") {
  app::Film film(cube_room(2));
  // A live map starts from other keyframes, whose depths are a tenth greater. Travel is judged against them.
  const float way = mapping_config().live ? 0.9F : 0.8F;
  for (const bool travels : {true, false}) {
    const auto turning = [travels, way](int i) {
      const Mat3 rotation = turned(4 * static_cast<float>(i), -15);
      return Rigid{rotation, travels ? Vec3{way * ramp(i, 0, 100), 0, 0} : 0.6F * rotation.column(2)};
    };
    Walk walk(mapping_config());
    CAPTURE(travels);
    CHECK(walk.go(film, 125, turning).inner.intrinsics.camera_travels() == travels);
    CHECK(walk.states.back().panorama.turn_gap == 0);
  }
}

TEST_CASE("an unknown focal length is measured by the map") {
  app::Film film(cube_room(2));
  const RigConfig config = with_wrong_guess(mapping_config());
  Walk walk(config);
  walk.go(film, 60, [](int i) { return sideways(i) * Rigid{turned(0, 25 * ramp(i, 10, 60)), {}}; });
  CHECK(walk.error_of(walk.rig.final_poses()) < 0.006F);
  CHECK(std::abs(walk.rig.final_camera().fx / small_camera().fx - 1) < 0.01F);
}

TEST_CASE("the live map finds the lens's axis in a picture that was cropped at one side, and leaves it centred else") {
  app::Film film = room_with({{mosaic(3), {-0.5F, 0.6F, 0.4F}, {1, 0, 0}, {0, 0, -0.8F}}});
  const auto truth = [](int i) {  // Round that table.
    const auto t = static_cast<float>(i);
    const Mat3 heading = turned(0.7F * t);
    return Rigid{heading * turned(0, -25 + 4 * std::sin(0.1F * t)), -1.3F * heading.column(2)};
  };
  for (const Vec2 shift : {Vec2{140, -50}, Vec2{}}) {
    CAPTURE(shift.x);
    Camera camera = small_camera();
    camera.cx += shift.x;
    camera.cy += shift.y;
    RigConfig config = mapping_config();
    config.estimate_camera();
    Walk walk(config);
    for (int i = 0; i < 64; ++i) walk.show(photograph(film, camera, truth(i)), truth(i));
    const Calibration& live = walk.states.back().camera;
    CHECK(norm(Vec2{live.cx - camera.cx, live.cy - camera.cy}) <= 0.05F * norm(shift));
    CHECK(std::abs(live.fx / camera.fx - 1) < 0.02F);
  }
}

TEST_CASE("a pan through a long lens is no travel, live or at the end") {
  app::Film film(cube_room(2));
  for (const float degrees : {34.0F, 22.0F}) {
    CAPTURE(degrees);
    const Camera camera = Camera::from_field_of_view(640, 360, degrees * kDegree);
    RigConfig config = mapping_config();
    config.estimate_camera();
    Rig rig(camera, config);
    const auto truth = [&](int i) {
      const auto t = static_cast<float>(i);
      return Rigid{turned(0.03F * degrees * t, 0.2F * std::sin(0.2F * t)), {}};
    };
    for (int i = 0; i < 50; ++i) CHECK(rig.show(film, truth(i)).state == TrackingState::kRotation);
    const Solution solution = rig.tracker().solve();
    CHECK(solution.frames.back().state == TrackingState::kRotation);
    CHECK(std::abs(solution.camera.fx / camera.fx - 1) < 0.02F);
    CHECK(degrees_between(solution.frames.back().world_from_camera.rotation, truth(49).rotation) < 0.5F);
  }
}

TEST_CASE("a slide along a flat wall is no turn, live either") {
  app::Film film(cube_room(2));
  RigConfig config = mapping_config();
  config.estimate_camera();
  Walk walk(config);
  const Tracked& last = walk.go(film, 40, [](int i) {
    return Rigid{Mat3::identity(), {0.015F * static_cast<float>(i) - 0.3F, 0, 0.8F}};
  });
  CHECK(last.state == TrackingState::kWorld);
  CHECK(degrees_between(last.world_from_camera.rotation, Mat3::identity()) < 3);
}

TEST_CASE("an unknown focal length is measured after a slide along a wall, and kept through a curve") {
  app::Film film(cube_room(2));
  RigConfig config = mapping_config();
  config.estimate_camera();
  Walk walk(config);
  walk.go(film, 80, [](int i) {
    const Mat3 rotation = turned(70 * ramp(i, 24, 80));
    return Rigid{rotation, 0.3F * rotation.column(2) + Vec3{0.25F * (1 - ramp(i, 0, 30)), 0, 0}};
  });
  CHECK(walk.error_of(walk.rig.final_poses()) < 0.02F);
  CHECK(std::abs(walk.rig.final_camera().fx / small_camera().fx - 1) < 0.02F);
}

TEST_CASE(
    "no frame is skipped while the focal length is in doubt, and no job from before undoes what a target then tells") {
  app::Film film = poster_room();
  app::Film slanted = room_with({poster(mosaic(1), {turned(45), {}})});
  const RigConfig config = with_wrong_guess(poster_config());
  const auto truth = [](int i) { return Rigid{Mat3::identity(), {-0.25F + 0.012F * static_cast<float>(i), 0, -0.9F}}; };
  for (const int told_at : {24, 26, 28}) {
    CAPTURE(told_at);
    Walk walk(config);
    REQUIRE(walk.go(film, told_at, truth).inner.intrinsics.in_doubt());
    CHECK(std::ranges::none_of(walk.states, &Tracked::skipped));
    REQUIRE_FALSE(walk.go(slanted, told_at + 4, truth).inner.intrinsics.in_doubt());
    float worst = 0;
    for (int end = told_at + 5; end < 50; ++end) {
      const Tracked& state = walk.go(slanted, end, truth);
      worst = greater(worst, std::abs(state.camera.fx / small_camera().fx - 1));
    }
    CHECK(worst < 0.01F);
  }
}

TEST_CASE("a pan's refinement does not undo the focal length that a target has told since it began") {
  app::Film bare = room_with({});
  app::Film slanted = room_with({poster(mosaic(1), {turned(45), {}})});
  const RigConfig config = with_wrong_guess(poster_config());
  for (const int seen_at : {11, 14, 20}) {
    CAPTURE(seen_at);
    const auto truth = [&](int i) {
      const auto t = static_cast<float>(std::min(i - seen_at, 0));
      return Rigid{turned(2 * t), {0.012F * t, 0, -0.9F}};  // The slide misleads the pan.
    };
    Walk walk(config);
    walk.go(bare, seen_at, truth);
    walk.go(slanted, seen_at + 48, truth);
    for (std::size_t i = seen_at + 12; i < walk.states.size(); ++i)
      CHECK(std::abs(walk.states[i].camera.fx / small_camera().fx - 1) < 0.015F);
  }
}

TEST_CASE("the map takes up a pan's focal length in the frame that changes it") {
  app::Film film(cube_room(2));
  const RigConfig config = with_wrong_guess(mapping_config());
  Walk walk(config);
  const auto truth = [](int i) { return Rigid{turned(3 * static_cast<float>(i)), {}}; };
  const Tracked state = walk.go(film, 2, truth);
  REQUIRE(std::abs(state.camera.fx / small_camera().fx - 1) < 0.02F);
  CHECK(degrees_between(state.inner.slam.map_from_camera.rotation, truth(1).rotation) < 0.1F);
}

TEST_CASE("the view stays where it is while a pan becomes a walk, and while the lens is found") {
  app::Film film(cube_room(2));
  const auto truth = [](int i) {
    const auto t = static_cast<float>(i);
    return Rigid{turned(0.7F * t, -20 + 10 * ramp(i, 20, 45)), 0.4F * ramp(i, 8, 50) * Vec3{1, 0.1F, -0.3F}};
  };
  Walk walk(with_wrong_guess(mapping_config()));
  walk.go(film, 45, truth);
  REQUIRE(walk.history() == "rw");
  CHECK(walk.states[20].state == TrackingState::kWorld);  // By then it has moved by 4% of the walls' distance.
  CHECK(std::abs(walk.states.back().camera.fx / small_camera().fx - 1) < 0.03F);
  // What each frame shows at its centre, at a typical depth, moves to the next as it does in the picture.
  for (std::size_t i = 9; i + 1 < walk.states.size(); ++i) {
    CAPTURE(i);
    const auto seen = [](const Rigid& from, const Rigid& to, const Camera& camera, float depth) {
      return project_anyway(camera, inverse(to) * (from * Vec3{0, 0, depth}));
    };
    const Tracked& next = walk.states[i + 1];
    CHECK(norm(seen(walk.states[i].world_from_camera, next.world_from_camera, next.inner.lens().camera, 1) -
               seen(walk.truths[i], walk.truths[i + 1], small_camera(), 2.2F)) < 1.5F);
  }
}

TEST_SUITE_END();

}  // namespace orrery::test
