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
