// What an observation misses by, and how that changes with its view, its point and the lens.
#pragma once

#include "bundle/bundle.hpp"

namespace orrery {

/// Two unit vectors across a unit direction, with no branch (Duff et al., 2017).
ORRERY_HD std::array<Vec3, 2> axes_across(Vec3 d) {
  const float sign = std::copysign(1.0F, d.z);
  const float a = -1 / (sign + d.z);
  const float b = d.x * d.y * a;
  return {{{1 + sign * d.x * d.x * a, sign * b, -sign * d.x}, {b, sign + d.y * d.y * a, -d.y}}};
}

/// The step is along `axes_across`, and then of the inverse depth.
ORRERY_HD BundlePoint stepped(BundlePoint point, Vec3 step) {
  const auto [first, second] = axes_across(point.direction);
  point.direction = normalized(point.direction + step.x * first + step.y * second);
  point.inverse_depth = greater(point.inverse_depth + step.z, 0.0F);
  return point;
}

/// The step is a turn about the camera's axes, a shift along the world's, and a change of the zoom's logarithm.
ORRERY_HD BundleView stepped(BundleView view, const float* step, const BundleFreedom& freedom) {
  Rigid& pose = view.world_from_camera;
  const Mat3 turned = pose.rotation * rotation_from_vector({step[0], step[1], step[2]});
  pose.rotation = frame_from(turned.x, turned.y);
  if (freedom.positions) pose.translation = pose.translation + Vec3{step[3], step[4], step[5]};
  if (freedom.zooms) view.zoom *= std::exp(step[freedom.view_terms() - 1]);
  return view;
}

ORRERY_HD BundleLens stepped(BundleLens lens, const float* step, const BundleFreedom& freedom) {
  lens.camera = lens.zoomed(std::exp(step[BundleLens::kFocal]));
  lens.camera.lens.k1 += step[BundleLens::kK1];
  lens.camera.lens.k2 += step[BundleLens::kK2];
  const Vec2 last{step[BundleLens::kReadoutX], step[BundleLens::kReadoutY]};
  if (freedom.frees_centre()) {
    lens.camera.cx += last.x * static_cast<float>(lens.camera.width);
    lens.camera.cy += last.y * static_cast<float>(lens.camera.height);
  } else {
    lens.readout = lens.readout + last;
  }
  return lens;
}

/// The gradient of one coordinate of a projection, and what that misses by, both weighted.
struct alignas(32) GradientRow {
  static constexpr int kPoint = BundleFreedom::kMostViewTerms;
  static constexpr int kLens = kPoint + 3;
  static constexpr int kMiss = kLens + BundleFreedom::kLensColumns;
  static constexpr int kSize = kMiss + 1;

  std::array<float, kSize> values;
};

class Reprojection {
 public:
  /// What a point misses by that is not in front of its camera.
  static constexpr float kBehindPx = 1e4F;

  ORRERY_HD Reprojection(const BundleLens& lens, const BundleView& view, const BundlePoint& point,
                         const BundleObservation& seen)
      : lens_(lens), view_(view), point_(point), seen_(seen) {
    constexpr float kLeastCosine = 0.05F;
    ray_ = point.seen_from(view.world_from_camera.translation) * view.world_from_camera.rotation;
    in_front_ = ray_.z * std::abs(ray_.z) > square(kLeastCosine) * squared_norm(ray_);
    if (!in_front_) return;
    const Camera& camera = lens.camera;
    plane_ = to_plane(ray_);
    from_centre_ = to_pixels(camera.lens.distorts() ? camera.lens.distort(plane_) : plane_);
    const float delay = lens.delay_of(seen.pixel);
    miss_ = (seen.pixel - Vec2{camera.cx, camera.cy}) - delay * seen.flow - from_centre_;
  }

  /// Seen less projected.
  ORRERY_HD Vec2 miss() const { return miss_; }
  /// In deviations.
  ORRERY_HD float error() const { return seen_.weight * norm(seen_.counted(miss_)); }
  ORRERY_HD float cost() const { return square(seen_.reach) * std::log(1 + error2()); }

