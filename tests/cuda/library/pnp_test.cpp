// Problems that have a pose.
#include <doctest/doctest.h>

#include <algorithm>
#include <numeric>
#include <thread>
#include <utility>

#include "math/rigid.hpp"
#include "support/library.hpp"

namespace orrery::test {
namespace {

using app::make_scene;
using app::PoseScene;
using app::SceneRecipe;

constexpr Vec3d kUtm{5e5, 4.9e6, 300};
constexpr Calibration kLongLens{1920, 1080, 1e5F, 1e5F, 959.5F, 539.5F};

PnpResult solve(Context& context, const SceneRecipe& recipe, const PoseScene& scene, const RansacOptions& options = {},
                std::span<std::uint8_t> mask = {}) {
  return solve_pnp_ransac(context, recipe.calibration, scene.matches.points, scene.matches.pixels, options, mask);
}

void check_pose(const PnpResult& result, const PoseScene& scene, double degrees, double distance) {
  REQUIRE_MESSAGE(result.status == PnpStatus::kOk, std::string(describe(result.status)));
  CHECK(app::degrees_apart(result.world_from_camera.rotation, scene.world_from_camera.rotation) < degrees);
  CHECK(norm(result.world_from_camera.translation - scene.world_from_camera.translation) < distance);
}

/// The error's squared length in units of its covariance, by Gaussian elimination.
double normalised_error2(const PnpResult& result, const Rigidd& truth) {
  const Vec3d turn = 2.0 * to_quaternion(result.world_from_camera.rotation * transpose(truth.rotation)).xyz;
  const Vec3d shift = result.world_from_camera.translation - truth.translation;
  std::array<double, 6> error{turn.x, turn.y, turn.z, shift.x, shift.y, shift.z};
  std::array<double, 36> c = result.covariance;
  double total = 0;
  for (int k = 0; k < 6; ++k) {
    REQUIRE(c[7 * k] > 0);
    total += square(error[k]) / c[7 * k];
    for (int row = k + 1; row < 6; ++row) {
      const double factor = c[6 * row + k] / c[7 * k];
      error[row] -= factor * error[k];
      for (int column = k; column < 6; ++column) c[6 * row + column] -= factor * c[6 * k + column];
    }
  }
  return total;
}

}  // namespace

TEST_SUITE_BEGIN("library");

TEST_CASE("PnP is right on every kind of scene") {
  struct Kind {
    std::string name;
    SceneRecipe recipe;
    double degrees, distance;
  };
  Context context = make_context();
  for (const Kind& kind : std::vector<Kind>{
           {"easy", {}, 0.015, 0.002},
           {"5% inliers", {.inlier_share = 0.05}, 0.06, 0.008},
           {"four exact", {.matches = 4, .inlier_share = 1, .noise_px = 0}, 1e-3, 1e-4},
           {"four noisy", {.matches = 4, .inlier_share = 1, .noise_px = 0.5}, 1, 0.1},
           {"five of six", {.matches = 6, .inlier_share = 0.83}, 1, 0.1},
           {"slanted plane", {.matches = 500, .inlier_share = 0.3, .plane_tilt = 0.9}, 0.1, 0.005},
           {"face-on plane", {.matches = 500, .inlier_share = 0.3, .plane_tilt = 0}, 0.15, 0.006},
           {"exact face-on plane", {.matches = 30, .inlier_share = 1, .noise_px = 0, .plane_tilt = 0}, 1e-3, 1e-4},
           {"UTM", {.matches = 500, .offset = kUtm}, 0.03, 0.003},
           {"long lens", {.matches = 500, .near = 1000, .far = 1020, .calibration = kLongLens}, 0.05, 1},
           {"long lens on a plane",
            {.matches = 500, .near = 1000, .plane_tilt = 0.6, .calibration = kLongLens},
            0.1,
            2},
           {"barrel lens", {.inlier_share = 0.2, .calibration = kWideLens}, 0.05, 0.005},
           {"deep", {.matches = 500, .near = 1, .far = 5000}, 0.03, 0.5},
           {"huge units", {.matches = 500, .near = 2e20, .far = 1e21}, 0.03, 3e17}}) {
    CAPTURE(kind.name);
    for (int seed = 0; seed < 8; ++seed) {
      const PoseScene scene = make_scene(kind.recipe, seed);
      check_pose(solve(context, kind.recipe, scene), scene, kind.degrees, kind.distance);
    }
  }
}

TEST_CASE("PnP takes a million matches whose inliers all come last, and marks them") {
  Context context = make_context();
  const SceneRecipe recipe{.matches = 1'000'000, .inlier_share = 1};
  PoseScene scene = make_scene(recipe, 1);
  std::reverse(scene.matches.pixels.begin(), scene.matches.pixels.begin() + 800'000);
  std::vector<std::uint8_t> mask(1'000'000, 9);
  const PnpResult result = solve(context, recipe, scene, {}, mask);
  check_pose(result, scene, 1e-3, 1e-4);
  CHECK(std::accumulate(mask.begin(), mask.end(), 0) == result.inliers);
  CHECK(std::count(mask.begin(), mask.begin() + 800'000, 1) < 50);
  CHECK(std::count(mask.begin() + 800'000, mask.end(), 1) > 199'850);
  CHECK(result.rms_px == doctest::Approx(std::sqrt(2)).epsilon(0.005));
  CHECK(normalised_error2(result, scene.world_from_camera) < 25);
}

TEST_CASE("PnP keeps its precision when most points are kilometres from the inliers") {
  Context context = make_context();
  const SceneRecipe recipe{.matches = 500, .inlier_share = 0.3, .noise_px = 0, .offset = kUtm};
  PoseScene scene = make_scene(recipe, 2);
  for (int i = 0; i < 500; ++i) {
    Vec3d& point = scene.matches.points[i];
    if (scene.right[i] == 0) point = i % 10 == 0 ? Vec3d{0, 0, 1e300} : point + Vec3d{9000, 5000, 0};
  }
  check_pose(solve(context, recipe, scene), scene, 1e-4, 1e-5);
}

TEST_CASE("matches that are not finite are skipped and counted, in host and in device memory") {
  Workbench bench;
  const SceneRecipe recipe{.matches = 200};
  const PoseScene scene = make_scene(recipe, 3);
  std::vector<Vec3d> points;
  std::vector<Vec2> pixels;
  for (int i = 0; i < 200; ++i) {
    points.insert(points.end(), {{1, std::nan(""), 1}, {1, 1, 1}, scene.matches.points[i]});
    pixels.insert(pixels.end(), {{1, 1}, {INFINITY, 1}, scene.matches.pixels[i]});
  }
  const std::span<std::uint8_t> device_mask = bench.upload(std::vector<std::uint8_t>(600, 9));
  const PnpResult gaps =
      solve_pnp_ransac(bench.context, recipe.calibration, bench.upload(points), bench.upload(pixels), {}, device_mask);
  const PnpResult clean = solve(bench.context, recipe, scene);
  CHECK(gaps.skipped == 400);
  CHECK(clean.skipped == 0);
  CHECK(gaps.covariance == clean.covariance);
  check_pose(gaps, scene, 0.05, 0.005);
  const std::vector<std::uint8_t> mask = bench.download(device_mask);
  for (int i = 0; i < 600; ++i) REQUIRE(mask[i] == (i % 3 == 2 ? scene.right[i / 3] : 0));
}

TEST_CASE("points behind the camera are no inliers, though they line up with their pixels") {
  Context context = make_context();
  const SceneRecipe recipe{.matches = 300, .inlier_share = 1};
  PoseScene scene = make_scene(recipe, 4);
  for (int i = 0; i < 150; ++i)
    scene.matches.points[i] = 2 * scene.world_from_camera.translation - scene.matches.points[i];
  const PnpResult result = solve(context, recipe, scene);
  check_pose(result, scene, 0.05, 0.005);
  CHECK(result.inliers == 150);
}

TEST_CASE("sampling stops by confidence, or at any limit") {
  Context context = make_context();
  const SceneRecipe recipe{.matches = 1000, .inlier_share = 0.1};
  const PoseScene scene = make_scene(recipe, 5);
  const auto samples = [&](float confidence, int most) {
    return solve(context, recipe, scene, {4, confidence, most}).samples;
  };
  // One sample in 1,028 is clean: log(1 - confidence) / log(1 - 1 / 1028) is the least that is honest.
  CHECK(samples(0.9999F, 1 << 20) >= 9464);
  CHECK(samples(0.9999F, 1 << 20) < 14'000);
  CHECK(samples(0.99F, INT32_MAX) < 7000);
  for (const int most : {1, 33, 257, 70'001}) CHECK(samples(1, most) == most);
  CHECK_THROWS_WITH(samples(0, 1), "solve_pnp_ransac: confidence must be above 0 and at most 1");
}

TEST_CASE("the covariance is honest over a thousand trials") {
  Context context = make_context();
  for (const SceneRecipe& recipe :
       std::vector<SceneRecipe>{{.matches = 200},
                                {.matches = 12, .inlier_share = 0.84},
                                {.matches = 200, .noise_px = 0.1, .offset = kUtm},
                                {.matches = 200, .noise_px = 1.7},
                                {.matches = 100, .plane_tilt = 0.5, .calibration = kWideLens},
                                {.matches = 100, .near = 1000, .far = 1020, .calibration = kLongLens}}) {
    double total = 0;
    for (int trial = 0; trial < 1000; ++trial) {
      const PoseScene scene = make_scene(recipe, trial);
      const PnpResult result = solve(context, recipe, scene);
      REQUIRE_MESSAGE(result.status == PnpStatus::kOk, std::string(describe(result.status)));
      total += normalised_error2(result, scene.world_from_camera);
    }
    CHECK(std::abs(total / 1000 / 6 - 1) < 0.15);
    MESSAGE("mean normalised squared error: ", total / 1000);
  }
}

TEST_CASE("a seed repeats its result, whatever was solved before and on another thread") {
  const std::array<SceneRecipe, 3> recipes{
      {{.matches = 300}, {.matches = 9000}, {.matches = 500, .inlier_share = 0.15}}};
  const auto work = [&](int first, std::array<std::array<double, 36>, 3>& covariances, int& changes) {
    Context context = make_context();
    for (int i = 0; i < 30; ++i) {
      const int kind = (first + i) % 3;
      const PnpResult result = solve(context, recipes[kind], make_scene(recipes[kind], kind));
      changes += std::exchange(covariances[kind], result.covariance) != result.covariance ? 1 : 0;
    }
  };
  std::array<std::array<std::array<double, 36>, 3>, 2> covariances{};
  std::array<int, 2> changes{};
  std::thread other([&] { work(1, covariances[1], changes[1]); });
  work(0, covariances[0], changes[0]);
  other.join();
  CHECK(changes == std::array{3, 3});
  CHECK(covariances[0] == covariances[1]);
}

TEST_SUITE_END();

}  // namespace orrery::test
