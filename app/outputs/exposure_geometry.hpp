// Between a frame as it was filmed and its plate: what a pinhole with a global shutter would have shown.
#pragma once

#include "bundle/bundle.hpp"
#include "orrery/solution.hpp"

namespace orrery::app {

/// A rolling shutter is undone as if all of the scene were at its typical distance.
class ExposureGeometry {
 public:
  /// Without a `frame`, it has only the solution's lens.
  ExposureGeometry(const Solution& solution, std::optional<std::size_t> frame);

  const Camera& camera() const { return lens_.camera; }
  /// Between the frame's pixels and the plane z = 1 of the camera as the frame's centre was exposed.
  Vec2 to_pixel(Vec2 point) const;
  Vec2 from_pixel(Vec2 pixel) const;

 private:
  struct Neighbour {
    Rigid from_camera;
    float seconds;  ///< From this frame.
  };

  /// How far that point's pixel moves in that time.
  Vec2 travel(Vec2 point, float seconds) const;

  BundleLens lens_;
  float inverse_depth_ = 0;
  std::vector<Neighbour> neighbours_;
};

}  // namespace orrery::app
