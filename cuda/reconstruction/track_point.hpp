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

/// A track as it began.
struct TrackLook {
  Descriptor descriptor;
  TrackId track;
  Rgba colour;
};

}  // namespace orrery
