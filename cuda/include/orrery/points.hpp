// Moving and projecting many points, and scoring many poses against them.
#pragma once

#include <span>

#include "orrery/calibration.hpp"
#include "orrery/context.hpp"
#include "orrery/geometry.hpp"

namespace orrery {

/// `moved` may be `points` itself.
void transform_points(Context& context, const Rigid& transform, std::span<const Vec3> points, std::span<Vec3> moved);

/// A point at or behind the camera gets (NaN, NaN). Through a lens, so does one more than 84 degrees to the side, or
/// so far that the polynomial has folded back.
void project_points(Context& context, const Calibration& calibration, const Rigid& camera_from_world,
                    std::span<const Vec3> points_in_world, std::span<Vec2> pixels);

/// For each pose, counts the points that it projects closer than `max_error_px` to their pixels.
void score_poses(Context& context, const Calibration& calibration, std::span<const Rigid> camera_from_worlds,
                 std::span<const Vec3> points_in_world, std::span<const Vec2> pixels, float max_error_px,
                 std::span<int> inliers);

}  // namespace orrery
