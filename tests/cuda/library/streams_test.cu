// The library among a caller's own kernels and streams.
#include <doctest/doctest.h>

#include <thread>

#include "exec/cuda_executor.cuh"
#include "support/library.hpp"

namespace orrery::test {
namespace {

constexpr int kCount = 100'000;

/// Takes its time, so that any work that does not wait for it reads the old points.
struct WritePoints {
  static constexpr int kThreads = 32;

  Vec3* points;
  float z;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team) const {
    team.for_each(kCount, [&](int i) { points[kCount - 1 - i] = {1, 2, z}; });
  }
};

struct UsePerThread {
  static constexpr int kThreads = 32;

  TrajectoryStore store;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team) const {
    team.for_each(store.capacity, [&](int i) {
      const Mat3d a{{0, 0, 1}, {0, 2, 0}, {3.0 + i, 0, 0}};
      const Vec3d s = svd3x3(a).s;
      const std::array state{s.x, s.z, static_cast<double>(solve3x3(cast<float>(a), {1, 1, 1}).y)};
      const std::array<double, 9> covariance{1, 2, 3, 2, 4, 5, 3, 5, 6};
      store.write(i, state.data(), covariance.data());
    });
  }
};

/// How many of its results were wrong.
int work_on_own_stream(int seed) {
  CudaExecutor own;
  Arena arena(own);
  Context context = Context::cuda(own.stream());
  const std::span points(arena.make<Vec3>(kCount), kCount);
  const std::span pixels(arena.make<Vec2>(kCount), kCount);
  const app::SceneRecipe recipe{.inlier_share = 0.2};
  const std::span pinned(arena.make_pinned<Vec2>(recipe.matches), recipe.matches);
  int wrong = 0;
  for (int i = 1; i <= 30; ++i) {
    const auto z = static_cast<float>(i + 100 * seed);
    own.launch(1, WritePoints{points.data(), z});
    transform_points(context, {Mat3::identity(), {0, 0, z}}, points, points);
    project_points(context, kNoLens, {Mat3::identity(), {}}, points, pixels);
    wrong += std::abs(own.read(pixels.data()).x - (kNoLens.cx + kNoLens.fx / (2 * z))) < 1e-3F ? 0 : 1;

    const app::PoseScene scene = app::make_scene(recipe, i + 100 * seed);
    const Vec2* on_device = arena.upload(scene.matches.pixels);
    own.launch(1, WritePoints{points.data(), z});
    own.copy(pinned.data(), on_device, pinned.size_bytes());
    const PnpResult result = solve_pnp_ransac(context, recipe.calibration, scene.matches.points, pinned);
    wrong += app::degrees_apart(result.world_from_camera.rotation, scene.world_from_camera.rotation) < 0.05 ? 0 : 1;
  }
  return wrong;
}

}  // namespace

TEST_SUITE("cuda-kernels") {
  TEST_CASE("two threads on two streams get right answers, in order with their own kernels") {
    int other_wrong = -1;
    std::thread other([&] { other_wrong = work_on_own_stream(1); });
    CHECK(work_on_own_stream(0) == 0);
    other.join();
    CHECK(other_wrong == 0);
  }

  TEST_CASE("the SVD and the store work in one thread of a caller's kernel") {
    CudaExecutor own;
    Arena arena(own);
    const TrajectoryStore store{arena.make<float>(18), 3, 2};
    own.launch(1, UsePerThread{store});
    const std::vector<float> data = own.read(store.data, 18);
    const std::array<float, 18> expected{3, 4, -1, -1, 0.5F, 0.5F, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 6, 6};
    for (int i = 0; i < 18; ++i) CHECK(std::abs(data[i] - expected[i]) < 1e-5F);
  }
}

}  // namespace orrery::test
