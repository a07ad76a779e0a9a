// Which way is up, where the floor is, and where on it a model should stand.
#pragma once

#include <optional>
#include <span>

#include "anchors/anchor_pose.hpp"

namespace orrery {

/// One whose depth is sure.
struct LevelPoint {
  Vec3 position;
  float distance;       ///< From a camera that saw it.
  float deviation = 0;  ///< Of that.
};

struct Level {
  Vec3 up = kCameraUp;
  /// The height along `up` of the level plane that most points lie on, be it the ground or a table.
  std::optional<float> floor;
};

/// People hold a camera level from left to right, and roughly upright. That gives `up` if the camera turns, and
/// otherwise tells a floor from a wall. There must be a view.
Level find_level(std::span<const BundleView> views, std::span<const LevelPoint> points);

/// A point amid a clear part of the floor, or with no floor any point, that these views show near their centres.
std::optional<Vec3> choose_spot(const Level& level, const BundleLens& lens, std::span<const BundleView> views,
                                std::span<const LevelPoint> points);

/// How near the frame's centre a view shows the point: from 0, at its edge and beyond, to 1.
float centrality(const BundleLens& lens, const BundleView& view, Vec3 point);

}  // namespace orrery
