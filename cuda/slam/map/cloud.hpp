// A sample of the map for the window to show.
#pragma once

#include <memory>
#include <vector>
#include "math/image.hpp"

namespace orrery {

struct SparseMap;

struct CloudPoint {
  Vec3 point;
  Rgba colour;
};

/// Of one submap: landmarks, and the keyframes' path. Empty until a landmark has a depth.
struct Cloud {
  static constexpr int kMaxPoints = 4096;

  int count;
  int submap;
  Mat3 map_from_first;  ///< Its oldest keyframe.
  std::array<CloudPoint, kMaxPoints> points;
};

std::unique_ptr<Cloud> make_cloud(std::vector<CloudPoint> points, std::vector<Rigid> path, int submap);
std::unique_ptr<Cloud> make_cloud(const SparseMap& map, int submap);

}  // namespace orrery
