#include "reconstruction/fitting.hpp"

#include <algorithm>
#include <utility>

#include "exec/parallel.hpp"
#include "math/random.hpp"
#include "math/samples.hpp"

namespace orrery {
namespace {

/// Sightings share their errors, so against a prior all count as only so many.
constexpr float kIndependent = 400;
/// On an inverse depth, over a typical one. It only keeps what no view tells from wandering.
constexpr float kDepthWeight = 0.3F;

/// At most so many, evenly spread, of those in views for which `wanted` holds.
template <class Wanted>
void append_sightings(const ScenePoint& point, std::size_t most, Wanted wanted, std::vector<const Sighting*>& chosen) {
  const std::size_t before = chosen.size();
  for (const Sighting& sighting : point.sightings) {
    if (wanted(sighting.view)) chosen.push_back(&sighting);
  }
  const std::size_t count = chosen.size() - before;
  if (count <= most) return;
  for (std::size_t i = 1; i < most; ++i) chosen[before + i] = chosen[before + i * (count - 1) / (most - 1)];
  chosen.resize(before + most);
}

/// The same point, from the centre of a view that saw it.
BundlePoint anchored(const BundlePoint& point, const SceneView& view) {
  if (point.held) return point;
  const Vec3 sight = point.seen_from(view.centre());
  const float shrink = 1 / greater(norm(sight), 1e-6F);
  const float inverse_depth = shrink * point.inverse_depth;
  return {view.centre(), shrink * sight, inverse_depth, inverse_depth, kDepthWeight / view.inverse_depth};
}

BundleFreedom freedom_of(const Reconstruction& map, float weight) {
  // Of how far k1 and k2 move the frame's corner, over its radius.
  constexpr std::array kCornerDeviations{0.1F, 0.05F};
  constexpr float kReadoutDeviation = 0.03F;
  constexpr float kCentreDeviation = 0.2F;  // Of the frame's size.
  const CameraModel& model = map.model;
  const float corner2 = square(0.5F * diagonal(map.lens.camera) / map.lens.camera.fx);
  BundleFreedom freedom = view_freedom(map);
  if (model.focal_deviation > 0)
    freedom.lens[BundleLens::kFocal] = {std::log(model.focal_guess), weight / model.focal_deviation};
  if (model.radial_terms > 0) freedom.lens[BundleLens::kK1] = {0, weight * corner2 / kCornerDeviations[0]};
  if (model.radial_terms > 1) freedom.lens[BundleLens::kK2] = {0, weight * square(corner2) / kCornerDeviations[1]};
  if (model.readout_x) freedom.lens[BundleLens::kReadoutX] = {0, weight / kReadoutDeviation};
  if (model.readout_y) freedom.lens[BundleLens::kReadoutY] = {0, weight / kReadoutDeviation};
  if (model.frees_centre)
    freedom.lens[BundleLens::kCentreX] = freedom.lens[BundleLens::kCentreY] = {0, weight / kCentreDeviation};
  return freedom;
}

/// Takes points out by lot, if there are too many, and returns them. That bounds an adjustment at some 300 MB.
std::vector<int> leave_out(const Reconstruction& map, std::vector<int>& points) {
  constexpr float kMostSightings = 7e5F;
  std::size_t sightings = 0;
  for (const int i : points) sightings += map.points[i].sightings.size();
  const float share = kMostSightings / static_cast<float>(sightings + 1);
  if (share >= 1) return {};
  const auto is_left_out = [&](int i) { return Random(2, map.points[i].look.track).uniform() >= share; };
  std::vector<int> rest;
  std::ranges::copy_if(points, std::back_inserter(rest), is_left_out);
  std::erase_if(points, is_left_out);
  return rest;
}

}  // namespace

void triangulate(Reconstruction& map, const std::vector<int>& points) {
  constexpr std::size_t kMostSightings = 10;
  constexpr float kNearest = 30;  // Times a typical inverse depth.
  in_parallel(points.size(), kWorthwhilePoints, [&](int k) {
    ScenePoint& point = map.points[points[k]];
    if (point.place.held) return;
    std::vector<const Sighting*> sightings;
    sightings.reserve(point.sightings.size());
    append_sightings(
        point, kMostSightings, [&](int view) { return map.views[view].registered; }, sightings);
    if (sightings.empty()) return;
    std::vector<Sight> sights;
    sights.reserve(sightings.size());
    for (const Sighting* sighting : sightings) sights.push_back({&map.views[sighting->view], map.observe(*sighting)});

    const SceneView& first = map.views[sightings.front()->view];
    const float typical = map.model.travels ? first.inverse_depth : 0;
    const Vec3 ray = map.ray_of(*sightings.front());
    const Vec3 last_ray = map.ray_of(*sightings.back());
    const Vec3 lever = cross(last_ray, map.views[sightings.back()->view].centre() - first.centre());
    const float held2 = square(1 / (map.lens.camera.fx * first.inverse_depth));  // As a baseline of a pixel's parallax.
    const float measured = (dot(lever, cross(last_ray, ray)) + held2 * typical) / (squared_norm(lever) + held2);
    BundlePoint fresh{first.centre(), ray, clamp(measured, 0.0F, kNearest * typical), typical, 1 / first.inverse_depth};
    const float cost = intersect(map.lens, fresh, sights, sights.size() > 1 ? 2 : 0);
    if (!point.placed || !(intersect(map.lens, point.place, sights, 0) <= cost)) point.place = fresh;
    point.placed = true;
  });
}

void reweigh(Reconstruction& map, const std::vector<int>& views, const std::vector<int>& points, bool measures_noise) {
  constexpr float kUsual = 1.5F;         // A point that misses by no more, in each coordinate, keeps its whole weight.
  constexpr float kLeastNoise = 0.3F;    // Only footage that a computer drew is so exact.
  constexpr float kMostNoise = 8;        // With more, tracks that follow nothing would seem to fit.
  constexpr float kParallax = 20;        // In units of the noise: it gives a depth to about a tenth.
  constexpr float kOverQuartile = 1.3F;  // The noise is taken from the best points, since the rest may be moving.
  std::vector<float> deviations(points.size());
  std::vector<float> telling(points.size());  // Those of three views or more.
  in_parallel(points.size(), kWorthwhilePoints, [&](int k) {
    ScenePoint& point = map.points[points[k]];
    if (!point.placed) return;
    float total = 0;
    float parallax = 0;
    int count = 0;
    Vec3 first_sight{};
    for (const Sighting& sighting : point.sightings) {
      if (!map.views[sighting.view].registered) continue;
      total += square(lesser(3 * Reconstruction::kOutlier, map.miss(point, sighting)));
      const Vec3 sight = normalized(point.place.seen_from(map.views[sighting.view].centre()));
      if (count++ == 0) first_sight = sight;
      parallax = greater(parallax, norm(sight - first_sight) * map.lens.camera.fx / (map.noise * sighting.noise_px));
    }
    point.has_depth = point.place.held || parallax > kParallax;
    if (count > 1) deviations[k] = std::sqrt(total / static_cast<float>(2 * count - 3));
    if (count > 2 && point.sightings.front().slack_px == 0) telling[k] = deviations[k];
  });
  std::erase(telling, 0.0F);
  const float before = map.noise;
  if (measures_noise && telling.size() >= 10)
    map.noise = clamp(map.noise * kOverQuartile * quantile(std::move(telling), 0.25), kLeastNoise, kMostNoise);
  for (std::size_t k = 0; k < points.size(); ++k)
    map.points[points[k]].trust = 1 / greater(1.0F, square(deviations[k] * before / (map.noise * kUsual)));

  for (const int id : views) {
    std::vector<float> inverse_depths;
    for (const int i : map.views[id].points) {
      const ScenePoint& point = map.points[i];
      if (point.key && point.placed && point.has_depth && point.trust > 0.5F)
        inverse_depths.push_back(point.place.inverse_depth / norm(point.place.seen_from(map.views[id].centre())));
    }
    if (inverse_depths.size() >= 10) map.views[id].inverse_depth = median(std::move(inverse_depths));
  }
}

std::vector<Correspondence> correspondences(const Reconstruction& map, int view) {
  constexpr float kWithoutDepth = 0.3F;  // The factor on the weight of a point whose depth is a guess.
  std::vector<Correspondence> matches;
  for (const int i : map.views[view].points) {
    const ScenePoint& point = map.points[i];
    if (!point.placed || !point.key) continue;
    matches.push_back({point.place, map.observe(*point.seen_in(view))});
    matches.back().seen.weight *= point.trust * (point.has_depth || !map.model.travels ? 1 : kWithoutDepth);
  }
  return matches;
}

BundleFreedom view_freedom(const Reconstruction& map) { return {map.model.travels, map.model.zooms}; }

void adjust(Reconstruction& map, BundleAdjuster& adjuster, const Adjustment& adjustment) {
  constexpr std::size_t kMostHeld = 3;  // Sightings of a point.
  constexpr float kZoomWeight = 3;      // Of a loss with long tails on the zoom's steps.
  if (adjustment.views.empty()) return;
  const auto is_free = [&](int view) { return std::ranges::binary_search(adjustment.views, view); };
  Bundle bundle{map.lens};
  std::vector<int> points;
  std::vector<const Sighting*> sightings;
  std::vector<int> slots(map.views.size(), -1);
  std::vector<int> candidates = map.points_of(adjustment.views, adjustment.only_key);
  const std::vector<int> followers = leave_out(map, candidates);
  for (const int i : candidates) {
    const ScenePoint& point = map.points[i];
    if (!point.placed) continue;
    sightings.clear();
    append_sightings(point, point.sightings.size(), is_free, sightings);
    const auto free = static_cast<std::ptrdiff_t>(sightings.size());
    append_sightings(
        point, kMostHeld, [&](int view) { return map.views[view].registered && !is_free(view); }, sightings);
    if (sightings.size() < (point.place.held ? 1 : 2)) continue;
    if (std::ssize(sightings) > free) std::ranges::sort(sightings);
    for (const Sighting* sighting : sightings) {
      BundleObservation& seen = bundle.observations.emplace_back(map.observe(*sighting));
      seen.point = static_cast<int>(points.size());
      seen.weight *= point.trust;
      seen.reach *= point.trust;  // It counts less, but its outliers stay outliers.
      slots[sighting->view] = 0;
    }
    points.push_back(i);
    bundle.points.push_back(anchored(point.place, map.views[sightings.front()->view]));
  }
  if (points.empty()) return;
  for (int id = 0; id < std::ssize(slots); ++id) {
    if (slots[id] < 0) continue;
    slots[id] = static_cast<int>(bundle.views.size());
    BundleView view = map.views[id];
    view.held = !is_free(id);
    if (slots[id] > 0)
      view.zoom_stiffness =
          kZoomWeight / std::hypot(map.model.zoom_at_rest, std::log(view.zoom / bundle.views.back().zoom));
    bundle.views.push_back(view);
  }
  for (BundleObservation& seen : bundle.observations) seen.view = slots[seen.view];
  constexpr std::ptrdiff_t kFirmPoints = 15;  // Fewer may lie close together, and leave the frame free to turn.
  if (std::ranges::none_of(bundle.views, &BundleView::held) &&
      std::ranges::count_if(bundle.points, &BundlePoint::held) < std::min(kFirmPoints, std::ssize(bundle.points)))
    bundle.views.front().held = true;

  const float prior_weight = std::sqrt(greater(1.0F, static_cast<float>(bundle.observations.size()) / kIndependent));
  const BundleFreedom freedom = adjustment.lens ? freedom_of(map, prior_weight) : view_freedom(map);
  adjuster.adjust(bundle, {freedom, adjustment.max_steps, adjustment.tolerance});
  map.lens = bundle.lens;
  for (const int id : adjustment.views) {
    if (slots[id] >= 0) static_cast<BundleView&>(map.views[id]) = bundle.views[slots[id]];
  }
  for (std::size_t k = 0; k < points.size(); ++k) map.points[points[k]].place = bundle.points[k];
  triangulate(map, followers);
}

void refine(Reconstruction& map, BundleAdjuster& adjuster, int rounds, bool only_key) {
  const std::vector<int> views = map.registered_views();
  const std::vector<int> points = map.points_of(views, only_key);
  for (int round = 0; round < rounds; ++round) {
    triangulate(map, points);
    reweigh(map, views, points, true);
    adjust(map, adjuster, {views, only_key});
  }
}

void converge(Reconstruction& map, BundleAdjuster& adjuster) {
  constexpr int kMostRounds = 8;
  constexpr float kLeastGain = 1.01F;
  float misfit = map.misfit();
  for (int round = 0; round < kMostRounds; ++round) {
    refine(map, adjuster, 1);
    const float before = std::exchange(misfit, map.misfit());
    if (before < kLeastGain * misfit) break;
  }
}

}  // namespace orrery
