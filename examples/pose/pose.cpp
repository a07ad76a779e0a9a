// Photographs a grid of points, spoils a third of the matches, and finds the camera again.
#include <cstdio>
#include <orrery/vision.hpp>
#include <stdexcept>
#include <vector>

orrery::Context best_context() {
  try {
    return orrery::Context::cuda();
  } catch (const std::runtime_error& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return orrery::Context::cpu();
  }
}

int main() {
  orrery::Context context = best_context();
  const orrery::Calibration camera{.width = 1280, .height = 720, .fx = 900, .fy = 900, .cx = 639.5F, .cy = 359.5F};
  const orrery::Rigid world_from_camera{orrery::Mat3::identity(), {0.5F, -0.25F, -8}};

  // PnP takes doubles, so that its points may be map coordinates.
  std::vector<orrery::Vec3> points;
  std::vector<orrery::Vec3d> precise_points;
  for (const int x : {-2, -1, 0, 1, 2}) {
    for (const int y : {-2, -1, 0, 1, 2}) {
      points.push_back({static_cast<float>(x), static_cast<float>(y), static_cast<float>(x * y)});
      precise_points.push_back(orrery::cast<double>(points.back()));
    }
  }
  std::vector<orrery::Vec2> pixels(points.size());
  orrery::project_points(context, camera, inverse(world_from_camera), points, pixels);
  for (std::size_t i = 0; i < pixels.size(); i += 3) pixels[i] = {pixels[i].y, 100};

  const orrery::PnpResult result = orrery::solve_pnp_ransac(context, camera, precise_points, pixels);
  if (result.status != orrery::PnpStatus::kOk) {
    std::puts(orrery::describe(result.status));
    return 1;
  }
  const orrery::Vec3d position = result.world_from_camera.translation;
  std::printf("%d inliers; the camera is at %.3f %.3f %.3f\n", result.inliers, position.x, position.y, position.z);
}
