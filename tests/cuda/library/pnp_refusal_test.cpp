// Problems that have no pose, or none that can be trusted.
#include <doctest/doctest.h>

#include <algorithm>

#include "library/arguments.hpp"
#include "support/geometry.hpp"
#include "support/library.hpp"

namespace orrery::test {
namespace {

using app::gaussian;
using app::MatchList;

constexpr Calibration kCamera = app::SceneRecipe{}.calibration;

/// Matches for a camera at the origin.
class Builder {
 public:
  explicit Builder(int seed) : random(seed, 1) {}

  void add(Vec3d point, double noise_px) {
    const Vec2 pixel = project_anyway(Arguments("test").camera(kCamera), cast<float>(point));
    const auto noise = [&] { return static_cast<float>(noise_px * gaussian(random)); };
    matches.points.push_back(point);
    matches.pixels.push_back(pixel + Vec2{noise(), noise()});
  }

  void add_line(int count, float jitter, double noise_px) {
    for (int i = 0; i < count; ++i)
      add(cast<double>(Vec3{0.1F, 0.2F, 5} + random.uniform(-1, 1) * Vec3{2, 1, 1} + random_vector(random, jitter)),
          noise_px);
  }

  /// Their pixels fall within `spread` of the image's middle.
  void add_noise(int count, Vec2 spread = {960, 540}) {
    for (int i = 0; i < count; ++i) {
      matches.points.push_back(somewhere());
      matches.pixels.push_back({960 + random.uniform(-spread.x, spread.x), 540 + random.uniform(-spread.y, spread.y)});
    }
  }

  Vec3d somewhere() { return cast<double>(random_vector(random, 1.5F) + Vec3{0, 0, 6}); }

  /// Checks that a failure leaves no pose and no inliers.
  PnpResult solve(Context& context, int max_samples = 30'000) const {
    std::vector<std::uint8_t> mask(matches.points.size(), 9);
    const PnpResult result =
        solve_pnp_ransac(context, kCamera, matches.points, matches.pixels, {4, 0.9999F, max_samples}, mask);
    if (result.status != PnpStatus::kOk) {
      CHECK(std::ranges::count(mask, 0) == std::ssize(mask));
      CHECK(result.world_from_camera.rotation.x.x == 0);
    }
    return result;
  }

