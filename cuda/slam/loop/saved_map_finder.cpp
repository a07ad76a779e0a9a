#include "slam/loop/saved_map_finder.hpp"

#include <algorithm>

#include "exec/parallel.hpp"
#include "features/matching.hpp"
#include "math/random.hpp"
#include "math/samples.hpp"
#include "reconstruction/choose_model.hpp"
#include "reconstruction/fitting.hpp"
#include "slam/map/landmark.hpp"

namespace orrery {
namespace {

/// Fits the pose, and the lens as far as the model frees it. It keeps the matches that then miss by less than
/// `max_error_px`.
void refit(const CameraModel& model, float max_error_px, Workshop& workshop, SavedPlace& place) {
  const Vec3 centre = place.map_from_camera.translation;
  Reconstruction one{.model = model, .lens = {place.camera}, .views = {{{place.map_from_camera}, 0, true}}, .noise = 1};
  for (const PointMatch& match : place.matches) {
    const Vec3 sight = match.point - centre;
    one.points.push_back(
        {.sightings = {{.pixel = match.feature.pixel, .noise_px = 0.25F * max_error_px}},
         .key = true,
         .placed = true,
         .place = {.origin = centre, .direction = normalized(sight), .inverse_depth = 1 / norm(sight), .held = true}});
  }
  one.index_points();
  adjust(one, workshop.whole, {{0}});
  if (model.radial_terms > 0) try_shutter_and_fisheye(one, workshop);
  place.map_from_camera = one.views.front().world_from_camera;
  place.camera = one.lens.camera;
  std::erase_if(place.matches, [&](const PointMatch& match) { return !place.shows(match, max_error_px); });
}

}  // namespace

void SavedMapFinder::Looks::add(const SavedMap& map, std::uint32_t point, Vec2 spot) {
  for (const auto& words : map.points[point].looks) {
    points.push_back(point);
    spots.push_back({spot, 1});
    descriptors.push_back({words});
  }
}

SavedMapFinder::SavedMapFinder(const SavedMap& map, const SavedMapOptions& options, std::uint64_t seed,
                               Workshop& workshop)
    : map_(map), options_(options), seed_(seed), workshop_(workshop) {
  for (std::uint32_t i = 0; i < map.points.size(); ++i) all_.add(map, i, {2 * kSameSpot * static_cast<float>(i), 0});
}

std::vector<std::size_t> SavedMapFinder::likely_views(const FeatureSet& features) {
  std::vector<float> votes(map_.points.size());
  for (std::size_t first = 0; first < all_.points.size(); first += kMaxReferenceFeatures) {
    const std::size_t count = std::min<std::size_t>(kMaxReferenceFeatures, all_.points.size() - first);
    for (const PointMatch& match : locator_.vote(features, std::span(all_.spots).subspan(first, count),
                                                 std::span(all_.descriptors).subspan(first, count)))
      votes[all_.points[first + match.known]] = 1;
  }
  std::vector<std::size_t> views;
  while (views.size() < options_.most_views) {
    std::pair<float, std::size_t> best{0, 0};
    for (std::size_t view = 0; view < map_.views.size(); ++view) {
      float total = 0;
      for (const std::uint32_t point : map_.views[view].points) total += votes[point];
      best = std::max(best, {total, view});
    }
    if (best.first < options_.min_votes) break;
    views.push_back(best.second);
    for (const std::uint32_t point : map_.views[best.second].points) votes[point] = 0;
  }
  return views;
}

/// Each feature with the point that looks most like it, of those that this pose puts near it.
std::vector<PointMatch> SavedMapFinder::match_by_projection(const FeatureSet& features, const Camera& camera,
                                                            const Rigid& map_from_camera) const {
  constexpr int kTooFar = 65;  // Bits.
  const float reach = 2.5F * options_.max_error * diagonal(camera);
  std::vector<std::pair<int, int>> nearest(map_.points.size(), {kTooFar, -1});  // A distance, and a feature.
  in_parallel(nearest.size(), kWorthwhilePoints, [&](int i) {
    const SavedMap::Point& point = map_.points[i];
    const Vec2 pixel = project_or(camera, place_of(point).in_camera(map_from_camera), kNoPixel);
    for (int k = 0; k < (camera.shows(pixel) ? features.count : 0); ++k) {
      if (squared_norm(features.features[k].pixel - pixel) >= square(reach)) continue;
      for (const auto& words : point.looks)
        nearest[i] = std::min(nearest[i], {hamming_distance({words}, features.descriptors[k]), k});
    }
  });
  std::vector<std::pair<int, int>> chosen(features.count, {kTooFar, -1});  // A distance, and a point.
  for (int i = 0; i < std::ssize(nearest); ++i) {
    if (const auto [distance, k] = nearest[i]; k >= 0) chosen[k] = std::min(chosen[k], {distance, i});
  }
  std::vector<PointMatch> matches;
  for (int k = 0; k < features.count; ++k) {
    if (const int i = chosen[k].second; i >= 0)
      matches.push_back({i, features.features.at(k), place_of(map_.points[i]).position()});
  }
  return matches;
}

std::optional<SavedPlace> SavedMapFinder::find_near(std::size_t index, const FeatureSet& features, const Camera& camera,
                                                    const CameraModel& model, DecisionLog& log) {
  constexpr float kUsualFocal = 600;  // Pixels. It only tells which points are one spot.
  constexpr float kZoomStep = 0.3F;   // Of the logarithm. RANSAC's threshold allows for half of it.
  constexpr int kProjections = 3;     // Each reaches further into the corners of a wide lens.
  const SavedMap::View& view = map_.views[index];
  Looks looks;
  for (const std::uint32_t point : view.points) {
    if (looks.points.size() + SavedMap::kMaxLooks > kMaxReferenceFeatures) break;
    const Vec3 ray = normalized(place_of(map_.points[point]).in_camera(view.world_from_camera));
    looks.add(map_, point, kUsualFocal * Vec2{ray.x, ray.y});
  }
  std::vector<PointMatch> matches = locator_.match(features, looks.spots, looks.descriptors);
  for (PointMatch& match : matches) match.point = place_of(map_.points[looks.points[match.known]]).position();

  const float max_error_px = options_.max_error * diagonal(camera);
  const int steps = std::min(round_to_int(3 * model.focal_deviation / kZoomStep), 3);
  SavedPlace best{};
  for (int step = -steps; step <= steps; ++step) {
    SavedPlace own{{}, BundleLens{camera}.zoomed(std::exp(kZoomStep * static_cast<float>(step))), matches};
    const std::optional<Rigid> pose = locator_.locate(own.camera, own.matches, view.world_from_camera.translation,
                                                      2 * max_error_px, Random(seed_, tries_++).bits());
    if (!pose || own.matches.size() < options_.min_agreeing) continue;
    own.map_from_camera = *pose;
    refit({model.focal_guess, model.focal_deviation}, max_error_px, workshop_, own);
    if (own.matches.size() > best.matches.size()) best = std::move(own);
  }
  const auto refuse = [&](const auto&... cause) {
    log.add("loop", "the frame looks like view ", index, " of the saved map, but ", cause...);
    return std::nullopt;
  };
  if (best.matches.size() < options_.min_agreeing) return refuse("no pose fits their ", matches.size(), " matches");

  std::size_t near = 0;
  for (int round = 0; round < kProjections; ++round) {
    best.matches = match_by_projection(features, best.camera, best.map_from_camera);
    near = best.matches.size();
    refit(model, max_error_px, workshop_, best);
  }
  // By chance a sixth of those within the search's reach would agree.
  if (best.matches.size() < options_.min_confirmed || 5 * best.matches.size() < 2 * near)
    return refuse("only ", best.matches.size(), " of ", near, " points are where they should be");
  if (model.radial_terms > 0 && folds_in_frame(best.camera)) best.camera.lens = camera.lens;
  if (count_cells(camera, best.matches) < options_.min_cells) return refuse("only in a small part of the frame");
  log.add("loop", "the frame is near view ", index, " of the saved map: ", best.matches.size(), " of ", near,
          " points agree, with a focal length of ", best.camera.fx, " px");
  return best;
}

std::optional<SavedPlace> SavedMapFinder::find(const FeatureSet& features, const Camera& camera,
                                               const CameraModel& model, DecisionLog& log) {
  for (const std::size_t view : likely_views(features)) {
    if (std::optional<SavedPlace> place = find_near(view, features, camera, model, log)) return place;
  }
  return std::nullopt;
}

}  // namespace orrery
