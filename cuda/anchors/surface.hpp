// The plane that a frame shows at a pixel, by the points around it and by how the picture there changes from view to
// view. All is in that frame's camera.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "anchors/anchor_pose.hpp"
#include "anchors/patch_sighting.hpp"

namespace orrery {

constexpr std::size_t kSurfacePoints = 120;  ///< So many of the nearest serve.
constexpr float kNearSurface = 0.04F;        ///< Of the diagonal. Points within it count about alike.

struct SurfacePoint {
  Vec3 ray;  ///< Of unit length.
  float inverse_depth, deviation;
  bool dense = false;  ///< From the dense depth. It counts only if few landmarks are near.

  /// `unit` is the map's, in the world's.
  static SurfacePoint of_dense(const Camera& camera, const PixelDepth& depth, float unit);
};

struct PosedSighting {
  BundleView view;  ///< Its world is the first camera.
  PatchSighting patch;
};

struct SurfaceEvidence {
  BundleLens lens;
  float zoom = 1;
  MovingPoint chosen;
  std::vector<SurfacePoint> points;
  std::vector<SurfacePoint> outline;     ///< Of the blank area about the pixel, if there is one.
  std::vector<PosedSighting> sightings;  ///< None, or the frame's own and then later ones.
  float typical_inverse_depth = 1;
  Vec3 up = kCameraUp;
  bool up_measured = false;  ///< By a floor. A surface that is nearly level is then taken to be.
  bool upright = false;      ///< The anchor stands level, whatever the surface.
  std::optional<Sim3> last;  ///< An earlier result. It is kept unless another plane is plainly better.
};

/// Which of the points at these offsets from a pixel serve: the nearest, in order.
std::vector<std::size_t> points_around(std::span<const Vec2> offsets);

/// The `camera_from_anchor` on the chosen pixel's ray. What the evidence does not tell is that of an assumed ground.
Sim3 fit_surface(const SurfaceEvidence& evidence);

/// The unit ray of a point, as a global shutter would have shown it.
Vec3 instant_ray(const BundleLens& lens, float zoom, const MovingPoint& point);

}  // namespace orrery
