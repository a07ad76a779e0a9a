// What one frame's depth is to be found from, and where. Distances are along rays, in the world's units.
#pragma once

#include "depth/grid.hpp"
#include "depth/posed_camera.hpp"
#include "orrery/display.hpp"

namespace orrery {

constexpr int kViewsPerSide = 3;
constexpr int kSweptViews = 2 * kViewsPerSide;

/// The inverse distances that are tried, as shares of the greatest. Plane 0 is no distance: it stands for what stays at
/// its pixel however the camera moves.
struct Planes {
  static constexpr int kCount = 64;

  ORRERY_HD static float share(float plane) {
    const float even = (plane - 1) * (1.0F / (kCount - 2));
    return 0.5F * even * (1 + even);
  }

  ORRERY_HD static int nearest(float share) {
    const float even = 0.5F * (std::sqrt(1 + 8 * clamp(share, 0.0F, 1.0F)) - 1);
    return static_cast<int>(1.5F + (kCount - 2) * even);
  }
};

/// Landmarks, as one frame shows them.
struct DepthSeeds {
  static constexpr int kMost = 1536;

  struct Seed {
    Vec2 pixel;
    float inverse_distance;
  };

  int count;
  std::array<Seed, kMost> all;
};

/// The plane that a content stands on.
struct Ground {
  Rigid camera_from_target;  ///< In its own metres,
  float unit;                ///< which are so many of the world's units.
  Vec2 low, high;            ///< Of the part that it stands on.
  float radius;              ///< Of the content.
  bool on_target;            ///< Otherwise the plane goes on around it.
  int picture;               ///< The target, if that is seen, or -1.
  Vec2 velocity, streak;     ///< In the frame's pixels: per second, and during the exposure.

  /// Along a unit ray, in its own metres. Negative if the ray leaves the plane.
  ORRERY_HD float inverse_distance(Vec3 ray) const {
    const Vec3 into = camera_from_target.rotation.column(2);
    const float height = dot(into, camera_from_target.translation);
    return dot(into, ray) / std::copysign(greater(std::abs(height), 1e-9F), height);
  }
};

/// All zero at first.
struct DepthPlan {
  struct Moment {
    bool wanted;
    long number;
    int reference;  ///< Frames of one reference share their world.
    double seconds;
    Region region;
    PosedCamera camera;
  };

  Moment now, last;
  int parity;       ///< Which of each pair of images is this frame's.
  bool follows;     ///< What was found in the last frame still holds.
  float nearest;    ///< The greatest inverse distance that is tried.
  int focus_plane;  ///< Of the nearest content, or else of a typical point.
  bool target_may_move;
  std::optional<double> positioned_since;  ///< Seconds: when this world first gave a position.

  int ground_count, picture_count;
  std::array<Ground, kMaxContents> grounds;

  // Of the plane sweep. The views of the first side come first, and the nearest of them is the very first.
  std::array<int, 2> side_counts;
  std::array<int, kSweptViews> slots;
  std::array<PosedCamera, kSweptViews> views;

  // Of the remembered background.
  Moment background;
  int background_parity;
  bool holds_background;     ///< The camera is still near it,
  bool compares_background;  ///< and has been for a while.
  bool renews_background;    ///< From this frame, once it has been compared.
  double resting_since;

  ORRERY_HD bool compares() const { return compares_background || picture_count > 0; }
  ORRERY_HD int view_count() const { return side_counts[0] + side_counts[1]; }
};

}  // namespace orrery
