#pragma once

#include "math/vector.hpp"

namespace orrery {

/// How the camera was held in the frames around a keyframe. A hand's wobble averages out over them, so they tell the
/// horizon better than the keyframe does alone.
struct Sweep {
  /// The weighted sum of x x^T over the frames' x axes, in the keyframe's frame. It starts with the keyframe's own.
  Mat3 spread = outer(Vec3{1, 0, 0}, Vec3{1, 0, 0});

  /// A camera that rests tells nothing new, so a frame counts fully only if it has panned or tilted since the last, by
  /// `turn` about its own axes. One that is being rolled, or has been, does not count.
  void add(const Mat3& keyframe_from_camera, Vec3 turn) {
    constexpr float kTurning = 0.004F;
    constexpr float kRolled = 0.25F;
    const Vec3 x = keyframe_from_camera.column(0);
    const float panned = norm(Vec2{turn.x, turn.y});
    if (std::abs(x.y) > kRolled || std::abs(turn.z) > 8 * panned) return;
    spread = spread + lesser(panned / kTurning, 1.0F) * outer(x, x);
  }

  float weight() const { return spread.x.x + spread.y.y + spread.z.z; }
};

}  // namespace orrery
