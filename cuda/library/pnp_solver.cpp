#include "library/pnp_solver.hpp"

namespace orrery {

PnpResult to_result(const PnpOutcome& outcome, int matches) {
  PnpResult result{.status = outcome.status, .skipped = matches - outcome.layout.rows, .samples = outcome.samples};
  if (outcome.status != PnpStatus::kOk) return result;
  const PoseSupport& support = outcome.fit.support;
  result.inliers = static_cast<int>(support.inliers);
  result.rms_px = std::sqrt(support.error2 / support.inliers);

  const double unit = outcome.layout.unit;
  const Mat3d rotation = transpose(orthonormalized(cast<double>(outcome.fit.camera_from_world.rotation)));
  const Vec3d origin_in_camera = unit * cast<double>(outcome.fit.camera_from_world.translation);
  result.world_from_camera = {rotation, outcome.layout.origin - rotation * origin_in_camera};

  // The fit's turn w and shift v turn the camera by -R w and move it by -R (origin_in_camera x w + v).
  const Mat3d lever = rotation * cross_matrix(origin_in_camera);
  const auto d_pose_d_step = [&](int row, int column) {
    if (row < 3) return column < 3 ? rotation.row(row)[column] : 0;
    return column < 3 ? lever.row(row - 3)[column] : unit * rotation.row(row - 3)[column - 3];
  };
  const Factorisation<6> factors(support.equations);
  for (int j = 0; j < 6; ++j) {
    std::array<float, 6> axis{};
    axis[j] = outcome.variance;
    const std::array<float, 6> step_covariance = factors.solve(axis);
    for (int i = 0; i <= j; ++i) {
      const double entry = static_cast<double>(step_covariance[i]) * (i == j ? 0.5 : 1);
      for (int k = 0; k < 36; ++k) {
        const int row = lesser(k / 6, k % 6);  // So that rounding leaves it symmetric.
        const int column = greater(k / 6, k % 6);
        result.covariance[k] += entry * (d_pose_d_step(row, i) * d_pose_d_step(column, j) +
                                         d_pose_d_step(row, j) * d_pose_d_step(column, i));
      }
    }
  }
  return result;
}

}  // namespace orrery
