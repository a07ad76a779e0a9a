#include "reconstruction/control_points.hpp"

#include <algorithm>

#include "math/samples.hpp"
#include "reconstruction/fitting.hpp"

namespace orrery {
namespace {

/// Of the diagonal. A known point that misses by more has been moved, or its track follows something else.
constexpr float kMostControlMiss = 0.003F;

bool is_where_known(const Reconstruction& map, const BundlePoint& place, const Sighting& sighting) {
  return norm(Reprojection(map.lens, map.views[sighting.view], place, map.observe(sighting)).miss()) <
         kMostControlMiss * diagonal(map.lens.camera);
}

/// The map's views, fitted to the known points alone. Those that see too few of them are not registered.
Reconstruction fit_to_control(const Reconstruction& map, std::span<const BundlePoint> known, const BundleLens& lens,
                              Workshop& workshop) {
  constexpr int kSteps = 20;
  const auto least = static_cast<std::size_t>(workshop.options.growth.min_control_points);
  Reconstruction control{map.model, lens, map.views};
  control.model.travels = true;
  for (const ScenePoint& point : map.points) {
    if (point.look.track <= known.size())
      control.points.push_back({point.look, point.sightings, true, true, known[point.look.track - 1], 1, true});
  }
  control.index_points();
  for (int id = 0; id < std::ssize(control.views); ++id) {
    SceneView& view = control.views[id];
    view.registered = view.live && view.points.size() >= least;
    if (view.live && view.registered)
      static_cast<BundleView&>(view) =
          resect(lens, {*view.live, view.zoom}, correspondences(control, id), view_freedom(control), kSteps);
  }
  converge(control, workshop.whole);
  for (int id = 0; id < std::ssize(control.views); ++id) {
    SceneView& view = control.views[id];
    const auto fitting = static_cast<std::size_t>(std::ranges::count_if(view.points, [&](int i) {
      return is_where_known(control, control.points[i].place, *control.points[i].seen_in(id));
    }));
    view.registered = view.registered && fitting >= least && 2 * fitting > view.points.size();
  }
  return control;
}

/// What takes a view to its place in `control`.
Sim3 control_correction(const Reconstruction& map, const Reconstruction& control, int id) {
  const SceneView& own = map.views[id];
  const SceneView& view = control.views[id];
  std::vector<float> scales;
  for (const int i : own.points) {
    const ScenePoint& point = map.points[i];
    const auto known =
        std::ranges::find(view.points, point.look.track, [&](int k) { return control.points[k].look.track; });
    if (known == view.points.end() || !point.placed || !point.has_depth) continue;
    const BundlePoint& place = control.points[*known].place;
    scales.push_back(point.place.inverse_depth * norm(place.seen_from(view.centre())) /
                     (place.inverse_depth * norm(point.place.seen_from(own.centre()))));
  }
  const float scale = scales.size() >= 3 ? median(std::move(scales)) : own.inverse_depth / view.inverse_depth;
  return Sim3::of(view.world_from_camera, scale) * inverse(Sim3::of(own.world_from_camera));
}

}  // namespace

bool hold_control_points(Reconstruction& map, std::span<const BundlePoint> known, const BundleLens& lens,
                         Workshop& workshop) {
  if (known.empty()) return false;
  const Reconstruction control = fit_to_control(map, known, lens, workshop);
  const std::vector<int> fixed = control.registered_views();
  if (fixed.empty()) return false;

  // The others follow the nearest on either side, which spreads the drift between those.
  std::vector<SceneView> views = control.views;
  for (int id = 0; id < std::ssize(views); ++id) {
    if (views[id].registered) continue;
    const auto next = std::ranges::lower_bound(fixed, id);
    const int before = next == fixed.begin() ? *next : next[-1];
    const int after = next == fixed.end() ? before : *next;
    const Sim3 leaving = control_correction(map, control, before);
    const Sim3 returning = control_correction(map, control, after);
    for (; id < std::ssize(views) && !control.views[id].registered; ++id) {
      const SceneView& own = map.views[id];
      const float share = before == after ? 0 : static_cast<float>(id - before) / static_cast<float>(after - before);
      views[id] = own;
      views[id].world_from_camera = between(leaving * own.world_from_camera, returning * own.world_from_camera, share);
      views[id].inverse_depth /= std::lerp(leaving.scale, returning.scale, share);
      views[id].zoom *= control.views[before].zoom / map.views[before].zoom;
    }
  }
  map.views = std::move(views);
  map.model = control.model;
  map.lens = control.lens;
  map.index_points();
  int held = 0;
  for (ScenePoint& point : map.points) {
    point.placed = false;
    point.trust = 1;
    if (point.look.track > known.size()) continue;
    const BundlePoint& place = known[point.look.track - 1];
    const auto fitting = std::ranges::count_if(
        point.sightings, [&](const Sighting& sighting) { return is_where_known(map, place, sighting); });
    if (2 * fitting <= std::ssize(point.sightings)) continue;
    for (Sighting& sighting : point.sightings) sighting.slack_px = saved_slack_px(map.lens.camera);
    point.place = place;
    point.placed = point.key = true;
    ++held;
  }
  converge(map, workshop.whole);
  workshop.log.add("solve", "frames ", map.views.front().frame, " to ", map.views.back().frame,
                   " are in the saved map, by ", held, " of its points in ", fixed.size(), " of ", map.views.size(),
                   " views, with a misfit of ", map.misfit());
  return true;
}

}  // namespace orrery