  Random random;
  MatchList matches;
};

double degrees_off(const PnpResult& result) {
  return app::degrees_apart(result.world_from_camera.rotation, Mat3d::identity());
}

}  // namespace

TEST_SUITE_BEGIN("library");

TEST_CASE("fewer than four usable matches fail") {
  Context context = make_context();
  Builder scene(0);
  for (int count = 0; count < 4; ++count) {
    CHECK(scene.solve(context).status == PnpStatus::kTooFewMatches);
    scene.add(scene.somewhere(), 0);
  }
  CHECK(scene.solve(context).status == PnpStatus::kOk);
  scene.matches.points[2].x = std::nan("");
  CHECK(scene.solve(context).status == PnpStatus::kTooFewMatches);
  CHECK(scene.solve(context).skipped == 1);
}

TEST_CASE("pure noise fails, however much there is and however it crowds") {
  Context context = make_context();
  for (const Vec2 spread : {Vec2{960, 540}, Vec2{150, 150}, Vec2{30, 30}, Vec2{8, 8}, Vec2{960, 2}, Vec2{0, 0}}) {
    for (const int count : {5, 12, 100, 2000, 20'000}) {
      CAPTURE(spread.x);
      CAPTURE(count);
      for (int seed = 0; seed < 3; ++seed) {
        Builder scene(seed);
        scene.add_noise(count, spread);
        CHECK(scene.solve(context).status != PnpStatus::kOk);
      }
    }
  }
  Builder scene(0);
  scene.add_noise(2000);
  const PnpResult result = scene.solve(context, RansacOptions{}.max_samples);
  CHECK(result.status == PnpStatus::kNoConsensus);
  CHECK(result.samples == RansacOptions{}.max_samples);
}

TEST_CASE("collinear points fail, also when a wrong match would fix the turn about them") {
  Context context = make_context();
  for (const int count : {4, 30, 500}) {
    for (const float jitter : {0.0F, 1e-5F, 2e-3F}) {
      for (const int wrong : {0, 3 * count}) {
        CAPTURE(count);
        CAPTURE(jitter);
        CAPTURE(wrong);
        Builder scene(count);
        scene.add_line(count, jitter, jitter > 0 ? 1 : 0);
        scene.add_noise(wrong);
        const PnpStatus status = scene.solve(context).status;
        CHECK((status == PnpStatus::kDegenerate || (count == 4 && status != PnpStatus::kOk)));
      }
    }
  }
  Builder scene(1);
  scene.add_line(500, 0, 1);
  for (int i = 0; i < 30; ++i) scene.add(scene.somewhere(), 1);
  scene.add_noise(500);
  const PnpResult result = scene.solve(context);
  REQUIRE(result.status == PnpStatus::kOk);
  CHECK(degrees_off(result) < 0.2);
}

TEST_CASE("one stray match never completes a line") {
  Context context = make_context();
  for (int seed = 0; seed < 200; ++seed) {
    Builder scene(seed);
    scene.add_line(10, 0, 0.5);
    scene.add_noise(1);
    CHECK(scene.solve(context).status != PnpStatus::kOk);
  }
}

TEST_CASE("repeated rows neither hide a pose nor weaken it, in any order") {
  Context context = make_context();
  const auto check = [&](const Builder& scene, int inliers) {
    const PnpResult result = scene.solve(context);
    REQUIRE_MESSAGE(result.status == PnpStatus::kOk, std::string(describe(result.status)));
    CHECK(degrees_off(result) < 1);
    CHECK(result.inliers == inliers);
  };
  for (const auto& [points, frames] : {std::pair{4, 3}, {4, 30}, {54, 64}, {16, 16}}) {
    Builder scene(points);
    for (int i = 0; i < points * frames; ++i)
      scene.add(i < points ? scene.somewhere() : scene.matches.points[i - points], 0.3);
    check(scene, points * frames);
  }
  for (const bool padding : {true, false}) {
    Builder scene(1);
    for (int i = 0; i < 100; ++i) scene.add(scene.somewhere(), 0.5);
    for (int i = 0; i < 150; ++i) {
      scene.matches.points.push_back(padding ? Vec3d{-9, -9, -9} : scene.somewhere());
      scene.matches.pixels.push_back({});
    }
    check(scene, 100);
  }
}

TEST_CASE("a small face-on chessboard is never given a wild tilt, and a marker's twin yields to a tight threshold") {
  Context context = make_context();
  int markers = 0;
  for (int seed = 0; seed < 200; ++seed) {
    Builder board(seed);
    for (int i = 0; i < 54; ++i)
      board.add(cast<double>(0.025F * Vec3{0, 0, 120} + 0.025F * to_ray(to_vec2(i % 9 - 4, i / 9 - 3))), 0.3);
    if (const PnpResult result = board.solve(context); result.status == PnpStatus::kOk) CHECK(degrees_off(result) < 5);

    Builder marker(seed);
    for (int i = 0; i < 4; ++i)
      marker.add(cast<double>(turned(40) * (0.15F * to_ray(to_vec2(i % 2, i / 2))) + Vec3{0, 0, 2}), 0.1);
    const PnpResult result = solve_pnp_ransac(context, kCamera, marker.matches.points, marker.matches.pixels, {0.4F});
    markers += result.status == PnpStatus::kOk && degrees_off(result) < 1 ? 1 : 0;
  }
  CHECK(markers >= 190);
}

TEST_CASE("copies of up to three points fail, however many there are") {
  Context context = make_context();
  for (int places = 1; places <= 3; ++places) {
    for (const double noise_px : {0, 1}) {
      for (const int wrong : {0, 500}) {
        CAPTURE(places);
        CAPTURE(wrong);
        Builder scene(places);
        const std::array points{scene.somewhere(), scene.somewhere(), scene.somewhere()};
        for (int i = 0; i < 300; ++i) scene.add(points[i % places], noise_px);
        scene.add_noise(wrong);
        CHECK(scene.solve(context).status == PnpStatus::kDegenerate);
      }
    }
  }
}

TEST_CASE("a small plane gets its true pose or none, never its twin") {
  Context context = make_context();
  for (const int count : {4, 8, 50}) {
    std::array<int, 2> solved{};
    for (int seed = 0; seed < 300; ++seed) {
      Builder scene(seed);
      const bool far = seed % 2 == 1;
      const Mat3 tilt = turned(35, 20);
      for (int i = 0; i < count; ++i) {
        const Vec3 corner{i % 2 == 0 ? -1.0F : 1.0F, i % 4 < 2 ? -1.0F : 1.0F, 0};
        const Vec3 spot = i < 4 ? corner : Vec3{scene.random.uniform(-1, 1), scene.random.uniform(-1, 1), 0};
        scene.add(cast<double>(tilt * spot + Vec3{0.5F, 0, far ? 60.0F : 12.0F}), 0.5);
      }
      const PnpResult result = scene.solve(context);
      if (result.status != PnpStatus::kOk) continue;
      ++solved[far ? 1 : 0];
      CHECK(degrees_off(result) < 10);
    }
    CAPTURE(count);
    CHECK(solved[0] >= 145);
    CHECK(solved[1] < 100);
  }
}

TEST_CASE("a mirror image of the points fails") {
  Context context = make_context();
  for (int seed = 0; seed < 6; ++seed) {
    Builder scene(seed);
    for (int i = 0; i < 1000; ++i) {
      const Vec3d point = scene.somewhere();
      const bool on_ground = seed >= 4 && i % 4 > 0;
      scene.add({point.x, point.y, on_ground ? 6 + point.y : point.z}, 1);
    }
    for (Vec3d& point : scene.matches.points) point = seed % 2 == 0 ? -point : Vec3d{point.y, point.x, point.z};
    CHECK(scene.solve(context).status == PnpStatus::kMirrored);
  }
}

TEST_CASE("matches in one small spot are too uncertain") {
  Context context = make_context();
  Builder scene(0);
  for (int i = 0; i < 8; ++i) scene.add(cast<double>(random_vector(scene.random, 0.06F) + Vec3{0, 0, 6}), 1.2);
  CHECK(scene.solve(context).status == PnpStatus::kUncertain);
}

TEST_SUITE_END();

}  // namespace orrery::test
