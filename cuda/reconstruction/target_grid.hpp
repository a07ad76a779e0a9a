// A target as a set of known points: the centres of a grid's cells. The track of cell i has the id i + 1.
#pragma once

#include "reconstruction/track_point.hpp"

namespace orrery {

struct TargetGrid {
  static constexpr int kSide = 8;
  static constexpr int kCells = kSide * kSide;

  Vec2 half_size;

  ORRERY_HD Vec3 centre(int cell) const {
    const Vec2 share = (2.0F / kSide) * (to_vec2(cell % kSide, cell / kSide) + Vec2{0.5F, 0.5F}) - Vec2{1, 1};
    return {share.x * half_size.x, share.y * half_size.y, 0};
  }

  ORRERY_HD int cell_at(Vec2 point) const {
    const auto along = [](float share) { return clamp(floor_to_int(0.5F * kSide * (share + 1)), 0, kSide - 1); };
    return along(point.y / half_size.y) * kSide + along(point.x / half_size.x);
  }
};

/// Where a frame shows those points. A cell that it does not show has no track.
using TargetSamples = std::array<TrackPoint, TargetGrid::kCells>;

}  // namespace orrery
