// Whether stored values can be what they claim. Each is false for what is not a number.
#pragma once

#include "math/rigid.hpp"

namespace orrery {

constexpr float kLargestLength = 1e9F;

inline bool is_length(float value) { return value >= 1 / kLargestLength && value <= kLargestLength; }
inline bool is_place(Vec3 point) { return norm(point) <= kLargestLength; }
inline bool is_direction(Vec3 axis) { return std::abs(norm(axis) - 1) < 1e-3F; }
inline bool is_pose(const Rigid& pose) {
  const Mat3& r = pose.rotation;
  return is_place(pose.translation) && is_direction(r.x) && is_direction(r.y) && is_direction(r.z) &&
         norm(cross(r.x, r.y) - r.z) < 1e-2F;
}

}  // namespace orrery