  /// For iteratively reweighted least squares. What is not free has a gradient of zero, as long as its view is not
  /// held.
  ORRERY_HD std::array<GradientRow, 2> linearise(const BundleFreedom& freedom) const {
    std::array<GradientRow, 2> rows{};
    if (!in_front_) return rows;
    const Lens& lens = lens_.camera.lens;
    const Mat2 bend = lens.distorts() ? lens.d_distorted_d_point(plane_) : Mat2{{1, 0}, {0, 1}};
    const float weight = seen_.weight / std::sqrt(1 + error2());
    const Vec2 d_pixel_d_x = (weight / ray_.z) * to_pixels({bend.x.x, bend.y.x});
    const Vec2 d_pixel_d_y = (weight / ray_.z) * to_pixels({bend.x.y, bend.y.y});
    const float shrink = lens.is_fisheye ? FisheyeLens::angle_per_radius(squared_norm(plane_)) : 1;
    const float radius2 = square(shrink) * squared_norm(plane_);
    const Vec2 d_pixel_d_k1 = (shrink * radius2) * to_pixels(plane_);
    const Vec2 place = lens_.place_of(seen_.pixel);
    const Vec2 size{static_cast<float>(lens_.camera.width), static_cast<float>(lens_.camera.height)};
    const auto [first, second] = axes_across(point_.direction);
    const Vec3 lever = point_.origin - view_.world_from_camera.translation;

    for (int axis = 0; axis < 2; ++axis) {
      const Vec2 counted = seen_.counted(axis == 0 ? Vec2{1, 0} : Vec2{0, 1});
      const auto own = [&](Vec2 v) { return dot(counted, v); };
      const Vec2 d_plane{own(d_pixel_d_x), own(d_pixel_d_y)};
      const Vec3 d_ray{d_plane.x, d_plane.y, -dot(d_plane, plane_)};
      const Vec3 d_sight = view_.world_from_camera.rotation * d_ray;
      std::array<float, GradientRow::kSize>& row = rows[axis].values;
      const auto put = [&](int at, Vec3 v) {
        for (int k = 0; k < 3; ++k) row[at + k] = v[k];
      };
      const float d_zoom = freedom.zooms ? weight * own(from_centre_) : 0;
      put(0, cross(d_ray, ray_));
      put(3, freedom.positions ? -point_.inverse_depth * d_sight : Vec3{d_zoom, 0, 0});
      row[6] = freedom.positions ? d_zoom : 0;
      if (!point_.held) put(GradientRow::kPoint, {dot(d_sight, first), dot(d_sight, second), dot(d_sight, lever)});
      const Vec2 d_last = freedom.frees_centre() ? Vec2{own({size.x, 0}), own({0, size.y})} : own(seen_.flow) * place;
      const std::array d_lens{own(from_centre_), own(d_pixel_d_k1), radius2 * own(d_pixel_d_k1), d_last.x, d_last.y};
      for (int k = 0; k < BundleFreedom::kLensColumns; ++k) {
        const bool free = freedom.lens[k].weight > 0 || (k >= BundleLens::kReadoutX && freedom.frees_centre());
        row[GradientRow::kLens + k] = free ? weight * d_lens[k] : 0;
      }
      row[GradientRow::kMiss] = weight * own(miss_);
    }
    return rows;
  }

 private:
  ORRERY_HD float error2() const { return square(seen_.weight / seen_.reach) * squared_norm(seen_.counted(miss_)); }

  /// From the principal point.
  ORRERY_HD Vec2 to_pixels(Vec2 distorted) const {
    const Camera& camera = lens_.camera;
    return view_.zoom * Vec2{camera.fx * distorted.x + camera.skew * distorted.y, camera.fy * distorted.y};
  }

  const BundleLens& lens_;
  const BundleView& view_;
  const BundlePoint& point_;
  const BundleObservation& seen_;
  Vec3 ray_;
  bool in_front_;
  Vec2 plane_{}, from_centre_{}, miss_{kBehindPx, 0};
};

}  // namespace orrery
