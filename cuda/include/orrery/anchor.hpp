// A place on a surface of the scene, for content to stand on.
#pragma once

#include <cmath>
#include <optional>

#include "orrery/geometry.hpp"

namespace orrery {

constexpr int kMaxAnchors = 16;

/// One anchor, in one frame. The rest is set only if it is `known`.
struct AnchorResult {
  bool known = false;  ///< In this frame's frame of reference.
  /// It has a target's axes: z points into the surface, and on a floor y points to the camera that placed it.
  Rigid world_from_anchor{};
  float width = 0;            ///< In the world's units: content of this width looked of a good size when it was placed.
  std::optional<Vec2> pixel;  ///< If it lies in the picture, hidden or not.
};

/// How far away the surface is that a frame shows at a pixel: along its ray, in the world's units.
struct PixelDepth {
  Vec2 pixel;
  float distance;

  bool is_valid() const { return distance > 0 && std::isfinite(distance + pixel.x + pixel.y); }
};

}  // namespace orrery
