// What two views alone say of the camera's motion. OpenCV's solvers do it, beside the frame loop.
#pragma once

#include <vector>

#include "math/rigid.hpp"

namespace orrery {

/// The `first_from_second` of the essential matrix, and those of the homography, since a flat scene allows two. Each
/// moves by one unit. The points and the tolerance are on the plane z = 1.
std::vector<Rigid> relative_poses(const std::vector<Vec2>& first, const std::vector<Vec2>& second, float tolerance);

}  // namespace orrery
