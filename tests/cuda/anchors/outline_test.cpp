// Anchors on a surface with no detail, before a simulated camera.
#include <doctest/doctest.h>

#include "support/walks.hpp"

namespace orrery::test {
namespace {

constexpr float kTableHeight = 0.6F;  // Below the camera. The floor is 2 m below it.
constexpr int kTableFrames = 48;

app::Film blank_table_room() {
  const app::Picture white = patch(pack_rgba(235, 235, 235), {0, 0, 1}, 1).picture;
  return room_with({{white, {-0.4F, kTableHeight, 0.1F}, {0.7F, 0, 0.2F}, {0.15F, 0, -0.55F}}});
}

Rigid round_the_table(int frame) {
  const Mat3 heading = turned(0.5F * static_cast<float>(frame - 24));
  return {heading * turned(0, -28), -1.2F * heading.column(2)};
}

Vec2 true_pixel(int frame, Vec3 point) {
  return project_anyway(small_camera(), inverse(round_the_table(frame)) * point);
}

void check_on_table(const AnchorResult& anchor, const Rigid& world_from_camera, int frame, Vec3 point) {
  CAPTURE(frame);
  CHECK(norm(anchor.pixel.value_or(Vec2{kNoPixel, 0}) - true_pixel(frame, point)) < 2);
  const Vec3 into = anchor.world_from_anchor.rotation.column(2) * world_from_camera.rotation;
  CHECK((round_the_table(frame).rotation * into).y > std::cos(3 * kDegree));
}

}  // namespace

TEST_CASE("an anchor stays on a blank table: live, solved, and clicked in any frame of a solution that was stored" *
          doctest::test_suite("world")) {
  const std::array points{Vec3{0.05F, kTableHeight, -0.1F}, Vec3{-0.3F, kTableHeight, 0}};
  app::Film film = blank_table_room();
  Walk walk(mapping_config());
  walk.go(film, 21, round_the_table);
  for (int k = 0; k < 2; ++k) REQUIRE(walk.rig.tracker().place_anchor(k, true_pixel(20, points.at(k))));
  const Tracked last = walk.go(film, kTableFrames, round_the_table);
  const Solution solution = walk.rig.tracker().solve();
  for (int k = 0; k < 2; ++k) {
    CAPTURE(k);
    check_on_table(last.anchors.at(k), last.world_from_camera, kTableFrames - 1, points.at(k));
    for (const int i : {0, kTableFrames - 1})
      check_on_table(solution.frames[i].anchors.at(k), solution.frames[i].world_from_camera, i, points.at(k));
  }

  Solution stored = Solution::from_bytes(solution.to_bytes());
  for (std::size_t clicked = 26; clicked < 34; ++clicked) {
    CAPTURE(clicked);
    const Vec2 pixel = true_pixel(static_cast<int>(clicked), points[1]);
    CHECK(stored.measure_surface({clicked, pixel}).has_value());
    REQUIRE(stored.place_anchor(2, clicked, pixel));
    check_on_table(stored.frames[0].anchors.at(2), stored.frames[0].world_from_camera, 0, points[1]);
  }
}

TEST_CASE("a long clip's thumbnails are thinned evenly, but not about an anchor" * doctest::test_suite("tracking")) {
  constexpr std::size_t kFrames = 4000;
  constexpr std::size_t kAnchored = 500;
  Walk walk(mapping_config());
  const TargetSamples samples{};
  const auto picture = std::make_shared<const GreyThumbnail>();
  Trajectory trajectory;
  for (std::size_t i = 0; i < kFrames; ++i) {
    trajectory.add(walk.rig.pipeline().state(), {.seconds = static_cast<double>(i), .samples = samples}, 0);
    if (i == kAnchored) trajectory.place_anchor(0, {}, std::nullopt);
    trajectory.add_thumbnail(picture);
  }
  const Thumbnails& kept = trajectory.thumbnails();
  REQUIRE(kept.size() == 1024);
  for (std::size_t i = 1; i < kept.size(); ++i) {
    const bool near = kept[i].first + 10 > kAnchored && kept[i].first < kAnchored + 10;
    CHECK(kept[i].first - kept[i - 1].first <= (near ? 1 : 2 * kFrames / kept.size() + 1));
  }
}

}  // namespace orrery::test
