// Made-up problems whose answers are known, for the benchmarks and the tests.
#pragma once

#include <optional>

#include "formats/matches.hpp"
#include "math/random.hpp"
#include "orrery/calibration.hpp"

namespace orrery::app {

/// Of mean zero and variance one.
double gaussian(Random& random);

/// Evenly over all rotations.
Mat3d random_rotation(Random& random);

/// Points that fill the camera's image. A wrong match has a random pixel instead of its own.
struct SceneRecipe {
  int matches = 2000;
  double inlier_share = 0.7;
  double noise_px = 1;
  double near = 2, far = 10;
  /// If set, the points lie on a plane at the distance `near`, tilted by so many radians.
  std::optional<double> plane_tilt;
  Vec3d offset{};  ///< Of the whole scene from the world's origin.
  Calibration calibration{1920, 1080, 1400, 1400, 959.5F, 539.5F};
};

struct PoseScene {
  MatchList matches;
  std::vector<std::uint8_t> right;  ///< 1 for each match that is not wrong.
  Rigidd world_from_camera;
};

PoseScene make_scene(const SceneRecipe& recipe, std::uint64_t seed);

/// The angle of the turn from one to the other.
double degrees_apart(const Mat3d& a, const Mat3d& b);

/// Of so many random triples without noise, the share for which P3P gives the true pose to within 1e-6.
double p3p_success_rate(int trials);

}  // namespace orrery::app
