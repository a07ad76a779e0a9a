// The map's size in metres, from all the markers that lie still in it.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "math/rigid.hpp"
#include "orrery/tracking_result.hpp"

namespace orrery {

/// A marker's size in the picture tells how far away it is, however little it tells of its tilt.
struct MarkerSight {
  int target, id;
  Vec3 in_camera;  ///< Its centre, in metres.
};

std::vector<MarkerSight> sights_of(std::span<const MarkerResult> markers);

struct MarkerView {
  Rigid map_from_camera;
  std::span<const MarkerSight> sights;
};

struct MarkerScale {
  float metres;  ///< In the map's unit.
  float travel;  ///< As in an AlignmentFit.
};

/// The views must share their scale. Nothing unless some marker stayed in one place while the camera moved.
std::optional<MarkerScale> scale_by_markers(std::span<const MarkerView> views);

}  // namespace orrery
