// What the kernels of dense depth share.
#pragma once

#include "depth/depth_plan.hpp"

namespace orrery {

/// Where another image shows the points of a pixel's ray, in the grid's pixels: a parabola in the share of the plan's
/// `nearest`. It allows for the lens and the rolling shutter, so no image is undistorted.
struct EpipolarCurve {
  Vec2 far, slope, bend;

  ORRERY_HD Vec2 at(float share) const { return far + share * (slope + share * bend); }

  friend ORRERY_HD EpipolarCurve operator*(float s, const EpipolarCurve& c) {
    return {s * c.far, s * c.slope, s * c.bend};
  }
  friend ORRERY_HD EpipolarCurve operator+(const EpipolarCurve& a, const EpipolarCurve& b) {
    return {a.far + b.far, a.slope + b.slope, a.bend + b.bend};
  }
};

/// Of the content that a ray passes nearest.
struct GroundNode {
  float inverse_distance;
  float footing;  ///< 1 if the ray meets the ground under the content or before it, and else 0.
  float aside;    ///< By how many of its radii the ray misses it.

  friend ORRERY_HD GroundNode operator*(float s, const GroundNode& g) {
    return {s * g.inverse_distance, s * g.footing, s * g.aside};
  }
  friend ORRERY_HD GroundNode operator+(const GroundNode& a, const GroundNode& b) {
    return {a.inverse_distance + b.inverse_distance, a.footing + b.footing, a.aside + b.aside};
  }
};

/// What is known of the distance at each pixel.
struct DepthImage {
  Image<float> inverse_distance;
  Image<float> deviation;  ///< It may be less by so much.
  Image<float> trust;      ///< It gathers from frame to frame.

  static DepthImage make(const DepthGrid& grid, Arena& arena) {
    return {grid.make_image<float>(arena), grid.make_image<float>(arena), grid.make_image<float>(arena)};
  }

  /// Zero if it is not.
  ORRERY_HD float trusted(int x, int y) const { return trust(x, y) > 0.5F ? inverse_distance(x, y) : 0; }

  /// How much of what is behind it a surface of this trust hides.
  ORRERY_HD static float opacity(float trust) { return ramp(trust, 0.45F, 0.75F); }
};

/// For and against some claim about each pixel.
using EvidenceImage = Image<Vec2>;

/// The pointers are to device memory.
struct DepthViews {
  static constexpr int kLastCurves = kSweptViews;
  static constexpr int kBackgroundCurves = kSweptViews + 1;
  static constexpr int kCurves = kSweptViews + 2;

  DepthGrid grid;
  const DepthPlan* plan;
  // At the nodes.
  Image<Vec3> rays;
  Image<GroundNode> grounds;
  std::array<Image<EpipolarCurve>, kCurves> curves;
  // Of this frame and the last.
  std::array<ColourImage, 2> colours;
  std::array<DepthImage, 2> depths;

  ORRERY_HD const Region& region() const { return plan->now.region; }
  ORRERY_HD const ColourImage& colour() const { return colours[plan->parity]; }
  ORRERY_HD const DepthImage& depth() const { return depths[plan->parity]; }
  ORRERY_HD const ColourImage& last_colour() const { return colours[1 - plan->parity]; }
  ORRERY_HD const DepthImage& last_depth() const { return depths[1 - plan->parity]; }
};

}  // namespace orrery
