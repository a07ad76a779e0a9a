// What the tracker knows of a target's picture.
#pragma once

#include "camera/camera.hpp"
#include "features/matching.hpp"
#include "math/rigid.hpp"
#include "orrery/target.hpp"
#include "targets/planar/texture.hpp"

namespace orrery {

/// No target is aligned at a level where the square root of its area is fewer pixels.
constexpr float kLeastTargetSize = 28;

/// The size of a target's longer side at which its detail is judged: a usual one in a frame, in pixels.
constexpr float kUsualTargetSize = 300;

/// The views that a target is matched with.
enum class TargetSearch : std::uint8_t {
  kCommon,  ///< Of many sizes, and slants up to about 65 degrees.
  kRare,    ///< At grazing angles, and in a mirror.
};

struct TargetLooks {
  Reference reference;                 ///< In the picture's pixels.
  const Mat2* d_descriptor_d_picture;  ///< For each feature.
};

struct TargetModel {
  Texture texture;
  TargetLooks common, rare;
  int first_usual, usual_features;  ///< Those of the face-on view that is nearest the usual size, among the common.
  float detail_px;                  ///< The size of its finest detail: more than one pixel if the picture is soft.
  float repeated;                   ///< The share of its corners that look like another place.
  float metres_per_pixel;
  float least_size;   ///< As `kLeastTargetSize`, but more if shrinking would leave too little of this picture.
  float inset;        ///< So many of the picture's pixels, at each edge, may differ from the real thing.
  int board_columns;  ///< The inner corners in a row, if it is a chessboard. Otherwise zero.
  bool is_markers;    ///< Then it has only its size, and no kernel of this folder tracks it.

  ORRERY_HD const TargetLooks& looks(TargetSearch search) const {
    return search == TargetSearch::kRare ? rare : common;
  }
  ORRERY_HD bool is_chessboard() const { return board_columns > 0; }
  ORRERY_HD bool repeats() const { return repeated > TargetDetail::kMostRepeated; }

  ORRERY_HD Vec2 half_size() const {
    return (0.5F * metres_per_pixel) * to_vec2(texture.levels[0].width, texture.levels[0].height);
  }

  ORRERY_HD Vec3 point_in_target(Vec2 pixel) const {
    const Vec2 p = metres_per_pixel * (pixel + Vec2{0.5F, 0.5F}) - half_size();
    return {p.x, p.y, 0};
  }

  /// The reverse, for homogeneous points (x, y, 1).
  ORRERY_HD Mat3 picture_from_target() const {
    const float scale = 1 / metres_per_pixel;
    return {{scale, 0, scale * half_size().x - 0.5F}, {0, scale, scale * half_size().y - 0.5F}, {0, 0, 1}};
  }

  ORRERY_HD float square_m() const { return 2 * half_size().x / static_cast<float>(board_columns + 1); }

  /// Of a chessboard, row by row.
  ORRERY_HD Vec3 inner_corner(int index) const {
    const Vec2 p = square_m() * to_vec2(index % board_columns + 1, index / board_columns + 1) - half_size();
    return {p.x, p.y, 0};
  }

  ORRERY_HD Vec3 corner(int index) const { return corner_of(half_size(), index); }
};

/// Studies a picture on the CPU and puts the result in `arena`. Throws if the picture has too little detail to track.
/// It studies the views of all searches up to `last`.
TargetModel learn_target(Arena& arena, const Target& picture, TargetSearch last);

}  // namespace orrery
