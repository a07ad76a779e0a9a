#include "bench/ceres_bundle.hpp"

#include <ceres/autodiff_cost_function.h>
#include <ceres/loss_function.h>
#include <ceres/normal_prior.h>
#include <ceres/problem.h>
#include <ceres/rotation.h>
#include <ceres/solver.h>

#include <Eigen/Geometry>
#include <stdexcept>

#include "session/timings.hpp"

namespace orrery::app {
namespace {

Eigen::Vector3d to_eigen(Vec3 v) { return Eigen::Vector3f(v.x, v.y, v.z).cast<double>(); }

/// A view is the angle and axis of `camera_from_world`, and its centre. A point is two steps across its first
/// direction, and its inverse depth. The lens is the logarithm of the focal length, k1 and k2.
struct Miss {
  Eigen::Vector3d origin, direction, first, second;
  Eigen::Vector2d from_centre;
  double weight;

  template <class T>
  bool operator()(const T* view, const T* point, const T* lens, T* errors) const {
    using Vector = Eigen::Matrix<T, 3, 1>;
    const Vector sight =
        direction + first * point[0] + second * point[1] + (origin - Eigen::Map<const Vector>(view + 3)) * point[2];
    Vector ray;
    ceres::AngleAxisRotatePoint(view, sight.data(), ray.data());
    const T x = ray.x() / ray.z();
    const T y = ray.y() / ray.z();
    const T r2 = x * x + y * y;
    const T gain = exp(lens[0]) * (1.0 + r2 * (lens[1] + r2 * lens[2]));
    errors[0] = weight * (gain * x - from_centre.x());
    errors[1] = weight * (gain * y - from_centre.y());
    return true;
  }
};

/// With a second, empty row, so that Ceres can use its code for blocks of a fixed size.
struct DepthPrior {
  double mean, weight;

  template <class T>
  bool operator()(const T* point, T* errors) const {
    errors[0] = weight * (point[2] - mean);
    errors[1] = T(0);
    return true;
  }
};

}  // namespace

CeresRun adjust_by_ceres(const Bundle& bundle, const AdjustmentOptions& options, int threads) {
  constexpr std::size_t kMostDense = 100;  // Views, as Ceres's manual advises.
  const Camera& camera = bundle.lens.camera;
  std::vector<Eigen::Matrix<double, 6, 1>> views(bundle.views.size());
  for (std::size_t i = 0; i < views.size(); ++i) {
    const Rigid& pose = bundle.views[i].world_from_camera;
    views[i] << to_eigen(rotation_to_vector(transpose(pose.rotation))), to_eigen(pose.translation);
  }
  std::vector<Eigen::Vector3d> points(bundle.points.size());
  Eigen::Vector3d lens = to_eigen({std::log(camera.fx), camera.lens.k1, camera.lens.k2});
  ceres::Problem problem;
  auto* loss = new ceres::CauchyLoss(static_cast<double>(bundle.observations.front().reach));
  for (const BundleObservation& seen : bundle.observations) {
    const BundlePoint& point = bundle.points[seen.point];
    const Eigen::Vector3d direction = to_eigen(point.direction);
    const Eigen::Vector3d first = direction.unitOrthogonal();
    auto* miss = new Miss{to_eigen(point.origin),
                          direction,
                          first,
                          direction.cross(first),
                          to_eigen({seen.pixel.x - camera.cx, seen.pixel.y - camera.cy, 0}).head<2>(),
                          static_cast<double>(seen.weight)};
    problem.AddResidualBlock(new ceres::AutoDiffCostFunction<Miss, 2, 6, 3, 3>(miss), loss, views[seen.view].data(),
                             points[seen.point].data(), lens.data());
  }
  ceres::Solver::Options settings;
  settings.linear_solver_ordering = std::make_shared<ceres::ParameterBlockOrdering>();
  for (std::size_t i = 0; i < points.size(); ++i) {
    const BundlePoint& point = bundle.points[i];
    points[i] = to_eigen({0, 0, point.inverse_depth});
    auto* prior =
        new DepthPrior{static_cast<double>(point.likely_inverse_depth), static_cast<double>(point.depth_weight)};
    problem.AddResidualBlock(new ceres::AutoDiffCostFunction<DepthPrior, 2, 3>(prior), nullptr, points[i].data());
    settings.linear_solver_ordering->AddElementToGroup(points[i].data(), 0);
  }
  for (std::size_t i = 0; i < views.size(); ++i) {
    if (bundle.views[i].held) problem.SetParameterBlockConstant(views[i].data());
    settings.linear_solver_ordering->AddElementToGroup(views[i].data(), 1);
  }
  const auto& priors = options.freedom.lens;
  problem.AddResidualBlock(
      new ceres::NormalPrior(
          ceres::Matrix(to_eigen({priors[0].weight, priors[1].weight, priors[2].weight}).asDiagonal()),
          to_eigen({priors[0].mean, priors[1].mean, priors[2].mean})),
      nullptr, lens.data());
  settings.linear_solver_ordering->AddElementToGroup(lens.data(), 1);
  settings.linear_solver_type = views.size() <= kMostDense ? ceres::DENSE_SCHUR : ceres::SPARSE_SCHUR;
  settings.initial_trust_region_radius = 1e5;  // As ours begins.
  settings.max_num_iterations = options.max_steps;
  settings.function_tolerance = static_cast<double>(options.tolerance);
  settings.num_threads = threads;
  settings.logging_type = ceres::SILENT;
  ceres::Solver::Summary summary;
  const double ms = milliseconds_of([&] { ceres::Solve(settings, &problem, &summary); });
  if (!summary.IsSolutionUsable()) throw std::runtime_error("Ceres failed: " + summary.message);
  // Ceres halves its sum of squares.
  return {{2 * summary.initial_cost, 2 * summary.final_cost, summary.num_linear_solves,
           summary.termination_type == ceres::CONVERGENCE},
          ms};
}

}  // namespace orrery::app
