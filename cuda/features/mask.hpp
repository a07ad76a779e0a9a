#pragma once

#include "math/image.hpp"

namespace orrery {

/// Where the scene may be tracked. It is of the frame's size, or has no pixels.
struct Mask {
  GreyImage image{};

  /// Whether a patch about this pixel, with pixels of that size, is clear of what is left out.
  ORRERY_HD bool allows(Vec2 pixel, float scale) const {
    constexpr float kReach = 6;
    for (int i = 0; i < 9 && image.pixels != nullptr; ++i) {
      const Vec2 p = pixel + (kReach * scale) * to_vec2(i % 3 - 1, i / 3 - 1);
      if (image.clamped(round_to_int(p.x), round_to_int(p.y)) == 0) return false;
    }
    return true;
  }
};

}  // namespace orrery
