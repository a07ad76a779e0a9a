// The map, before a simulated camera that is carried about.
#include <doctest/doctest.h>

#include <algorithm>

#include "support/targets.hpp"
#include "support/walks.hpp"

namespace orrery::test {
namespace {

/// It steps sideways before the poster, which is at the origin.
Rigid before_poster(int frame) {
  return {turned(8 - 16 * ramp(frame, 0, 24)), {-0.2F + 0.4F * ramp(frame, 0, 24), 0, -0.7F}};
}

/// And then walks away to the right, turning.
Rigid leaving(int frame) {
  const float gone = ramp(frame, 24, 64);
  return {turned(80 * gone) * before_poster(frame).rotation,
          before_poster(frame).translation + gone * Vec3{0.3F, 0.1F, -0.5F}};
}

Rigid sideways(int frame) {
  const auto t = static_cast<float>(frame);
  return {turned(40 + 0.5F * t, -20), {0.02F * t, 0.002F * t, -0.01F * t}};
}

app::Film poster_room() { return room_with({poster(mosaic(1))}); }
RigConfig poster_config() { return mapping_config({as_target(mosaic(1))}); }

/// Uncalibrated, and starting from a focal length that is too long.
RigConfig with_wrong_guess(RigConfig config) {
  config.estimate_camera(Camera::from_field_of_view(640, 360, 58 * kDegree));
  return config;
}

app::Picture darkness() {
  return retouched(mosaic(0, small_camera().width, small_camera().height),
                   [](Vec2 /*pixel*/, float /*grey*/) { return 3.0F; });
}

}  // namespace

TEST_CASE("without a target the map starts by itself, and the path is true but for its scale" *
          doctest::test_suite("tracking")) {
  app::Film film(cube_room(2));
  Walk walk(mapping_config());
  CHECK_FALSE(walk.go(film, 24, sideways).metric);
  CHECK(walk.history() == "rw");
  const std::vector<TimedPose> poses = walk.rig.final_poses();
  REQUIRE(poses.size() == 24);
  CHECK(walk.error_of(poses) < 0.003F);
  CHECK(norm(poses.front().world_from_camera.translation) < 1e-5F);
  for (const TimedPose& pose : poses)
    CHECK(degrees_between(sideways(0).rotation * pose.world_from_camera.rotation, walk.truth_of(pose).rotation) <
          0.15F);
}

TEST_SUITE_BEGIN("world");

TEST_CASE("a target gives the map its origin and its metres, live and at the end, and runs repeat") {
  app::Film film = poster_room();
  Walk walk(poster_config());
  CHECK(walk.go(film, 64, leaving).metric);
  CHECK(walk.history() == "tw");
  CHECK(walk.worst_in_world().x < 0.01F);
  CHECK(walk.worst_in_world().y < 0.25F);
  const std::vector<TimedPose> poses = walk.rig.final_poses();
  REQUIRE(poses.size() == 64);
  for (const TimedPose& pose : poses)
    CHECK(norm(pose.world_from_camera.translation - walk.truth_of(pose).translation) < 0.01F);

  walk.rig.tracker().reset();
  Walk again(poster_config());
  CHECK(norm(again.go(film, 64, leaving).world_from_camera.translation -
             walk.states.back().world_from_camera.translation) == 0);
  CHECK(walk.rig.show(film, leaving(64)).map.keyframes == 0);
}

TEST_CASE("SLAM skips frames before a target, and takes over in the very frame in which that vanishes") {
  app::Film film = poster_room();
  app::Film bare = room_with({});
  const auto truth = [](int i) {
    return Rigid{before_poster(i).rotation, before_poster(i).translation + ramp(i, 24, 80) * Vec3{-0.15F, 0.05F, 0}};
  };
  for (const int frames_skipped : {1, 3, 6}) {
    CAPTURE(frames_skipped);
    Walk walk(poster_config());
    walk.go(film, 40, truth);
    const auto next = [&](app::Film& shown) { return walk.go(shown, static_cast<int>(walk.states.size()) + 1, truth); };
    for (int skipped = 0; skipped < frames_skipped;) {
      REQUIRE(walk.states.size() < 90);
      skipped = next(film).skipped() ? skipped + 1 : 0;
    }
    const Tracked alone = next(bare);
    CHECK(alone.state == TrackingState::kWorld);
    CHECK_FALSE(alone.skipped());
    CHECK(walk.worst_in_world().x < 0.01F);
    CHECK(walk.worst_in_world().y < 0.25F);
    CHECK(walk.rig.final_poses().size() == walk.states.size());
  }
}

TEST_CASE("rotation tracking rests in most frames of a walk, and shows the map's turn meanwhile") {
  app::Film film(cube_room(2));
  Walk walk(mapping_config());
  // Slow enough that the pose takes some four frames to change by what wakes it.
  const auto path = [](int frame) {
    const auto t = static_cast<float>(frame);
    return Rigid{turned(40 + 0.25F * t, -20), {0.01F * t, 0.001F * t, -0.005F * t}};
  };
  walk.go(film, 84, path);
  int rested = 0;
  for (int i = 60; i < 84; ++i) {
    const FrameState& now = walk.states[i].inner;
    const FrameState& before = walk.states[i - 1].inner;
    CHECK(now.rotation.tracked);
    if (now.plan.tracks_rotation) continue;
    ++rested;
    CHECK(degrees_between(transpose(before.rotation.shown_rotation()) * now.rotation.shown_rotation(),
                          transpose(path(i - 1).rotation) * path(i).rotation) < 0.1F);
  }
  CHECK(rested > 12);
  CHECK(rested < 24);
}

TEST_CASE("a target that is carried along with a turning camera does not let the surroundings slip away") {
  const auto truth = [](int i) { return Rigid{turned(3 * static_cast<float>(std::max(i - 10, 0))), {}}; };
  Walk walk(poster_config());
  for (int i = 0; i < 50; ++i) {
    app::Board held = poster(mosaic(1));
    held = {held.picture, truth(i) * (held.top_left + Vec3{0, 0, 0.9F}), truth(i).rotation * held.across,
            truth(i).rotation * held.down};
    app::Film film = room_with({held});
    const Tracked& state = walk.show(film, truth(i));
    CHECK(state.state == TrackingState::kTarget);
    CHECK(state.inner.rotation.tracked);
    if (!state.skipped())
      CHECK(degrees_between(state.inner.rotation.orientation.scene_from_camera, truth(i).rotation) < 0.3F);
  }
  CHECK(std::count_if(walk.states.end() - 20, walk.states.end(), std::mem_fn(&Tracked::skipped)) <= 10);
}

TEST_CASE("frames from before the target get their place in its frame") {
  app::Film film = poster_room();
  Walk walk(poster_config());
  walk.go(film, 64, [](int i) { return leaving(63 - i); });
  CHECK(walk.history() == "rwt");
  const std::vector<TimedPose> poses = walk.rig.final_poses();
  REQUIRE(poses.size() == 64);
  for (const TimedPose& pose : poses)
    CHECK(norm(pose.world_from_camera.translation - walk.truth_of(pose).translation) < 0.015F);
}

TEST_CASE("a turn on the spot keeps tracking, the map grows again after it, and a known place gives back the metres") {
  app::Film film = poster_room();
  const auto truth = [](int i) {
    const float walked = ramp(i, 60, 95) - ramp(i, 100, 165);
    return Rigid{turned(135 * ramp(i, 26, 60) + 225 * ramp(i, 90, 170)) * before_poster(i).rotation,
                 before_poster(i).translation + walked * Vec3{-0.9F, 0, -0.6F} + ramp(i, 150, 190) * Vec3{0, -0.9F, 0}};
  };
  Walk walk(poster_config());
  const Tracked turned_away = walk.go(film, 60, truth);
  CHECK(walk.history() == "twr");
  CHECK(degrees_between(turned_away.world_from_camera.rotation, truth(59).rotation) < 0.3F);
  CHECK(norm(turned_away.world_from_camera.translation - truth(59).translation) < 0.02F);
  const Tracked moved_on = walk.go(film, 95, truth);
  CHECK(moved_on.state == TrackingState::kWorld);
  CHECK_FALSE(moved_on.metric);
  CHECK(degrees_between(moved_on.world_from_camera.rotation, truth(94).rotation) < 0.5F);
  const Tracked back = walk.go(film, 190, truth);
  CHECK(walk.history().find('l') == std::string::npos);
  CHECK(back.state == TrackingState::kWorld);
  CHECK(back.map.loops > 0);
  CHECK(back.metric);
  CHECK(norm(moved_on.world_from_camera.translation - truth(94).translation) > 0.2F);
  CHECK(walk.worst_in_world(160).x < 0.006F);  // 1 to 3 mm, depending on the seed.
  CHECK(walk.worst_in_world(160).y < 0.15F);
  for (const TimedPose& pose : walk.rig.final_poses())
    CHECK(norm(pose.world_from_camera.translation - walk.truth_of(pose).translation) < 0.025F);
}

TEST_CASE(
    "a camera that only turns builds no map, whatever its lens, and neither does one that stands before a moving "
    "target") {
  SUBCASE("a pan") {
    app::Film film(cube_room(2));
    RigConfig config = mapping_config();
    config.estimate_camera();
    Camera truth = Camera::from_field_of_view(640, 360, 80 * kDegree);
    truth.lens = Lens{.k1 = -0.08F}.with_fold();
    Walk walk(config);
    for (int i = 0; i < 30; ++i) walk.show(photograph(film, truth, {turned(3 * static_cast<float>(i), -5), {}}), {});
    CHECK(walk.history() == "r");
  }
  SUBCASE("a book") {
    Walk walk(poster_config());
    for (int i = 0; i < 30; ++i) {
      app::Film film = room_with({poster(mosaic(1), {turned(20 * ramp(i, 0, 30)), {0.3F * ramp(i, 0, 30), 0, 0}})});
      const Tracked& state = walk.show(film, {Mat3::identity(), {0.1F, 0, -0.6F}});
      CHECK_FALSE(state.map.has_depth);
    }
    CHECK(walk.history() == "t");
  }
}

TEST_CASE("a target that is moved takes the world along, and does not bend the map") {
  const auto room_from_poster = [](int i) {
    return Rigid{turned(10 * ramp(i, 26, 40)), ramp(i, 26, 40) * Vec3{0.1F, -0.05F, 0.1F}};
  };
  const auto truth = [](int i) {
    return leaving(i < 24 ? i : std::max(i - 24, 24)) * Rigid{Mat3::identity(), {-0.1F * ramp(i, 24, 48), 0, 0}};
  };
  Walk walk(poster_config());
  for (int i = 0; i < 48; ++i) {
    app::Film film = room_with({poster(mosaic(1), room_from_poster(i))});
    walk.show(photograph(film, small_camera(), truth(i)), inverse(room_from_poster(i)) * truth(i));
  }
  app::Film film = room_with({poster(mosaic(1), room_from_poster(48))});
  for (int i = 48; i < 88; ++i)
    walk.show(photograph(film, small_camera(), truth(i)), inverse(room_from_poster(i)) * truth(i));
  CHECK(walk.history() == "tw");
  CHECK(walk.worst_in_world().x < 0.015F);
  CHECK(walk.worst_in_world().y < 0.4F);

  walk.rig.tracker().solve();
  std::vector<Vec3> centres;
  std::vector<Vec3> truths;
  for (const KeyframePose& keyframe_pose : walk.rig.pipeline().copy_atlas().keyframe_poses) {
    centres.push_back(keyframe_pose.centre());
    truths.push_back(truth(static_cast<int>(std::lround(30 * keyframe_pose.seconds))).translation);
  }
  CHECK(path_error(centres, truths) < 0.003F);
}

TEST_CASE("a target that is half out of view, and spun about what shows of it, is not held at its old place") {
  app::Film film = poster_room();
  Walk walk(poster_config());
  const auto aside = [](int i) {
    return Rigid{turned(28 * ramp(i, 24, 40)) * before_poster(i).rotation, before_poster(i).translation};
  };
  REQUIRE(walk.go(film, 42, aside).inner.pose.partly_seen);
  const Rigid pivot{Mat3::identity(), {0.1F, 0, 0}};
  Rigid room_from_poster{};
  for (int i = 1; i <= 10; ++i) {
    room_from_poster = pivot * Rigid{rotation_from_vector({0, 0, 0.025F * static_cast<float>(i)}), {}} * inverse(pivot);
    app::Film spun = room_with({poster(mosaic(1), room_from_poster)});
    walk.show(spun, aside(42));
  }
  REQUIRE(walk.states.back().state == TrackingState::kTarget);
  CHECK(degrees_between(walk.states.back().world_from_camera.rotation,
                        (inverse(room_from_poster) * aside(42)).rotation) < 5);
}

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

TEST_CASE("someone who stood in the view and then walks across it does not drag the pose") {
  Walk walk(poster_config());
  const app::Picture coat = mosaic(7, 200, 600);
  for (int i = 0; i < 110; ++i) {
    app::Film film = room_with(
        {poster(mosaic(1)), {coat, {1.5F, -0.8F, -0.9F + 0.9F * ramp(i, 66, 120)}, {0, 0, -0.35F}, {0, 1.6F, 0}}});
    walk.show(film, leaving(i));
  }
  CHECK(walk.history() == "tw");
  CHECK(walk.worst_in_world().x < 0.012F);
  CHECK(walk.worst_in_world().y < 0.3F);
}

TEST_CASE("after darkness a place that was never seen stays lost, and a known one is found again") {
  app::Film film = poster_room();
  Walk walk(poster_config());
  walk.go(film, 64, leaving);
  for (int i = 0; i < 3; ++i) CHECK(walk.show(darkness(), {}).reason == LostReason::kNoDetail);
  for (int i = 0; i < 20; ++i)
    CHECK(walk.show(film, {turned(225), {0.02F * static_cast<float>(i), 0, 0}}).reason == LostReason::kUnknownView);
  const std::size_t returned = walk.states.size();
  for (int i = 0; i < 20; ++i)
    walk.show(film, leaving(50) * Rigid{turned(3, 4), {0.05F, 0, 0.002F * static_cast<float>(i)}});
  CHECK(walk.history() == "twlw");
  CHECK(walk.states.back().metric);
  CHECK(walk.worst_in_world(returned).x < 0.03F);
  const std::vector<TimedPose> poses = walk.rig.final_poses();
  CHECK(poses.size() > 64 + 10);
  for (const TimedPose& pose : poses)
    CHECK(norm(pose.world_from_camera.translation - walk.truth_of(pose).translation) < 0.02F);
}

TEST_CASE("an unknown focal length is measured by the map") {
  app::Film film(cube_room(2));
  const RigConfig config = with_wrong_guess(mapping_config());
  Walk walk(config);
  walk.go(film, 60, [](int i) { return sideways(i) * Rigid{turned(0, 25 * ramp(i, 10, 60)), {}}; });
  CHECK(walk.error_of(walk.rig.final_poses()) < 0.006F);
  CHECK(std::abs(walk.rig.final_camera().fx / small_camera().fx - 1) < 0.01F);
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

TEST_CASE("a live source that drops frames, and runs ahead of its jobs, gives a true path") {
  app::Film film(cube_room(2));
  RigConfig config = mapping_config();
  config.live = true;
  Walk walk(config);
  walk.awaits_mapping = false;
  for (int i = 0; i < 60; ++i) {
    // These frames come as fast as they can be made. So a job is late by up to eight, however busy the machine is.
    if (i % 8 == 0) walk.rig.pipeline().await_mapping();
    if (i % 5 == 3 || i % 7 == 4) {
      walk.rig.drop_frame();
      walk.truths.push_back(sideways(i));
    } else {
      CHECK(walk.show(film, sideways(i)).state != TrackingState::kLost);
    }
  }
  const std::vector<TimedPose> poses = walk.rig.final_poses();
  CHECK(poses.size() == walk.states.size());
  CHECK(walk.error_of(poses) < 0.01F);
}

TEST_CASE("keyframes that wait for a slow mapper are mapped in the end") {
  app::Film film(cube_room(2));
  RigConfig config = mapping_config();
  config.live = false;
  config.tuning.mapper.frames_per_job = 16;
  Walk walk(config);
  CHECK(walk.go(film, 60, sideways).state == TrackingState::kWorld);
  const std::vector<TimedPose> poses = walk.rig.final_poses();
  CHECK(poses.size() == 60);
  CHECK(walk.error_of(poses) < 0.01F);
}

TEST_CASE("a full map thins out, and the path stays whole") {
  app::Film film(cube_room(2));
  RigConfig config = mapping_config();
  config.tuning.mapper.mapping.capacity.keyframes = 12;
  Walk walk(config);
  CHECK(walk.go(film, 75, sideways).map.full);
  for (const Tracked& state : walk.states) CHECK(state.map.keyframes <= 12);
  CHECK(walk.rig.tracker().map().keyframes.at(0).id == 0);
  const std::vector<TimedPose> poses = walk.rig.final_poses();
  CHECK(poses.size() == 75);
  CHECK(walk.error_of(poses) < 0.006F);
}

TEST_CASE("a known place adds no keyframes") {
  app::Film film(cube_room(2));
  Walk walk(mapping_config());
  const auto to_and_fro = [](int i) { return sideways(20 - std::abs(i % 40 - 20)); };
  const int known = walk.go(film, 40, to_and_fro).map.keyframes;
  CHECK(walk.go(film, 80, to_and_fro).map.keyframes <= known + 1);
}

TEST_CASE("steps that are too long to follow are bridged by matching") {
  app::Film film(cube_room(2));
  Walk walk(mapping_config());
  walk.go(film, 12, [](int i) {
    return sideways(4 * i) * Rigid{turned(static_cast<float>(i % 3 * 9), static_cast<float>(i % 2 * 8)), {}};
  });
  const std::vector<TimedPose> poses = walk.rig.final_poses();
  REQUIRE(poses.size() == 12);
  CHECK(walk.error_of(poses) < 0.003F);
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

TEST_CASE("without a target a cut begins another frame of reference, which ends when a known place returns") {
  std::vector<app::Board> walls = cube_room(2);
  for (std::size_t i = 0; i < walls.size(); ++i) walls[i].picture = mosaic(40 + static_cast<int>(i), 700, 700);
  app::Film other(walls);
  app::Film film(cube_room(2));
  Walk walk(mapping_config());
  walk.go(film, 16, sideways);
  REQUIRE(walk.rig.tracker().place_anchor(0, {320, 200}));
  const Tracked before = walk.go(film, 20, sideways);
  const Tracked elsewhere = walk.go(other, 32, sideways);
  CHECK(elsewhere.state == TrackingState::kWorld);
  CHECK(elsewhere.frame_of_reference == 1);
  CHECK_FALSE(elsewhere.anchors.at(0).known);
  const Tracked back = walk.go(film, 48, [](int i) { return sideways(66 - i); });
  CHECK(back.frame_of_reference == 0);
  CHECK(norm(back.world_from_camera.translation - before.world_from_camera.translation) < 0.005F);
  CHECK(norm(back.anchors.at(0).pixel.value_or(Vec2{}) - before.anchors.at(0).pixel.value_or(Vec2{99, 99})) < 1);
  CHECK(std::ranges::count(walk.states, TrackingState::kLost, &Tracked::state) <= 8);
}

TEST_SUITE_END();

}  // namespace orrery::test
