// Anchors before a simulated camera, live and in the final solution.
#include <doctest/doctest.h>

#include "support/walks.hpp"

namespace orrery::test {
namespace {

constexpr Vec3 kOnFloor{0.1F, 2, 1.4F};
constexpr Vec3 kOnWall{0.5F, 1.45F, 2};

/// It looks down at the floor and the wall beyond, turns for a while, and then walks.
Rigid turning_and_walking(int frame) {
  return {turned(0.3F * static_cast<float>(frame), -28), {0.6F * ramp(frame, 8, 44) - 0.4F, 1, 0}};
}

float miss_px(const AnchorResult& anchor, const Rigid& truth, Vec3 point) {
  return norm(anchor.pixel.value_or(Vec2{kNoPixel, 0}) - project_anyway(small_camera(), inverse(truth) * point));
}

/// Its z, in the room.
Vec3 into_surface(const AnchorResult& anchor, const Rigid& world_from_camera, const Rigid& truth) {
  return truth.rotation * (anchor.world_from_anchor.rotation.column(2) * world_from_camera.rotation);
}

}  // namespace

TEST_SUITE_BEGIN("world");

TEST_CASE(
    "anchors hold their pixels from before there is any depth, find their surfaces, and are solved for all frames") {
  app::Film film(cube_room(2));
  RigConfig config = mapping_config();
  config.estimate_camera(Camera::from_field_of_view(640, 360, 64 * kDegree));
  Walk walk(config);
  Tracker& tracker = walk.rig.tracker();
  CHECK_FALSE(tracker.place_anchor(0, {9, 9}));
  walk.go(film, 4, turning_and_walking);
  CHECK_THROWS_AS(tracker.place_anchor(kMaxAnchors, {9, 9}), std::invalid_argument);
  CHECK_THROWS_AS(tracker.place_anchor(0, {640, 9}), std::invalid_argument);
  CHECK_THROWS_AS(tracker.place_anchor(0, {9, 9}, std::array{PixelDepth{{9, 9}, 0}}), std::invalid_argument);
  const std::array points{kOnFloor, kOnWall};
  for (int k = 0; k < 2; ++k)
    REQUIRE(tracker.place_anchor(k, project_anyway(small_camera(), inverse(turning_and_walking(3)) * points.at(k))));
  CHECK(miss_px(tracker.wait().anchors.at(0), turning_and_walking(3), kOnFloor) < 0.05F);
  const Tracked last = walk.go(film, 40, turning_and_walking);
  REQUIRE(walk.history() == "rw");
  for (int i = 4; i < 40; ++i) {
    CAPTURE(i);
    // Parallax must show before there can be depth, so the last frames without it miss by most.
    const float limit = walk.states[i].state == TrackingState::kRotation ? 3 : 2;
    for (int k = 0; k < 2; ++k) CHECK(miss_px(walk.states[i].anchors.at(k), walk.truths[i], points.at(k)) < limit);
  }
  CHECK(into_surface(last.anchors[0], last.world_from_camera, walk.truths.back()).y > std::cos(5 * kDegree));
  CHECK(into_surface(last.anchors[1], last.world_from_camera, walk.truths.back()).z > std::cos(5 * kDegree));

  Solution solution = tracker.solve();
  const Vec3 later{-0.3F, 2, 1.2F};
  REQUIRE(solution.place_anchor(2, 30, project_anyway(small_camera(), inverse(walk.truths[30]) * later)));
  for (int i = 0; i < 40; ++i) {
    const FrameSolution& frame = solution.frames.at(i);
    for (int k = 0; k < 3; ++k)
      CHECK(miss_px(frame.anchors.at(k), walk.truths[i], k < 2 ? points.at(k) : later) < 0.4F);
  }
  const FrameSolution& first = solution.frames.front();
  CHECK(into_surface(first.anchors[1], first.world_from_camera, walk.truths[0]).z > std::cos(2 * kDegree));
  CHECK((walk.truths[0].rotation * solution.up).y < -std::cos(1 * kDegree));
}

TEST_CASE("the automatic anchor appears once, on the floor, at a size that it keeps") {
  app::Film film(cube_room(2));
  RigConfig config = mapping_config();
  config.automatic_anchor = true;
  Walk walk(config);
  walk.go(film, 30, [](int i) { return turning_and_walking(i + 12); });
  const auto first = std::ranges::find_if(walk.states, [](const Tracked& state) { return !state.anchors.empty(); });
  REQUIRE(first - walk.states.begin() < 22);
  const Rigid& from = walk.truths.at(first - walk.states.begin());
  const Vec3 ray = from.rotation * to_ray(small_camera().from_pixel(first->anchors[0].pixel.value_or(Vec2{})));
  const Vec3 point = from.translation + (1 / ray.y) * ray;
  REQUIRE(point.z < 2);
  const auto size = [](const Tracked& state) {
    const AnchorResult& anchor = state.anchors.at(0);
    return anchor.width / norm(anchor.world_from_anchor.translation - state.world_from_camera.translation);
  };
  for (auto state = first; state != walk.states.end(); ++state) {
    const Rigid& truth = walk.truths.at(state - walk.states.begin());
    CHECK(miss_px(state->anchors.at(0), truth, point) < 1);
    CHECK(into_surface(state->anchors[0], state->world_from_camera, truth).y > std::cos(3 * kDegree));
    CHECK(size(*state) * norm(point - truth.translation) ==
          doctest::Approx(size(*first) * norm(point - from.translation)).epsilon(0.02));
  }
  const Solution solution = walk.rig.tracker().solve();
  CHECK(solution.automatic_anchor);
  CHECK(solution.frames.front().anchors.at(0).pixel);
}

TEST_CASE("an anchor in a pan is where it was when the camera has turned away and back") {
  app::Film film(cube_room(2));
  const auto truth = [](int i) { return Rigid{turned(9 * static_cast<float>(12 - std::abs(i - 13)), -10), {}}; };
  for (const TrackingMode mode : {TrackingMode::kSlam, TrackingMode::kRotation}) {
    RigConfig config = mapping_config();
    config.mode = mode;
    Walk walk(config);
    walk.go(film, 2, truth);
    REQUIRE(walk.rig.tracker().place_anchor(0, {300, 250}));
    CHECK_FALSE(walk.go(film, 14, truth).anchors.at(0).pixel);
    CHECK(norm(walk.go(film, 26, truth).anchors.at(0).pixel.value_or(Vec2{}) - Vec2{300, 250}) < 0.5F);
    CHECK(walk.history() == "r");
  }
}

TEST_SUITE_END();

}  // namespace orrery::test
