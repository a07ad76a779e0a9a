// What the front end measures: where a small piece of the scene is in a frame.
#pragma once

#include "features/feature.hpp"
#include "math/image.hpp"

namespace orrery {

/// Names that piece in every frame in which it was found. Zero is none.
using TrackId = std::uint32_t;

/// It stays true whatever is later learnt of the lens or the scene.
struct TrackPoint {
  TrackId track;
  Vec2 pixel;
  Spread noise_px;  ///< As the fit of its patch suggests.
};

/// A track in one frame, with the parabola through its places in the nearest three.
struct MovingPoint : TrackPoint {
  Vec2 flow, acceleration;  ///< In pixels and seconds.

  /// Where it was so many seconds earlier.
  ORRERY_HD Vec2 before(float seconds) const { return pixel - seconds * (flow - (0.5F * seconds) * acceleration); }
};

/// A track as it began.
struct TrackLook {
  Descriptor descriptor;
  TrackId track;
  Rgba colour;
};

}  // namespace orrery
