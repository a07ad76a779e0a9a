// Where the views lie in a panorama: which way is down and ahead, and how far they reach.
#pragma once

#include "math/rigid.hpp"
#include "panorama/warp_maps.hpp"

namespace orrery {

/// What one camera covers, from `points` points on its border.
template <class Team>
ORRERY_TEAM Extent footprint(Team& team, Projection projection, const Camera& camera, const Mat3& panorama_from_camera,
                             int points = 256, float limit = kFlatLimit) {
  return team.reduce(
      points, Extent::nothing(),
      [&](int i, Extent& all) {
        all = all | footprint_part(projection, camera, panorama_from_camera, i, points, limit);
      },
      [](const Extent& a, const Extent& b) { return a | b; });
}

/// What `count` cameras cover together, from `points` points on the border of each. Never more than one turn.
template <class Team>
ORRERY_TEAM Extent coverage(Team& team, Projection projection, const Camera& camera, const Mat3& panorama_from_scene,
                            const Mat3* scene_from_cameras, int count, int points) {
  Extent extent = team.reduce(
      count * points, Extent::nothing(),
      [&](int i, Extent& all) {
        all = all | footprint_part(projection, camera, panorama_from_scene * scene_from_cameras[i / points], i % points,
                                   points);
      },
      [](const Extent& a, const Extent& b) { return a | b; });
  if (extent.low.x < -kPi || extent.high.x > kPi) extent = {{-kPi, extent.low.y}, {kPi, extent.high.y}};
  return extent;
}

/// People turn a camera about the vertical and keep it from rolling, so down is what is most nearly square to all its x
/// axes (Brown and Lowe, 2007). Where they leave a choice, as without a pan, it is nearest the mean y axis.
template <class Team>
ORRERY_TEAM Vec3 find_down(Team& team, const Mat3* scene_from_cameras, int count) {
  constexpr float kRollVariance = 0.004F;
  const auto spread = sum<Mat3>(team, count, [&](int i, Mat3& total) {
    const Vec3 x = scene_from_cameras[i].column(0);
    total = total + outer(x, x) + kRollVariance * Mat3::identity();
  });
  const auto mean =
      sum<Vec3>(team, count, [&](int i, Vec3& total) { total = total + scene_from_cameras[i].column(1); });
  return normalized(inverse(spread) * (mean + 1e-3F * scene_from_cameras[0].column(1)));
}

/// A level frame in which the views are centred, or, if they go all round, the first is ahead. `count` is at least one.
template <class Team>
ORRERY_TEAM Mat3 find_panorama_from_scene(Team& team, const Camera& camera, const Mat3* scene_from_cameras, int count) {
  const Vec3 down = find_down(team, scene_from_cameras, count);
  const Mat3& first = scene_from_cameras[0];
  const Mat3 axes = frame_from(down, cross(down, first.column(std::abs(dot(down, first.column(2))) < 0.99F ? 2 : 1)));
  const Mat3 level_from_scene{axes.y, axes.x, -axes.z};

  const auto heading = [&](int i) {
    return surface_point(Projection::kSphere, level_from_scene * scene_from_cameras[i].column(2)).x;
  };
  const auto gap_after = [&](int i) {
    const float own = heading(i);
    float gap = 2 * kPi;
    for (int other = 0; other < count; ++other) {
      const float ahead = wrap_angle(heading(other) - own - kPi) + kPi;
      if (ahead > 1e-4F) gap = lesser(gap, ahead);
    }
    return gap;
  };
  const int last = cheapest(team, count, [&](int i) { return float_bits(2 * kPi - gap_after(i)); });
  const float gap = gap_after(last);
  if (gap < 2 * std::atan(0.5F * static_cast<float>(camera.width) / camera.fx)) return level_from_scene;
  return rotation_from_vector({0, -(heading(last) + 0.5F * gap + kPi), 0}) * level_from_scene;
}

/// Whole pixels of a panorama in which a turn is `turn_width` wide. Column 0 is just right of straight ahead; row 0 is
/// at the top of a sphere, and just below the horizon of a cylinder or a plane.
struct PixelRange {
  int left, top, width, height;

  ORRERY_HD static float scale(int turn_width) { return static_cast<float>(turn_width) / (2 * kPi); }

  /// The pixels whose centres lie in `extent`, and `margin` more on each side.
  ORRERY_HD static PixelRange covering(Projection projection, const Extent& extent, int turn_width, int margin) {
    const Vec2 low = scale(turn_width) * extent.low;
    const Vec2 high = scale(turn_width) * extent.high;
    const int left = round_to_int(low.x) - margin;
    int top = round_to_int(low.y) - margin;
    int bottom = round_to_int(high.y) + margin;
    if (projection == Projection::kSphere) {
      top = greater(top, 0);
      bottom = lesser(bottom, turn_width / 2);
    }
    return {left, top, lesser(round_to_int(high.x) + margin - left, turn_width), bottom - top};
  }

  ORRERY_HD WarpGrid grid(Projection projection, int turn_width) const {
    return {{projection, scale(turn_width)}, to_vec2(left, top) + Vec2{0.5F, 0.5F}, width, height};
  }
};

/// The remainder that is never negative.
ORRERY_HD int wrap_column(int column, int turn_width) { return (column + 4 * turn_width) % turn_width; }

}  // namespace orrery
