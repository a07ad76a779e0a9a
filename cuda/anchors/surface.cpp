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

std::vector<std::size_t> nearest_first(std::span<const Vec2> offsets) {
  std::vector<std::size_t> order(offsets.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t i) { return squared_norm(offsets[i]); });
  return order;
}

/// For each point, how many lie nearer in about its direction.
std::vector<int> count_nearer(std::span<const Vec2> offsets) {
  constexpr int kSectors = 12;
  std::array<int, kSectors> counts{};
  std::vector<int> nearer(offsets.size());
  for (const std::size_t i : nearest_first(offsets)) {
    const float turns = 1 + std::atan2(offsets[i].y, offsets[i].x) / (2 * kPi);
    nearer[i] = counts.at(turns > 0 ? static_cast<int>(kSectors * turns) % kSectors : 0)++;
  }
  return nearer;
}

class PlaneSearch {
 public:
  PlaneSearch(const SurfaceEvidence& evidence, Vec3 ray, const std::optional<PatchDepth>& patch)
      : ray_(ray), up_(evidence.up), across_(axes_across(ray)) {
    constexpr float kNear = 0.04F;        // Of the diagonal. Points within it count about alike.
    constexpr float kRoughness = 0.002F;  // Of a surface, over its distance.
    constexpr float kClose = 0.33F;       // Of `kNear`.
    constexpr float kPatchWeight = 1.5F;
    constexpr float kRimRoughness = 0.006F;  // Its points are far apart, and many are on edges.
    constexpr float kRimWeight = 0.5F;
    constexpr int kAmple = 6;  // Landmarks that are near.
    const float near = kNear * diagonal(evidence.lens.camera) / (evidence.zoom * evidence.lens.camera.fx);
    Vec2 mean{1e-3F * evidence.typical_inverse_depth, 1e-3F};
    ample_ = std::ranges::count_if(evidence.points, [&](const SurfacePoint& point) {
               return !point.dense && norm(point.ray - ray) < near;
             }) >= kAmple;
    std::vector<Vec2> offsets;
    for (const SurfacePoint& point : evidence.points) {
      if (!point.dense) offsets.push_back({dot(point.ray, across_[0]), dot(point.ray, across_[1])});
    }
    const std::vector<int> nearer = count_nearer(offsets);
    for (auto before = nearer.begin(); const SurfacePoint& point : evidence.points) {
      if (point.dense && ample_) continue;
      const float distance2 = squared_norm(point.ray - ray) / square(near);
      // A blank surface is known by its rim, however many points lie beyond that on one side.
      const auto screened = static_cast<float>(point.dense ? 0 : *before++);
      const float weight = ample_ || distance2 < 1 || point.dense
                               ? robust_weight(distance2)
                               : robust_weight(square(2 * screened)) / (2 * std::sqrt(distance2));
      // A few landmarks right at the pixel outweigh a surface beside it that has many.
      const float closeness = point.dense ? 0 : square(robust_weight(distance2 / square(kClose)));
      constraints_.push_back({point.ray, point.inverse_depth,
                              std::hypot(point.deviation, (ample_ ? kRoughness : kRimRoughness) * point.inverse_depth),
                              weight + closeness});
      mean = mean + square(weight) * Vec2{point.inverse_depth, 1};
    }
    std::ranges::stable_sort(constraints_, std::greater{}, &PlaneConstraint::weight);
    points_ = static_cast<int>(constraints_.size());
    // However far the rim is, it outweighs the priors and a vague patch.
    const float boost = points_ > 2 ? std::max(kRimWeight / constraints_[2].weight, 1.0F) : 1;
    for (PlaneConstraint& own : constraints_) own.weight *= boost;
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
    std::vector<Vec3> levels;
    for (int i = 0; i < std::min(points_, kLevelDraws); ++i) {
      const PlaneConstraint& point = constraints_[i];
      if (const float sine = dot(point.gradient, up_); sine < 0)
        attempt(levels.emplace_back((point.value / sine) * up_), 1);
    }
    for (int draw = 0; draw < kDraws && points_ >= 3; ++draw) {
      const std::array<int, 3> picks = Random(0, draw).three_below(std::min(points_, 5 + draw / 2));
      attempt(solve([&](int i) { return std::ranges::count(picks, i) > 0 ? 1.0F : 0.0F; }), 1);
    }
    found = refined(refined(found));
    // Points along one edge do not hold the slope, so refining may tip a level plane.
    for (const Vec3 level : levels) {
      if (!is_level(found) && cost(level) < cost(found)) found = level;
    }
    return found;
  }

 private:
  static constexpr float kOutlier2 = 9;
  static constexpr float kBackground2 = kOutlier2 / 2;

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

  float cost(Vec3 plane) const {
    float total = 0;
    for (const PlaneConstraint& prior : priors_) total += std::min(prior.miss2(plane), kOutlier2);
    for (int i = 0; const PlaneConstraint& own : constraints_) {
      // Past a blank surface's rim there is a background, but what is nearer than the plane may be that rim.
      const bool background = i++ < points_ && !ample_ && own.value < dot(own.gradient, plane);
      total += own.weight * std::min(own.miss2(plane), background ? kBackground2 : kOutlier2);
    }
    // However many points lie on a plane, it is not the pixel's if the pixel moves otherwise.
    if (patch_trust_ > 0)
      total += square(patch_trust_) * std::max(constraints_[points_].miss2(plane) - kOutlier2, 0.0F);
    // Any three points fit a plane, so one that is not level must explain more.
    if (points_ > 1 && !is_level(plane)) total += constraints_[1].weight * kOutlier2;
    return total;
  }

  Vec3 ray_, up_;
  std::array<Vec3, 2> across_;
  Vec3 ground_;
  std::array<PlaneConstraint, 3> priors_;
  std::vector<PlaneConstraint> constraints_;  ///< The points, the nearest first, and then the patch.
  int points_;
  bool ample_;  ///< Whether enough landmarks are near.
  float patch_trust_ = 0;
};

}  // namespace

SurfacePoint SurfacePoint::of_dense(const Camera& camera, const PixelDepth& depth, float unit) {
  constexpr float kDeviation = 0.01F;  // Relative.
  const float inverse_depth = unit / depth.distance;
  return {normalized(to_ray(camera.from_pixel(depth.pixel))), inverse_depth, kDeviation * inverse_depth, true};
}

std::vector<std::size_t> points_around(std::span<const Vec2> offsets) {
  constexpr int kInEachDirection = 3;
  const std::vector<int> nearer = count_nearer(offsets);
  std::vector<std::size_t> chosen;
  for (const std::size_t i : nearest_first(offsets)) {
    if (chosen.size() < kSurfacePoints || nearer[i] < kInEachDirection) chosen.push_back(i);
  }
  return chosen;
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
