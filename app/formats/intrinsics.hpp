#pragma once

#include "math/image.hpp"

namespace orrery::app {

/// Makes the focal lengths, skew and principal point of a Camera or a Calibration those of a picture that is `factor`
/// times as wide and as high. The size is left to the caller, who knows how it was rounded.
template <class Intrinsics>
void rescale_intrinsics(Intrinsics& camera, Vec2 factor) {
  const Vec2 centre{camera.cx, camera.cy};
  camera.cx = rescale_pixel(centre, factor.x).x;
  camera.cy = rescale_pixel(centre, factor.y).y;
  camera.fx *= factor.x;
  camera.fy *= factor.y;
  camera.skew *= factor.x;
}

}  // namespace orrery::app
