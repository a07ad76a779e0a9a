// What the tracker knows of a target's picture.
#pragma once

#include "features/matching.hpp"
#include "features/pyramid.hpp"
#include "math/camera.hpp"
#include "math/rigid.hpp"
#include "tracking/target_picture.hpp"

namespace orrery {

constexpr int kMaxAnchors = 192;

struct TargetModel {
  Pyramid pyramid;
  Reference reference;   ///< Features of many sizes and slants of the picture, in the picture's pixels.
  int frontal_features;  ///< So many of the first are from views without slant.
  const Vec2* anchors;   ///< The centres of the patches that are followed, in the picture's pixels.
  int anchor_count;
  float metres_per_pixel;

  ORRERY_HD Vec2 half_size() const {
    return (0.5F * metres_per_pixel) * to_vec2(pyramid.levels[0].width, pyramid.levels[0].height);
  }

  ORRERY_HD Vec3 point_in_target(Vec2 pixel) const {
    const Vec2 p = metres_per_pixel * (pixel + Vec2{0.5F, 0.5F}) - half_size();
    return {p.x, p.y, 0};
  }

  /// Top left, top right, bottom right, bottom left, and round again.
  ORRERY_HD Vec3 corner(int index) const {
    const Vec2 half = half_size();
    return {(index + 1) % 4 < 2 ? -half.x : half.x, index % 4 < 2 ? -half.y : half.y, 0};
  }
};

/// Studies a picture on the CPU and puts the result in `arena`. Throws if the picture has too little detail to track.
TargetModel learn_target(Arena& arena, const TargetPicture& picture);

}  // namespace orrery
