// The depth and the slope that an anchor's own patch tells, by its parallax and its change of shape.
#pragma once

#include "anchors/surface.hpp"

namespace orrery {

/// A plane is the vector whose product with a unit ray is the inverse depth along that ray. So all that is known of it
/// is linear.
struct PlaneConstraint {
  Vec3 gradient;
  float value, deviation;
  float weight = 1;  ///< In the choice among planes.

  float miss2(Vec3 plane) const { return square((dot(gradient, plane) - value) / deviation); }
};

struct PatchDepth {
  PlaneConstraint centre;
  std::array<PlaneConstraint, 2> slopes;
  float trust;  ///< A patch with little detail, or with only an edge, slides and changes its shape.
};

/// Its centre and four points about it are each placed on their first rays.
std::optional<PatchDepth> measure_patch(const SurfaceEvidence& evidence);

}  // namespace orrery
