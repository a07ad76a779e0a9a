// What bundle adjustment works on: views, points, one lens, and where each point was seen.
//
// Points are bearings with inverse depths, so a pan is the case in which all are far. A calibration is a lens that is
// held, and a fixed focal length is a zoom that is held.
#pragma once

#include <vector>

#include "camera/camera.hpp"
#include "math/rigid.hpp"

namespace orrery {

struct BundleView {
  Rigid world_from_camera{Mat3::identity(), {}};  ///< As the frame's centre was exposed.
  float zoom = 1;                                 ///< Its focal length over the lens's.
  float zoom_stiffness = 0;                       ///< The weight on the logarithm of that, less the view's before.
  bool held = false;
};

/// At one over `inverse_depth` from `origin`, along the unit `direction`. It is never beyond infinity.
struct BundlePoint {
  static constexpr float kHoldingWeight = 1e8F;  ///< Of a depth that may not change.

  Vec3 origin{}, direction{0, 0, 1};
  float inverse_depth = 0;
  /// A prior on the inverse depth. It holds the scale, and the depth of a point without parallax.
  float likely_inverse_depth = 0, depth_weight = 0;
  bool held = false;

  /// From a camera's centre to the point, times the inverse depth.
  ORRERY_HD Vec3 seen_from(Vec3 centre) const { return direction + inverse_depth * (origin - centre); }
};

/// Its cost is Cauchy's: reach^2 log(1 + (weight miss / reach)^2).
struct BundleObservation {
  int view, point;
  Vec2 pixel;
  Vec2 flow{};       ///< In pixels a second. A rolling shutter shows the point where it is a moment earlier or later.
  float weight = 1;  ///< One over the deviation, in pixels.
  float reach = 2.5F;
  /// A point on an edge is known less well along it. A miss in this direction counts 1 - |edge|^2 times.
  Vec2 edge{};

  /// Of a miss, or of its gradient: what counts.
  ORRERY_HD Vec2 counted(Vec2 miss) const { return miss - dot(edge, miss) * edge; }
};

struct BundleLens {
  /// The numbers that can be adjusted. That of the focal length is its logarithm, and the principal point's are its
  /// `place_of`.
  enum Term { kFocal, kK1, kK2, kReadoutX, kReadoutY, kCentreX, kCentreY, kTerms };
  using Terms = std::array<float, kTerms>;

  Camera camera;
  /// Seconds by which the right edge is exposed after the left, and the bottom after the top.
  Vec2 readout{};

  ORRERY_HD Terms terms() const {
    const Vec2 centre = place_of({camera.cx, camera.cy});
    return {std::log(camera.fx), camera.lens.k1, camera.lens.k2, readout.x, readout.y, centre.x, centre.y};
  }

  /// From the frame's centre, as a share of its size.
  ORRERY_HD Vec2 place_of(Vec2 pixel) const {
    return {pixel.x / static_cast<float>(camera.width) - 0.5F, pixel.y / static_cast<float>(camera.height) - 0.5F};
  }

  /// Seconds by which this pixel is exposed after the frame's centre.
  ORRERY_HD float delay_of(Vec2 pixel) const { return dot(readout, place_of(pixel)); }

  /// The camera of a view with this zoom.
  ORRERY_HD Camera zoomed(float zoom) const {
    Camera own = camera;
    own.fx *= zoom;
    own.fy *= zoom;
    own.skew *= zoom;
    return own;
  }
};

struct Bundle {
  BundleLens lens;
  /// Views that share points should be near each other in this list: the time grows with the square of their distance.
  std::vector<BundleView> views;
  std::vector<BundlePoint> points;
  std::vector<BundleObservation> observations;  ///< By point, and then by view, with at most one for each pair.
};

/// With a weight of zero the term is held.
struct LensPrior {
  float mean = 0, weight = 0;
};

/// What may change, besides the rotations of the views that are not held, and the points.
struct BundleFreedom {
  bool positions = true;
  bool zooms = false;
  std::array<LensPrior, BundleLens::kTerms> lens{};

  static constexpr int kMostViewTerms = 7;
  /// A turn, then a shift and a zoom, as far as they are free.
  ORRERY_HD int view_terms() const { return 3 + (positions ? 3 : 0) + (zooms ? 1 : 0); }

  /// A gradient has room for the readout or for the principal point, so the readout is held while that is free.
  static constexpr int kLensColumns = BundleLens::kCentreX;
  ORRERY_HD bool frees_centre() const { return lens[BundleLens::kCentreX].weight > 0; }
  ORRERY_HD int lens_term(int column) const {
    return column >= BundleLens::kReadoutX && frees_centre() ? column + 2 : column;
  }
};

}  // namespace orrery
