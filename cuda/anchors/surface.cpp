#include "anchors/surface.hpp"

#include <algorithm>
#include <numeric>

#include "anchors/patch_depth.hpp"
#include "bundle/reprojection.hpp"
#include "math/random.hpp"
#include "optim/least_squares.hpp"

namespace orrery {
namespace {

constexpr float kNearlyLevel = 0.978F;  // The cosine of 12 degrees.
constexpr float kNearlyPlumb = 0.208F;  // Its sine.

class PlaneSearch {
 public:
  PlaneSearch(const SurfaceEvidence& evidence, Vec3 ray, const std::optional<PatchDepth>& patch)
      : ray_(ray), up_(evidence.up), across_(axes_across(ray)) {
    constexpr float kPatchWeight = 1.5F;
    add_points(evidence);
    add_outline(evidence.outline);
    points_ = static_cast<int>(constraints_.size());
    Vec2 mean{1e-3F * evidence.typical_inverse_depth, 1e-3F};
    for (const PlaneConstraint& own : constraints_) mean = mean + square(own.weight) * Vec2{own.value, 1};
    const float guess = mean.x / mean.y;
    const Vec3 into = into_assumed_ground(ray, evidence.up);
    ground_ = (guess / dot(into, ray)) * into;
    priors_ = {{{ray, guess, guess},
                {across_[0], dot(ground_, across_[0]), 2 * guess},
                {across_[1], dot(ground_, across_[1]), 2 * guess}}};
    if (!patch) return;
    patch_trust_ = patch->trust;
    for (PlaneConstraint own : {patch->centre, patch->slopes[0], patch->slopes[1]}) {
      own.weight = patch_trust_ * kPatchWeight;
      constraints_.push_back(own);
    }
  }

  /// By RANSAC. `last` is favoured.
  Vec3 best(const std::optional<Vec3>& last) const {
    constexpr int kDraws = 48;
    constexpr int kLevelDraws = 16;
    constexpr float kFavour = 0.9F;
    Vec3 found = refined(solve([&](int i) { return i < points_ ? 0.0F : 1.0F; }));
    float least = cost(found);
    const auto attempt = [&](Vec3 start, float factor) {
      const Vec3 plane = refined(start);
      if (const float own = factor * cost(plane); own < least) {
        least = own;
        found = plane;
      }
    };
    if (last) attempt(*last, kFavour);
    // One point gives a level plane, of which little may show just here.
    std::vector<Vec3> plain;
    for (int i = 0; i < std::min(points_, kLevelDraws); ++i) {
      const PlaneConstraint& point = constraints_[i * std::max(outline_, kLevelDraws) / kLevelDraws];
      if (const float sine = dot(point.gradient, up_); sine < 0)
        attempt(plain.emplace_back((point.value / sine) * up_), 1);
    }
    for (int draw = 0; draw < kDraws && points_ >= 3; ++draw) {
      const std::array<int, 3> picks =
          Random(0, draw).three_below(outline_ >= 3 ? outline_ : std::min(points_, 5 + draw / 2));
      attempt(solve([&](int i) { return std::ranges::count(picks, i) > 0 ? 1.0F : 0.0F; }), 1);
      if (outline_ == 0) continue;
      // Two give a wall.
      const PlaneConstraint& a = constraints_[picks[0]];
      const PlaneConstraint& b = constraints_[picks[1]];
      const Mat3 rows{a.gradient, b.gradient, up_};
      if (std::abs(determinant(rows)) > 1e-3F)
        attempt(plain.emplace_back(inverse(rows) * Vec3{a.value, b.value, 0}), 1);
    }
    found = refined(refined(found));
    // Points along one edge do not hold the slope, so refining may tip such a plane.
    for (const Vec3 plane : plain) {
      if (!is_level(found) && cost(plane) < cost(found)) found = plane;
    }
    return found;
  }

 private:
  static constexpr float kOutlier2 = 9;

  void add_points(const SurfaceEvidence& evidence) {
    constexpr float kRoughness = 0.002F;  // Of a surface, over its distance.
    constexpr float kClose = 0.33F;       // Of `kNearSurface`.
    constexpr int kAmple = 6;             // Landmarks that are near.
    const float near = kNearSurface * diagonal(evidence.lens.camera) / (evidence.zoom * evidence.lens.camera.fx);
    const bool ample = std::ranges::count_if(evidence.points, [&](const SurfacePoint& point) {
                         return !point.dense && norm(point.ray - ray_) < near;
                       }) >= kAmple;
    for (const SurfacePoint& point : evidence.points) {
      if (point.dense && ample) continue;
      const float distance2 = squared_norm(point.ray - ray_) / square(near);
      // A few landmarks right at the pixel outweigh a surface beside it that has many.
      const float closeness = point.dense ? 0 : square(robust_weight(distance2 / square(kClose)));
      constraints_.push_back({point.ray, point.inverse_depth,
                              std::hypot(point.deviation, kRoughness * point.inverse_depth),
                              robust_weight(distance2) + closeness});
    }
    std::ranges::stable_sort(constraints_, std::greater{}, &PlaneConstraint::weight);
  }

  /// It outweighs the points, which mostly lie beyond it.
  void add_outline(std::span<const SurfacePoint> outline) {
    constexpr float kRoughness = 0.006F;
    constexpr float kOutlineWeight = 10;  // In all,
    constexpr float kPointsWeight = 2;    // and at most.
    outline_ = static_cast<int>(outline.size());
    if (outline.empty()) return;
    float total = 1e-6F;
    for (const PlaneConstraint& own : constraints_) total += own.weight;
    for (PlaneConstraint& own : constraints_) own.weight *= std::min(kPointsWeight / total, 1.0F);
    for (auto at = constraints_.begin(); const SurfacePoint& point : outline) {
      at = 1 + constraints_.insert(
                   at, {point.ray, point.inverse_depth, std::hypot(point.deviation, kRoughness * point.inverse_depth),
                        kOutlineWeight / static_cast<float>(outline_)});
    }
  }

