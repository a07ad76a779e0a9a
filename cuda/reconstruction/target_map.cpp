#include "reconstruction/target_map.hpp"

#include <algorithm>
#include <numeric>

#include "camera/focal_scale.hpp"
#include "math/samples.hpp"
#include "reconstruction/choose_model.hpp"
#include "reconstruction/fitting.hpp"

namespace orrery {
namespace {

constexpr std::size_t kLeastSamples = 8;

Rigid live_pose(const TrackStore::Frame& frame) { return frame.live.value_or(Rigid{Mat3::identity(), {0, 0, -1}}); }

}  // namespace

Reconstruction solve_target(TargetGrid grid, const CameraModel& model, const Camera& live, Workshop& workshop) {
  constexpr std::size_t kMostViews = 100;
  std::vector<int> chosen(workshop.frames.size());
  std::iota(chosen.begin(), chosen.end(), 0);
  std::erase_if(chosen, [&](int frame) { return workshop.frames[frame].points->size() < kLeastSamples; });
  Reconstruction map{model, {live}};
  for (int cell = 0; cell < TargetGrid::kCells; ++cell) {
    const float size = norm(grid.half_size);
    map.points.push_back(
        {.look = {.track = static_cast<TrackId>(cell + 1)},
         .key = true,
         .placed = true,
         .place = {.origin = grid.centre(cell) - Vec3{0, 0, size}, .inverse_depth = 1 / size, .held = true}});
  }
  for (const int frame : thinned(std::move(chosen), kMostViews)) {
    for (const MovingPoint& seen : moving_points(workshop.frames, frame))
      map.points[seen.track - 1].sightings.push_back(sighting_of(seen, static_cast<int>(map.views.size()), live));
    const Rigid pose = live_pose(workshop.frames[frame]);
    map.views.push_back({{pose}, frame, true, 1 / norm(pose.translation)});
  }
  map.index_points();
  if (map.views.empty()) return map;
  converge(map, workshop.whole);
  try_richer_lenses(map, workshop);
  try_plainer_lenses(map, workshop);
  return map;
}

TargetFit localise_on_target(const Reconstruction& map, Frames frames, int frame, const Camera& live,
                             std::optional<float> zoom) {
  constexpr int kSteps = 10;
  const auto after = std::ranges::lower_bound(map.views.begin(), map.views.end() - 1, frame, {}, &SceneView::frame);
  const SceneView& before = after->frame > frame && after != map.views.begin() ? after[-1] : *after;
  const float share =
      static_cast<float>(frame - before.frame) / static_cast<float>(std::max(after->frame - before.frame, 1));
  const float own_zoom = before.zoom * std::pow(after->zoom / before.zoom, clamp(share, 0.0F, 1.0F));
  BundleView view{{}, map.model.zooms ? own_zoom : zoom.value_or(own_zoom), after->zoom_stiffness};
  view.world_from_camera =
      inverse(refocused(inverse(live_pose(frames[frame])), view.zoom * map.lens.camera.fx / live.fx));
  std::vector<Correspondence> matches;
  for (const MovingPoint& seen : moving_points(frames, frame)) {
    const auto point =
        std::ranges::lower_bound(map.points, seen.track, {}, [](const ScenePoint& own) { return own.look.track; });
    if (point != map.points.end() && point->look.track == seen.track)
      matches.push_back({point->place, map.observe(sighting_of(seen, 0, live))});
  }
  if (matches.size() >= kLeastSamples) view = resect(map.lens, view, matches, view_freedom(map), kSteps);
  float total = 0;
  for (const auto& [point, seen] : matches) total += squared_norm(Reprojection(map.lens, view, point, seen).miss());
  return {view, std::sqrt(total / static_cast<float>(std::max<std::size_t>(matches.size(), 1)))};
}

float target_error_px(TargetGrid grid, const TrackStore::Frame& frame, const Camera& camera) {
  const Rigid camera_from_target = inverse(live_pose(frame));
  float total = 0;
  for (const TrackPoint& seen : *frame.points)
    total += squared_norm(project_anyway(camera, camera_from_target * grid.centre(static_cast<int>(seen.track) - 1)) -
                          seen.pixel);
  return std::sqrt(total / static_cast<float>(std::max<std::size_t>(frame.points->size(), 1)));
}

}  // namespace orrery
