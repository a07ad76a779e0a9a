// Dense depth on every executor, with no renderer.
#include <doctest/doctest.h>

#include "depth/epipolar_check.hpp"
#include "display/content_frame.hpp"
#include "support/backends.hpp"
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

TEST_CASE("a view tells what moves only if the background fits it") {
  constexpr int kSide = 8;
  const CurveCosts fits{{100, 200, 200, 300, 300}};
  const CurveCosts leans{{150, 200, 200, 200, 350}};
  const CurveCosts blank{{30, 30, 30, 30, 30}};
  // Half of the cells are background. The near half misses its curves in every view.
  std::vector<CellMatch> cells(std::size_t{kSide} * kSide, {0.2F, {fits, leans, blank, fits, fits, fits}});
  for (std::size_t i = 0; i < cells.size(); i += 2) cells[i] = {1.5F, {leans, leans, leans, leans, leans, leans}};
  std::vector<DepthPlan> plans(1);
  DepthPlan& plan = plans.front();
  plan.nearest = 3;
  plan.focus_plane = Planes::nearest(1 / plan.nearest);
  plan.side_counts = {3, 2};

  const std::unique_ptr<Device> device = make_device();
  Arena arena(*device);
  const auto judged = [&] {
    auto* sound = arena.make<SoundViews>();
    device->launch(kSweptViews, JudgeViews{{.plan = arena.upload(plans)}, {arena.upload(cells), kSide, kSide}, sound});
    return device->read(sound);
  };
  CHECK(judged() == SoundViews{true, false, false, true, true, false});
}

TEST_CASE("the move between two live views is the map's if a target is weak in either and the map has its scale") {
  MapSnapshot map{.submap = 0, .world_from_map = Sim3::of(facing(0.3F, 20, 5), 2.5F), .metric = true};
  const auto state = std::make_unique<FrameState>();
  state->pose.state = TrackingState::kTarget;
  state->slam = {.tracked = true, .submap = 0, .has_position = true};
  const auto view = [&](const Rigid& by_target, int patches) {
    state->pose.world_from_camera = by_target;
    state->pose.inliers = patches;
    return tracked_view_pose(*state, map);
  };
  const auto move_misses = [](const ViewPose& from, const ViewPose& to, const Rigid& truth) {
    const Rigid miss = inverse(truth) * inverse(to.camera.world_from_camera) * from.against(to).world_from_camera;
    return norm(miss.translation) + norm(rotation_to_vector(miss.rotation));
  };
  // The front end runs in the first frame and skips the second. In the third the target's pose is off by 2 degrees.
  const std::array<Rigid, 3> truths{facing(1, 0, 10), facing(1, 3, 10), facing(1, 8, 10)};
  const Rigid wrong = facing(1, 8, 12);
  const Rigid second_in_third = inverse(truths[2]) * truths[1];
  state->slam.map_from_camera = inverse(map.world_from_map) * truths[0];
  state->plan = {.skipped = true, .camera_from_target = inverse(truths[0])};
  const ViewPose second = view(truths[1], kAmplePatches);
  CHECK(!view(truths[1], kAmplePatches - 1).world_from_camera_by_map);
  state->plan.skipped = false;
  state->slam.map_from_camera = inverse(map.world_from_map) * truths[2];

  CHECK(move_misses(second, view(wrong, kAmplePatches - 1), second_in_third) < 1e-4F);
  CHECK(move_misses(view(wrong, kAmplePatches - 1), second, inverse(second_in_third)) < 1e-4F);
  CHECK(move_misses(second, view(wrong, kAmplePatches), inverse(wrong) * truths[1]) < 1e-4F);
  map.metric = false;
  CHECK(move_misses(second, view(wrong, kAmplePatches - 1), inverse(wrong) * truths[1]) < 1e-4F);
}

TEST_SUITE_END();

}  // namespace orrery::test
