#include <doctest/doctest.h>

#include "support/geometry.hpp"
#include "support/library.hpp"
#include "support/opencv.hpp"

namespace orrery::test {
namespace {

constexpr Vec3 kTurn{0.3F, -0.2F, 0.9F};
constexpr Vec3 kShift{0.1F, -0.3F, 1};

std::vector<Vec3> random_points(std::size_t count) {
  Random random(7, 0);
  std::vector<Vec3> points(count);
  for (Vec3& point : points) point = random_vector(random, 3);
  return points;
}

}  // namespace

TEST_SUITE_BEGIN("library");

TEST_CASE("points are transformed in host memory, in device memory, in place and at any alignment") {
  Workbench bench;
  const Rigid quarter_turn{{{0, -1, 0}, {1, 0, 0}, {0, 0, 1}}, {1, 2, 3}};
  for (const std::size_t count : {0, 1, 1024, 5001}) {
    const std::vector<Vec3> points = random_points(count + 2);
    std::vector<Vec3> on_host = points;
    transform_points(bench.context, quarter_turn, {&points[1], count}, {&on_host[1], count});
    const std::span<Vec3> in_place = bench.upload(points);
    transform_points(bench.context, quarter_turn, in_place.subspan(1, count), in_place.subspan(1, count));
    for (const std::vector<Vec3>& moved : {on_host, bench.download(in_place)}) {
      for (std::size_t i = 0; i < count + 2; ++i) {
        const Vec3 p = points[i];
        REQUIRE(norm(moved[i] - (i == 0 || i > count ? p : Vec3{1 - p.y, 2 + p.x, 3 + p.z})) == 0);
      }
    }
  }
}

TEST_CASE("projection agrees with cv::projectPoints, and marks what is behind the camera") {
  Context context = make_context();
  const Rigid pose{rotation_from_vector(kTurn), kShift};
  const std::vector<Vec3> points = random_points(50'000);
  for (const Calibration& calibration : {kNoLens, kWideLens}) {
    std::vector<Vec2> pixels(points.size());
    project_points(context, calibration, pose, points, pixels);
    const std::vector<Vec2> expected = opencv::project(calibration, kTurn, kShift, points);
    int inside = 0;
    float worst = 0;
    for (std::size_t i = 0; i < points.size(); ++i) {
      const float depth = (pose * points[i]).z;
      if (depth < 0) REQUIRE((std::isnan(pixels[i].x) && std::isnan(pixels[i].y)));
      // Nearer than this, a float's last place in the point is a hundredth of a pixel.
      if (depth < 0.1F || !wide_camera().shows(expected[i])) continue;
      ++inside;
      worst = greater(worst, norm(pixels[i] - expected[i]));
      REQUIRE(norm(pixels[i] - expected[i]) < 0.01F);
    }
    CHECK(inside > 3000);
    MESSAGE("worst difference, px: ", worst);
  }
}

TEST_CASE("projection applies the skew, and has no pixel for the camera's own plane") {
  Context context = make_context();
  std::array<Vec2, 2> pixels{};
  project_points(context, {640, 480, 500, 400, 320, 240, 10}, {Mat3::identity(), {}},
                 std::array<Vec3, 2>{{{1, 1, 2}, {1, 1, 0}}}, pixels);
  CHECK(norm(pixels[0] - Vec2{575, 440}) < 1e-3F);
  CHECK(std::isnan(pixels[1].x));
}

TEST_CASE("many poses are scored through the lens, and points behind them never count") {
  Workbench bench;
  const std::vector<Vec3> points = random_points(3001);
  // OpenCV gives pixels to the points behind the camera too.
  const std::vector<Vec2> pixels = opencv::project(kWideLens, kTurn, kShift, points);
  std::vector<Rigid> poses;
  poses.reserve(333);
  for (int i = 0; i < 333; ++i)
    poses.push_back({rotation_from_vector(kTurn), kShift + Vec3{1e-4F * static_cast<float>(i), 0, 0}});
  const std::span<int> counted = bench.upload(std::vector(poses.size(), -1));
  score_poses(bench.context, kWideLens, poses, bench.upload(points), pixels, 4, counted);
  const std::vector<int> inliers = bench.download(counted);
  for (std::size_t i = 0; i < poses.size(); ++i) {
    const auto within = [&](float limit) {
      int count = 0;
      for (std::size_t j = 0; j < points.size(); ++j) {
        const std::optional<Vec2> pixel = project(wide_camera(), poses[i] * points[j]);
        count += pixel && norm(*pixel - pixels[j]) < limit ? 1 : 0;
      }
      return count;
    };
    REQUIRE(inliers[i] >= within(3.99F));
    REQUIRE(inliers[i] <= within(4.01F));
  }
  CHECK(inliers.front() > 500);
  CHECK(inliers.back() < inliers.front() / 2);

  score_poses(bench.context, kWideLens, poses, {}, {}, 4, counted);
  CHECK(bench.download(counted) == std::vector(poses.size(), 0));
}

TEST_CASE("wrong arguments are refused with the function and the cause") {
  Context context = make_context();
  std::vector<Vec3> points(3);
  std::vector<Vec2> pixels(3);
  CHECK_THROWS_WITH_AS(transform_points(context, {}, points, std::span(points).first(2)),
                       "transform_points: moved has 2 items, not 3", std::invalid_argument);
  CHECK_THROWS_WITH(project_points(context, {640, 480}, {}, points, pixels),
                    "project_points: the calibration's focal lengths must be positive");
  CHECK_THROWS_WITH(score_poses(context, kNoLens, {}, points, pixels, std::nanf(""), {}),
                    "score_poses: max_error_px must be from 0.001 to 1,000,000");
}

TEST_SUITE_END();

}  // namespace orrery::test