  /// In the ray's own axes, since the rays of a small part of the frame are nearly parallel.
  template <class Weight>
  Vec3 solve(Weight weight_of) const {
    NormalEquations<3> equations{};
    const auto add = [&](const PlaneConstraint& own, float weight) {
      equations.add({dot(own.gradient, across_[0]), dot(own.gradient, across_[1]), dot(own.gradient, ray_)}, own.value,
                    weight / square(own.deviation));
    };
    for (const PlaneConstraint& prior : priors_) add(prior, 1);
    for (int i = 0; i < std::ssize(constraints_); ++i) {
      if (const float weight = weight_of(i); weight > 0) add(constraints_[i], weight);
    }
    const Factorisation<3> factors(equations);
    if (!factors.regular()) return ground_;
    const std::array<float, 3> x = factors.solve(equations.right);
    return x[0] * across_[0] + x[1] * across_[1] + x[2] * ray_;
  }

  Vec3 refined(Vec3 plane) const {
    return solve([&](int i) { return square(std::max(1 - constraints_[i].miss2(plane) / (2 * kOutlier2), 0.0F)); });
  }

  bool is_level(Vec3 plane) const { return -dot(plane, up_) > kNearlyLevel * norm(plane); }

  /// Any three points fit a plane, so one that is not level must explain more.
  float slope_cost(Vec3 plane) const {
    // Of an outline's weight. Two edges of unrelated things often span a ramp.
    constexpr float kWall = 0.7F;
    constexpr float kRamp = 4;
    if (is_level(plane) || points_ < 2) return 0;
    if (outline_ == 0) return constraints_[1].weight * kOutlier2;
    return (std::abs(dot(plane, up_)) < kNearlyPlumb * norm(plane) ? kWall : kRamp) * kOutlier2;
  }

  float cost(Vec3 plane) const {
    constexpr float kBehind2 = 4 * kOutlier2;  // An outline may be in front of its surface, but not behind it.
    float total = slope_cost(plane);
    for (const PlaneConstraint& prior : priors_) total += std::min(prior.miss2(plane), kOutlier2);
    for (int i = 0; const PlaneConstraint& own : constraints_) {
      const bool behind = i++ < outline_ && own.value < dot(own.gradient, plane);
      total += own.weight * std::min(own.miss2(plane), behind ? kBehind2 : kOutlier2);
    }
    // However many points lie on a plane, it is not the pixel's if the pixel moves otherwise.
    if (patch_trust_ > 0)
      total += square(patch_trust_) * std::max(constraints_[points_].miss2(plane) - kOutlier2, 0.0F);
    return total;
  }

  Vec3 ray_, up_;
  std::array<Vec3, 2> across_;
  Vec3 ground_;
  std::array<PlaneConstraint, 3> priors_;
  /// The outline, then the points with the nearest first, and then the patch.
  std::vector<PlaneConstraint> constraints_;
  int outline_ = 0, points_ = 0;  ///< Where the first two end.
  float patch_trust_ = 0;
};

}  // namespace

SurfacePoint SurfacePoint::of_dense(const Camera& camera, const PixelDepth& depth, float unit) {
  constexpr float kDeviation = 0.01F;  // Relative.
  const float inverse_depth = unit / depth.distance;
  return {normalized(to_ray(camera.from_pixel(depth.pixel))), inverse_depth, kDeviation * inverse_depth, true};
}

std::vector<std::size_t> points_around(std::span<const Vec2> offsets) {
  std::vector<std::size_t> order(offsets.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t i) { return squared_norm(offsets[i]); });
  order.resize(std::min(order.size(), kSurfacePoints));
  return order;
}

Vec3 instant_ray(const BundleLens& lens, float zoom, const MovingPoint& point) {
  return normalized(to_ray(lens.zoomed(zoom).from_pixel(point.before(lens.delay_of(point.pixel)))));
}

Sim3 fit_surface(const SurfaceEvidence& evidence) {
  constexpr float kFarthest = 0.02F;  // Times a typical inverse depth.
  const Vec3 ray = instant_ray(evidence.lens, evidence.zoom, evidence.chosen);
  const std::optional<PatchDepth> patch = measure_patch(evidence);
  std::optional<Vec3> last;
  if (evidence.last) {
    const Vec3 into = evidence.last->rotation.column(2);
    if (const float distance = dot(into, evidence.last->translation); distance > 0) last = (1 / distance) * into;
  }
  const Vec3 plane = PlaneSearch(evidence, ray, patch).best(last);
  float inverse_depth = dot(plane, ray);
  Vec3 into = dot(plane, ray) > 0 ? normalized(plane) : into_assumed_ground(ray, evidence.up);
  if (evidence.upright) into = into_assumed_ground(ray, evidence.up);
  if (evidence.up_measured && (evidence.upright || -dot(into, evidence.up) > kNearlyLevel)) into = -evidence.up;
  inverse_depth = std::max(inverse_depth, kFarthest * evidence.typical_inverse_depth);
  return stand_anchor(evidence.lens.zoomed(evidence.zoom), (1 / inverse_depth) * ray, into, evidence.up);
}

}  // namespace orrery
