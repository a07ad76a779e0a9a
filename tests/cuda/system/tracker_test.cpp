// orrery::Tracker, as a program that links it sees it.
#include <doctest/doctest.h>

#include <algorithm>

#include "math/samples.hpp"
#include "support/chessboards.hpp"
#include "support/targets.hpp"
#include "support/walks.hpp"

namespace orrery::test {
namespace {

constexpr int kFrames = 24;

int step_of(int frame) { return std::min(frame, 2 * (kFrames - 1) - frame); }

/// It steps sideways before a poster at the origin, and after `kFrames` back again.
Rigid truth(int frame) {
  const auto t = static_cast<float>(step_of(frame));
  return {turned(8 - 0.6F * t), {-0.2F + 0.018F * t, 0, -0.8F}};
}

Frame as_frame(const app::Picture& picture, int number) {
  return {reinterpret_cast<const std::uint8_t*>(picture.rgba.data()), number / 30.0};
}

Frame walk(int number) {
  static const std::vector<app::Picture> pictures = [] {
    app::Film film = room_with({poster(mosaic(1))});
    std::vector<app::Picture> all(kFrames);
    for (int i = 0; i < kFrames; ++i) all[i] = photograph(film, small_camera(), truth(i));
    return all;
  }();
  return as_frame(pictures.at(step_of(number)), number);
}

TrackerOptions calibrated() {
  return {.format = {640, 360},
          .camera = CameraPrior{to_calibration(small_camera())},
          .backend = backend() == "cuda" ? BackendKind::kCuda : BackendKind::kCpu};
}

bool same(const Rigid& a, const Rigid& b) {
  return squared_norm(a.translation - b.translation) + squared_norm(a.rotation.x - b.rotation.x) +
             squared_norm(a.rotation.y - b.rotation.y) ==
         0;
}

/// The median, over all observations.
float reprojection_px(const Map& map) {
  std::vector<float> misses;
  for (const Map::Landmark& landmark : map.landmarks) {
    for (const auto& [keyframe, pixel] : landmark.observations)
      misses.push_back(norm(project_anyway(to_camera(map.camera),
                                           inverse(map.keyframes.at(keyframe).world_from_camera) * landmark.position) -
                            pixel));
  }
  REQUIRE(misses.size() > 500);
  return median(misses);
}

}  // namespace

TEST_SUITE_BEGIN("tracker");

TEST_CASE("reading the map and hearing the decisions change no pose") {
  std::string told;
  TrackerOptions options = calibrated();
  Tracker plain(options);
  options.on_decision = [&](const Decision& decision) {
    told += std::to_string(decision.frame) + " " + decision.stage + ": " + decision.text + "\n";
  };
  Tracker watched(options);
  CHECK(watched.backend() == options.backend);
  CHECK(watched.map().keyframes.empty());
  Map map;
  for (int i = 0; i < kFrames; ++i) {
    watched.submit(walk(i));
    map = watched.map();
    CHECK(same(watched.wait().world_from_camera, plain.track(walk(i)).world_from_camera));
    if (i == 0) CHECK(map.keyframes.empty());
  }
  CHECK(reprojection_px(map) < 0.3F);
  for (const char* words :
       {"0 slam: began submap 0", "0 keyframe: took keyframe 0", "no rotation explains the flow",
        "give depth: a rotation has a misfit of", "the view is far from all keyframes", "pose: from the map"})
    CHECK_MESSAGE(told.find(words) != std::string::npos, words, " is not in ", told);
}

TEST_CASE("a target that is added between frames keeps the map, and gives all frames its metres") {
  constexpr int kThereAndBack = 2 * kFrames - 1;
  Tracker tracker(calibrated());
  TrackingResult result;
  for (int i = 0; i < 18; ++i) result = tracker.track(walk(i));
  REQUIRE(result.state == TrackingState::kWorld);
  CHECK(result.targets.empty());
  const int landmarks = result.map.landmarks;
  CHECK(tracker.add_target(as_target(mosaic(2))) == 0);
  CHECK(tracker.add_target(as_target(mosaic(1))) == 1);
  CHECK(tracker.wait().map.landmarks == landmarks);
  for (int i = 18; i < kThereAndBack; ++i) result = tracker.track(walk(i));
  CHECK(result.state == TrackingState::kTarget);
  CHECK(result.world_target == 1);
  CHECK(result.map.submap == 0);

  const Solution solution = tracker.solve();
  REQUIRE(solution.poses.size() == kThereAndBack);
  for (const TimedPose& pose : solution.poses)
    CHECK(norm(pose.world_from_camera.translation - truth(static_cast<int>(frame_of(pose))).translation) < 0.01F);
  CHECK_FALSE(solution.world_from_targets.at(0));
  CHECK(solution.world_from_targets.at(1));
  CHECK(reprojection_px(solution.map) < 0.3F);

  tracker.reset();
  CHECK(tracker.solve().poses.empty());
  CHECK(tracker.track(walk(0)).world_target == 1);
}

TEST_CASE("a frame gives the same result from the device's memory, and with gaps between its rows") {
  const app::Picture picture = photograph_board(small_camera(), facing(0.45F, 20, 10));
  const auto track = [](const Frame& frame) {
    Tracker tracker(calibrated());
    tracker.add_target(chessboard_target(kBoard));
    const TrackingResult result = tracker.track(frame);
    REQUIRE(result.state == TrackingState::kTarget);
    return std::pair{result.world_from_camera, tracker.read_frame()};
  };
  const auto [pose, pixels] = track(as_frame(picture, 0));
  CHECK(norm(pose.translation - facing(0.45F, 20, 10).translation) < 0.002F);

  const std::unique_ptr<Device> device = make_device();
  Arena arena(*device);
  constexpr std::size_t kRow = 640 * sizeof(Rgba);
  for (const std::size_t row_bytes : {std::size_t{0}, kRow + 100}) {
    auto* memory = arena.make<std::uint8_t>(360 * (kRow + 100));
    device->copy_rows(memory, std::max(row_bytes, kRow), picture.rgba.data(), kRow, kRow, 360);
    device->wait();
    const auto [other_pose, other_pixels] = track({memory, 0, row_bytes});
    CHECK(same(other_pose, pose));
    CHECK(other_pixels == pixels);
  }
}

TEST_CASE("a solution on another thread outlives its tracker, and is as good as the tracker's own") {
  std::future<Solution> solving;
  Solution own;
  {
    Tracker tracker(calibrated());
    for (int i = 0; i < kFrames; ++i) tracker.track(walk(i));
    CHECK(tracker.unrefined().poses.size() == kFrames);
    CHECK(tracker.solve(SolveFor::kCamera).poses.empty());
    solving = tracker.solve_async();
    own = tracker.solve();
    tracker.submit(walk(kFrames - 1));
  }
  const Solution other = solving.get();
  REQUIRE(other.poses.size() == kFrames);
  for (const Solution& solution : {own, other}) {
    std::vector<Vec3> path;
    std::vector<Vec3> truths;
    for (const TimedPose& pose : solution.poses) {
      path.push_back(pose.world_from_camera.translation);
      truths.push_back(truth(static_cast<int>(frame_of(pose))).translation);
    }
    CHECK(path_error(path, truths) < 0.002F);
  }
}

TEST_CASE("a solution on another thread has the camera that its map was refined with") {
  TrackerOptions options = calibrated();
  options.camera = {to_calibration(with_focal_scale(small_camera(), 0.98F)), 0.03F};
  Tracker tracker(options);
  app::Film film(cube_room(2));
  float live_focal = 0;
  for (int i = 0; i < kFrames; ++i) {
    const auto t = static_cast<float>(i);
    const app::Picture picture = photograph(film, small_camera(), {turned(40 + t, -20), {0.02F * t, 0, -0.01F * t}});
    live_focal = tracker.track(as_frame(picture, i)).camera.fx;
  }
  const Solution solution = tracker.solve_async().get();
  CHECK(solution.focal_source == FocalSource::kMap);
  CHECK(solution.camera.fx != live_focal);
  CHECK(solution.camera.fx == solution.map.camera.fx);
}

TEST_CASE("frames with no times count as 30 a second") {
  Tracker tracker(calibrated());
  for (int i = 0; i < 3; ++i) tracker.submit({walk(i).pixels});
  const std::vector<TimedPose> poses = tracker.unrefined().poses;
  REQUIRE(poses.size() == 3);
  CHECK(poses[2].time == doctest::Approx(2 / 30.0));
}

TEST_CASE("a target that was last seen with a wrong focal length is placed with the final one") {
  const Rigid nearer{Mat3::identity(), {0.2F, 0, -0.2F}};
  app::Film both({poster(mosaic(1)), poster(mosaic(2), nearer)});
  app::Film first({poster(mosaic(1))});
  RigConfig config = config_for(small_camera(), {as_target(mosaic(1)), as_target(mosaic(2))});
  config.estimate_camera(with_focal_scale(small_camera(), 0.85F));
  config.mode = TrackingMode::kTargets;
  Rig rig(small_camera(), config);
  const Tracked seen = rig.show(both, {Mat3::identity(), {0.1F, 0, -0.7F}});
  REQUIRE(seen.world_target == 0);
  REQUIRE(seen.targets.at(1).seen);
  CHECK(norm((seen.world_from_camera * seen.targets[1].camera_from_target).translation - nearer.translation) > 0.02F);
  for (int i = 0; i < 20; ++i) rig.show(first, facing(0.45F, 35, 20));
  CHECK(norm(rig.tracker().solve().world_from_targets.at(1).value_or(Rigid{}).translation - nearer.translation) <
        0.008F);
}

TEST_CASE("wrong options, targets and frames are refused by name, and change nothing") {
  const auto refused = [](const std::function<void()>& call, const char* cause) {
    CHECK_THROWS_WITH_AS(call(), doctest::Contains(cause), std::invalid_argument);
  };
  const auto option = [&](const std::function<void(TrackerOptions&, CameraPrior&)>& spoil, const char* cause) {
    TrackerOptions options = calibrated();
    CameraPrior camera{to_calibration(small_camera())};
    spoil(options, camera);
    options.camera = camera;
    refused([&] { const Tracker tracker(options); }, cause);
  };
  option([](auto& options, auto&) { options.format.height = 63; }, "from 64 to 8192");
  option([](auto& options, auto&) { options.format = {640, 361, PixelLayout::kNv12}; }, "even height");
  option([](auto& options, auto&) { options.max_error_px = NAN; }, "max_error_px");
  option([](auto&, auto& camera) { camera.calibration.width = 1280; }, "another size");
  option([](auto&, auto& camera) { camera.calibration.fx = 0; }, "focal lengths");
  option([](auto&, auto& camera) { camera.focal_deviation = -1; }, "focal_deviation");
  option(
      [](auto&, auto& camera) {
        camera = {{640, 360, 400, 400, 320, 180, 0, {}, LensModel::kFisheye}, 0.1F};
      },
      "no terms but k1 and k2");

  Tracker tracker(calibrated());
  Target target = as_target(mosaic(1));
  target.rgba.pop_back();
  refused([&] { tracker.add_target(target); }, "rgba");
  target = as_target(mosaic(1));
  target.width_m = 0;
  refused([&] { tracker.add_target(target); }, "width_m");
  refused([&] { chessboard_target({2, 6, 0.02F}); }, "from 3 to 50");
  refused([&] { tracker.track({}); }, "no pixels");
  refused([&] { tracker.track({walk(0).pixels, 0, 640}); }, "row_bytes");
  refused([&] { tracker.stitch(Projection::kSphere, 1001); }, "turn_width");
  target.width_m = 0.2F;
  std::ranges::fill(target.rgba, 0);
  CHECK_THROWS_WITH(tracker.add_target(target), doctest::Contains("too little detail"));
  const TrackingResult result = tracker.track(walk(0));
  CHECK(result.state == TrackingState::kRotation);
  CHECK(result.targets.empty());
}

TEST_SUITE_END();

}  // namespace orrery::test
