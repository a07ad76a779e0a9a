#include "bench/problems.hpp"

#include <numbers>

#include "library/arguments.hpp"
#include "pose/p3p.hpp"

namespace orrery::app {
namespace {

double uniform(Random& random, double low, double high) {
  return low + (high - low) * 0x1p-53 * static_cast<double>(random.bits() >> 11);
}

Vec3d gaussian_vector(Random& random) { return {gaussian(random), gaussian(random), gaussian(random)}; }

}  // namespace

double gaussian(Random& random) {
  const double radius = std::sqrt(-2 * std::log1p(-uniform(random, 0, 1)));
  return radius * std::cos(uniform(random, 0, 2 * std::numbers::pi));
}

Mat3d random_rotation(Random& random) {
  const Vec3d first = gaussian_vector(random);
  return frame_from(first, gaussian_vector(random));
}

PoseScene make_scene(const SceneRecipe& recipe, std::uint64_t seed) {
  Random random(seed, 0);
  const Camera camera = Arguments("make_scene").camera(recipe.calibration);
  const Vec2 size = to_vec2(camera.width, camera.height);
  const auto random_pixel = [&] { return Vec2{random.uniform(0, size.x - 1), random.uniform(0, size.y - 1)}; };
  PoseScene scene{{}, {}, {random_rotation(random), recipe.offset + 5 * gaussian_vector(random)}};
  auto wanted = static_cast<int>(std::lround(recipe.matches * recipe.inlier_share));
  for (int left = recipe.matches; left > 0; --left) {
    const Vec2 pixel = random_pixel();
    const Vec3d ray = cast<double>(to_ray(camera.from_pixel(pixel)));
    const double depth = recipe.plane_tilt ? recipe.near / (1 - std::tan(*recipe.plane_tilt) * ray.y)
                                           : uniform(random, recipe.near, recipe.far);
    const Vec3 noise = cast<float>(recipe.noise_px * gaussian_vector(random));
    const bool right = random.below(left) < wanted;
    wanted -= right ? 1 : 0;
    scene.matches.points.push_back(scene.world_from_camera * (depth * ray));
    scene.matches.pixels.push_back(right ? pixel + Vec2{noise.x, noise.y} : random_pixel());
    scene.right.push_back(right ? 1 : 0);
  }
  return scene;
}

double degrees_apart(const Mat3d& a, const Mat3d& b) {
  const Quaternion<double> turn = to_quaternion(a * transpose(b));
  return 2 * std::atan2(norm(turn.xyz), turn.w) * 180 / std::numbers::pi;
}

double p3p_success_rate(int trials) {
  Random random(2, 0);
  int solved = 0;
  for (int trial = 0; trial < trials; ++trial) {
    const Rigidd truth{random_rotation(random), gaussian_vector(random)};
    std::array<Vec3d, 3> rays{};
    std::array<Vec3d, 3> points{};
    for (int i = 0; i < 3; ++i) {
      rays[i] = {uniform(random, -1, 1), uniform(random, -1, 1), 1};
      points[i] = inverse(truth) * (uniform(random, 0.1, 10) * rays[i]);
    }
    bool found = false;
    solve_p3p(rays, points, [&](const Rigidd& pose) {
      const Mat3d miss = pose.rotation + -1.0 * truth.rotation;
      found = found || inner(miss, miss) + squared_norm(pose.translation - truth.translation) < 1e-12;
    });
    solved += found ? 1 : 0;
  }
  return static_cast<double>(solved) / trials;
}

}  // namespace orrery::app
