// The library, written once. Each back end compiles it with its own executor.
#pragma once

#include "library/backend.hpp"
#include "library/batch_kernels.hpp"
#include "library/pnp_solver.hpp"

namespace orrery {

template <class Executor>
class BasicBackend final : public Backend {
 public:
  template <class... Arguments>
  explicit BasicBackend(Arguments... arguments) : executor_(arguments...) {}

  Device& device() override { return executor_; }
  Staging stage() override { return {executor_, buffers_}; }

  void transform(const Rigid& transform, const Vec3* points, Vec3* moved, int count) override {
    launch(MapArray<TransformPoint>{points, moved, count, {transform}});
  }

  void project(const Camera& camera, const Rigid& camera_from_world, const Vec3* points, Vec2* pixels,
               int count) override {
    const auto project_with = [&]<class Model>(const Model& model) {
      launch(MapArray<ProjectPoint<Model>>{points, pixels, count, {model, camera_from_world}});
    };
    if (camera.lens.is_fisheye) {
      project_with(camera.through(camera.lens.fisheye()));
    } else if (camera.lens.is_tilted) {
      project_with(camera.through(camera.lens.tilted()));
    } else if (camera.lens.distorts()) {
      project_with(camera.through(camera.lens.rational()));
    } else {
      project_with(camera.pinhole());
    }
  }

  void score(const Camera& camera, std::span<const Rigid> poses, std::span<const Vec3> points, const Vec2* pixels,
             float max_error_px, int* inliers) override {
    if (poses.empty()) return;
    executor_.clear(inliers, poses.size() * sizeof(int));
    launch(CountInliers{camera, poses.data(), static_cast<int>(poses.size()), points.data(), pixels,
                        static_cast<int>(points.size()), max_error_px, inliers});
  }

  PnpResult solve_pnp(const Camera& camera, std::span<const Vec3d> points, const Vec2* pixels,
                      const RansacOptions& options, std::uint8_t* mask) override {
    const auto capacity = static_cast<int>(std::bit_ceil(greater<std::size_t>(points.size(), kSearchedRows)));
    if (!pnp_ || pnp_->capacity() < capacity) pnp_.emplace(executor_, capacity);
    return pnp_->solve(executor_, camera, points, pixels, options, mask);
  }

  void build_maps(const Warp& warp, const Camera& camera, const WarpMaps& maps) override {
    enqueue_warp_maps(executor_, warp, camera, maps);
  }

  void remap(ImageView<const std::uint8_t> source, ImageView<const float> map_x, ImageView<const float> map_y,
             ImageView<std::uint8_t> warped) override {
    const auto run = [&](const auto& kernel) { executor_.launch(SamplingTiles::count(kernel.grid()), kernel); };
    if (source.channels == 1) run(RemapImage<1>{source, map_x, map_y, warped});
    if (source.channels == 2) run(RemapImage<2>{source, map_x, map_y, warped});
    if (source.channels == 3) run(RemapImage<3>{source, map_x, map_y, warped});
    if (source.channels == 4) run(RemapImage<4>{source, map_x, map_y, warped});
  }

  void decompose(const Mat3* matrices, Svd3<float>* decompositions, int count) override {
    launch(MapArray<DecomposeMatrix<float>>{matrices, decompositions, count, {}});
  }
  void decompose(const Mat3d* matrices, Svd3<double>* decompositions, int count) override {
    launch(MapArray<DecomposeMatrix<double>>{matrices, decompositions, count, {}});
  }
  void solve(const Mat3* a, const Vec3* b, Vec3* x, float tolerance, int count) override {
    launch(MapArray<SolveSystem<float>>{a, x, count, {b, tolerance}});
  }
  void solve(const Mat3d* a, const Vec3d* b, Vec3d* x, double tolerance, int count) override {
    launch(MapArray<SolveSystem<double>>{a, x, count, {b, tolerance}});
  }

  void write(const TrajectoryStore& store, const float* states, const float* covariances, int count) override {
    launch(ConvertStates<const float>{store, states, covariances, count});
  }
  void write(const TrajectoryStore& store, const double* states, const double* covariances, int count) override {
    launch(ConvertStates<const double>{store, states, covariances, count});
  }
  void read(const TrajectoryStore& store, float* states, float* covariances, int count) override {
    launch(ConvertStates<float>{store, states, covariances, count});
  }
  void read(const TrajectoryStore& store, double* states, double* covariances, int count) override {
    launch(ConvertStates<double>{store, states, covariances, count});
  }

 private:
  template <class Kernel>
  void launch(const Kernel& kernel) {
    executor_.launch(kernel.teams(), kernel);
  }

  Executor executor_;
  std::vector<Staging::Buffer> buffers_;
  std::optional<PnpSolver> pnp_;
};

}  // namespace orrery
