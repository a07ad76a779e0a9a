#include "anchors/surface.hpp"

#include <algorithm>
#include <numeric>

#include "bundle/reprojection.hpp"
#include "math/random.hpp"
#include "math/samples.hpp"
#include "optim/least_squares.hpp"

namespace orrery {
namespace {

constexpr float kNearlyLevel = 0.978F;  // The cosine of 12 degrees.

/// A plane is the vector whose product with a unit ray is the inverse depth along that ray. So all that is known of it
/// is linear.
struct Constraint {
  Vec3 gradient;
  float value, deviation;
  float weight = 1;  ///< In the choice among planes.

  float miss2(Vec3 plane) const { return square((dot(gradient, plane) - value) / deviation); }
};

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

/// What the patch alone tells.
struct PatchDepth {
  Constraint centre;
  std::array<Constraint, 2> slopes;
  float trust;  ///< A patch with little detail, or with only an edge, slides and changes its shape.
};

/// Its centre and four points about it are each placed on their first rays.
std::optional<PatchDepth> measure_patch(const SurfaceEvidence& evidence) {
  constexpr float kArm = 6;              // Pixels of the patch.
  constexpr float kPoseError = 1e-4F;    // Of the diagonal.
  constexpr float kShapeError = 0.012F;  // Relative.
  constexpr float kVague = 0.3F;         // Noise, in pixels of the patch.
  constexpr float kShapeFrailty = 16;    // The shape fails at half of that noise.
  constexpr int kRounds = 4;
  constexpr std::array<Vec2, 5> kOffsets{{{}, {kArm, 0}, {-kArm, 0}, {0, kArm}, {0, -kArm}}};
  using Rays = std::array<Vec3, kOffsets.size()>;
  struct View {
    Rays rays;
    Vec3 centre;
    float deviation;  ///< Radians.
    float weight = 0;
  };
  if (evidence.sightings.size() < 2) return std::nullopt;
  std::vector<View> views;
  for (const auto& [view, patch] : evidence.sightings) {
    const float noise_px = std::hypot(2 * patch.centre.noise_px.rms(), kPoseError * diagonal(evidence.lens.camera));
    View own{{}, view.world_from_camera.translation, noise_px / (view.zoom * evidence.lens.camera.fx)};
    for (std::size_t k = 0; k < kOffsets.size(); ++k) {
      MovingPoint point = patch.centre;
      point.pixel = point.pixel + patch.shape * kOffsets.at(k);
      own.rays.at(k) = view.world_from_camera.rotation * instant_ray(evidence.lens, view.zoom, point);
    }
    views.push_back(own);
  }
  const Rays first = views.front().rays;
  views.erase(views.begin());
  const auto lever = [](const View& view, std::size_t k) { return cross(view.rays.at(k), view.centre); };
  const auto parallax = [&](const View& view, std::size_t k) { return cross(view.rays.at(k), first.at(k)); };
  const auto fit = [&](std::size_t k) {
    Vec2 total{0, 1e-12F};
    for (const View& view : views)
      total = total + view.weight * Vec2{dot(lever(view, k), parallax(view, k)), squared_norm(lever(view, k))};
    return total.x / total.y;
  };
  // A patch that slides, or that something carries off, does so in the end. So the views count alike at first.
  std::vector<float> guesses;
  guesses.reserve(views.size());
  for (const View& view : views)
    guesses.push_back(dot(lever(view, 0), parallax(view, 0)) / (squared_norm(lever(view, 0)) + 1e-12F));
  float inverse_depth = median(std::move(guesses));
  float spread = 1;
  for (int round = 0; round < kRounds; ++round) {
    std::vector<float> misses;
    misses.reserve(views.size());
    for (const View& view : views)
      misses.push_back(norm(parallax(view, 0) - inverse_depth * lever(view, 0)) / view.deviation);
    spread = std::max(median(misses), 1.0F);
    for (std::size_t i = 0; i < views.size(); ++i)
      views[i].weight = robust_weight(square(misses[i] / (2 * spread))) / square(views[i].deviation);
    inverse_depth = fit(0);
  }
  // The views share their errors, so all count as the best one.
  float best = 0;
  float information = 0;
  float weights = 0;
  for (const View& view : views) {
    best = std::max(best, view.weight * squared_norm(lever(view, 0)));
    information += view.weight * squared_norm(lever(view, 0));
    weights += view.weight;
  }
  if (!(information > 1e-6F)) return std::nullopt;
  const float baseline = std::sqrt(information / weights);
  std::vector<float> noises;
  noises.reserve(evidence.sightings.size());
  for (const PosedSighting& seen : evidence.sightings)
    noises.push_back(seen.patch.centre.noise_px.rms() / std::sqrt(std::abs(determinant(seen.patch.shape))));
  const float vagueness = square(square(median(std::move(noises)) / kVague));
  const float trust = robust_weight(vagueness);
  const float shape_trust = robust_weight(kShapeFrailty * vagueness);
  const auto slope = [&](std::size_t k) {
    const Vec3 across = first.at(k) - first.at(k + 1);
    return Constraint{across, fit(k) - fit(k + 1), kShapeError * norm(across) / (shape_trust * baseline)};
  };
  return PatchDepth{{first[0], inverse_depth, spread / (trust * std::sqrt(best))}, {slope(1), slope(3)}, trust};
}

class PlaneSearch {
 public:
  PlaneSearch(const SurfaceEvidence& evidence, Vec3 ray, const std::optional<PatchDepth>& patch)
      : ray_(ray), up_(evidence.up), across_(axes_across(ray)) {
    constexpr float kNear = 0.04F;        // Of the diagonal. Points within it count about alike.
    constexpr float kRoughness = 0.002F;  // Of a surface, over its distance.
    constexpr float kClose = 0.33F;       // Of `kNear`.
    constexpr float kPatchWeight = 1.5F;
    constexpr float kRimWeight = 0.5F;
    constexpr int kAmple = 6;  // Landmarks that are near.
    const float near = kNear * diagonal(evidence.lens.camera) / (evidence.zoom * evidence.lens.camera.fx);
    Vec2 mean{1e-3F * evidence.typical_inverse_depth, 1e-3F};
    const bool ample = std::ranges::count_if(evidence.points, [&](const SurfacePoint& point) {
                         return !point.dense && norm(point.ray - ray) < near;
                       }) >= kAmple;
    std::vector<Vec2> offsets;
    for (const SurfacePoint& point : evidence.points) {
      if (!point.dense) offsets.push_back({dot(point.ray, across_[0]), dot(point.ray, across_[1])});
    }
    const std::vector<int> nearer = count_nearer(offsets);
    for (auto before = nearer.begin(); const SurfacePoint& point : evidence.points) {
      if (point.dense && ample) continue;
      const float distance2 = squared_norm(point.ray - ray) / square(near);
      // A blank surface is known by its rim, however many points lie beyond that on one side.
      const auto screened = static_cast<float>(point.dense ? 0 : *before++);
      const float weight = ample || distance2 < 1 || point.dense
                               ? robust_weight(distance2)
                               : robust_weight(square(2 * screened)) / (2 * std::sqrt(distance2));
      // A few landmarks right at the pixel outweigh a surface beside it that has many.
      const float closeness = point.dense ? 0 : square(robust_weight(distance2 / square(kClose)));
      constraints_.push_back({point.ray, point.inverse_depth,
                              std::hypot(point.deviation, kRoughness * point.inverse_depth), weight + closeness});
      mean = mean + square(weight) * Vec2{point.inverse_depth, 1};
    }
    std::ranges::stable_sort(constraints_, std::greater{}, &Constraint::weight);
    points_ = static_cast<int>(constraints_.size());
    // However far the rim is, it outweighs the priors and a vague patch.
    const float boost = points_ > 2 ? std::max(kRimWeight / constraints_[2].weight, 1.0F) : 1;
    for (Constraint& own : constraints_) own.weight *= boost;
    const float guess = mean.x / mean.y;
    const Vec3 into = into_assumed_ground(ray, evidence.up);
    ground_ = (guess / dot(into, ray)) * into;
    priors_ = {{{ray, guess, guess},
                {across_[0], dot(ground_, across_[0]), 2 * guess},
                {across_[1], dot(ground_, across_[1]), 2 * guess}}};
    if (!patch) return;
    patch_trust_ = patch->trust;
    for (Constraint own : {patch->centre, patch->slopes[0], patch->slopes[1]}) {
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
    for (int i = 0; i < std::min(points_, kLevelDraws); ++i) {
      const Constraint& point = constraints_[i];
      if (const float sine = dot(point.gradient, up_); sine < 0) attempt((point.value / sine) * up_, 1);
    }
    for (int draw = 0; draw < kDraws && points_ >= 3; ++draw) {
      const std::array<int, 3> picks = Random(0, draw).three_below(std::min(points_, 5 + draw / 2));
      attempt(solve([&](int i) { return std::ranges::count(picks, i) > 0 ? 1.0F : 0.0F; }), 1);
    }
    return refined(refined(found));
  }

 private:
  static constexpr float kOutlier2 = 9;

  /// In the ray's own axes, since the rays of a small part of the frame are nearly parallel.
  template <class Weight>
  Vec3 solve(Weight weight_of) const {
    NormalEquations<3> equations{};
    const auto add = [&](const Constraint& own, float weight) {
      equations.add({dot(own.gradient, across_[0]), dot(own.gradient, across_[1]), dot(own.gradient, ray_)}, own.value,
                    weight / square(own.deviation));
    };
    for (const Constraint& prior : priors_) add(prior, 1);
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

  float cost(Vec3 plane) const {
    float total = 0;
    for (const Constraint& prior : priors_) total += std::min(prior.miss2(plane), kOutlier2);
    for (const Constraint& own : constraints_) total += own.weight * std::min(own.miss2(plane), kOutlier2);
    // However many points lie on a plane, it is not the pixel's if the pixel moves otherwise.
    if (patch_trust_ > 0)
      total += square(patch_trust_) * std::max(constraints_[points_].miss2(plane) - kOutlier2, 0.0F);
    // Any three points fit a plane, so one that is not level must explain more.
    if (points_ > 1 && -dot(plane, up_) < kNearlyLevel * norm(plane)) total += constraints_[1].weight * kOutlier2;
    return total;
  }

  Vec3 ray_, up_;
  std::array<Vec3, 2> across_;
  Vec3 ground_;
  std::array<Constraint, 3> priors_;
  std::vector<Constraint> constraints_;  ///< The points, the nearest first, and then the patch.
  int points_;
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
