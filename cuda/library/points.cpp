#include "library/arguments.hpp"
#include "library/backend.hpp"

namespace orrery {

void transform_points(Context& context, const Rigid& transform, std::span<const Vec3> points, std::span<Vec3> moved) {
  const Arguments check("transform_points");
  check.same_size("moved", moved.size(), points.size());
  const int count = check.count(points.size());
  Backend& backend = Backend::of(context);
  Staging staging = backend.stage();
  backend.transform(transform, staging.place(points), staging.place(moved), count);
  staging.finish();
}

void project_points(Context& context, const Calibration& calibration, const Rigid& camera_from_world,
                    std::span<const Vec3> points_in_world, std::span<Vec2> pixels) {
  const Arguments check("project_points");
  check.same_size("pixels", pixels.size(), points_in_world.size());
  const int count = check.count(pixels.size());
  const Camera camera = check.camera(calibration);
  Backend& backend = Backend::of(context);
  Staging staging = backend.stage();
  backend.project(camera, camera_from_world, staging.place(points_in_world), staging.place(pixels), count);
  staging.finish();
}

void score_poses(Context& context, const Calibration& calibration, std::span<const Rigid> camera_from_worlds,
                 std::span<const Vec3> points_in_world, std::span<const Vec2> pixels, float max_error_px,
                 std::span<int> inliers) {
  const Arguments check("score_poses");
  check.same_size("pixels", pixels.size(), points_in_world.size());
  check.same_size("inliers", inliers.size(), camera_from_worlds.size());
  check.count(greater(pixels.size(), inliers.size()));
  check.threshold(max_error_px);
  const Camera camera = check.camera(calibration);
  Backend& backend = Backend::of(context);
  Staging staging = backend.stage();
  backend.score(camera, {staging.place(camera_from_worlds), inliers.size()},
                {staging.place(points_in_world), pixels.size()}, staging.place(pixels), max_error_px,
                staging.place(inliers));
  staging.finish();
}

}  // namespace orrery
