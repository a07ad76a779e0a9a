#include "reconstruction/reconstruction.hpp"

#include <algorithm>
#include <climits>

#include "exec/parallel.hpp"

namespace orrery {
namespace {

struct LogMean {
  static constexpr float kFloor = 0.5F;  // Smaller misses are chance.
  static constexpr float kWorst = 20;    // Larger ones are all alike wrong.

  double total = 0;
  int count = 0;

  void add(float miss) {
    total += static_cast<double>(std::log(square(kFloor) + square(lesser(kWorst, miss))));
    ++count;
  }
  float value() const { return static_cast<float>(std::exp(0.5 * total / count)); }
};

}  // namespace

const Sighting* ScenePoint::seen_in(int view) const {
  const auto found = std::ranges::lower_bound(sightings, view, {}, &Sighting::view);
  return found != sightings.end() && found->view == view ? &*found : nullptr;
}

BundleObservation Reconstruction::observe(const Sighting& sighting) const {
  // The bundle follows the track along its tangent to the frame's own moment. This is the rest of the parabola.
  const float delay = lens.delay_of(sighting.pixel);
  return {.view = sighting.view,
          .pixel = sighting.pixel + (0.5F * square(delay)) * sighting.acceleration,
          .flow = sighting.flow,
          .weight = 1 / std::sqrt(square(noise * sighting.noise_px) + square(sighting.slack_px)),
          .edge = sighting.edge};
}

[[gnu::flatten]] float Reconstruction::miss(const ScenePoint& point, const Sighting& sighting) const {
  return Reprojection(lens, views[sighting.view], point.place, observe(sighting)).error();
}

Vec3 Reconstruction::ray_of(const Sighting& sighting) const {
  const SceneView& view = views[sighting.view];
  return view.world_from_camera.rotation * normalized(to_ray(lens.zoomed(view.zoom).from_pixel(sighting.pixel)));
}

bool Reconstruction::holds_points() const {
  return std::ranges::any_of(points, [](const ScenePoint& point) { return point.place.held; });
}

std::vector<int> Reconstruction::registered_views() const {
  std::vector<int> ids;
  for (int i = 0; i < std::ssize(views); ++i) {
    if (views[i].registered) ids.push_back(i);
  }
  return ids;
}

std::vector<int> Reconstruction::points_of(const std::vector<int>& ids, bool only_key) const {
  int least = INT_MAX;
  int most = -1;
  for (const int id : ids) {
    if (views[id].points.empty()) continue;
    least = std::min(least, views[id].points.front());
    most = std::max(most, views[id].points.back());
  }
  std::vector<int> all;
  if (most < 0) return all;
  std::vector<std::uint8_t> seen(most - least + 1);
  for (const int id : ids) {
    for (const int i : views[id].points) seen[i - least] = 1;
  }
  for (int i = least; i <= most; ++i) {
    if (seen[i - least] != 0 && (!only_key || points[i].key)) all.push_back(i);
  }
  return all;
}

float Reconstruction::misfit() const {
  std::vector<LogMean> means(points.size());
  in_parallel(points.size(), 4 * kWorthwhilePoints, [&](int i) {
    if (!points[i].key || !points[i].placed) return;
    for (const Sighting& sighting : points[i].sightings) {
      if (views[sighting.view].registered) means[i].add(noise * miss(points[i], sighting));
    }
  });
  LogMean all;
  for (const LogMean& mean : means) all = {all.total + mean.total, all.count + mean.count};
  return all.count == 0 ? LogMean::kWorst : all.value();
}

float Reconstruction::view_misfit(int view) const {
  LogMean mean;
  for (const int i : views[view].points) {
    if (points[i].key && points[i].placed) mean.add(noise * miss(points[i], *points[i].seen_in(view)));
  }
  return mean.count > 0 ? mean.value() : LogMean::kWorst;
}

void Reconstruction::index_points() {
  std::erase_if(points, [](const ScenePoint& point) { return point.sightings.empty(); });
  for (SceneView& view : views) view.points.clear();
  for (int i = 0; i < std::ssize(points); ++i) {
    for (const Sighting& sighting : points[i].sightings) views[sighting.view].points.push_back(i);
  }
}

void Reconstruction::transform(const std::vector<std::optional<Sim3>>& new_from_old) {
  for (std::size_t i = 0; i < views.size(); ++i) {
    const std::optional<Sim3>& s = new_from_old[i];
    if (!s) continue;
    const Rigid moved = *s * views[i].world_from_camera;
    views[i].world_from_camera = {frame_from(moved.rotation.x, moved.rotation.y), moved.translation};
    views[i].inverse_depth /= s->scale;
  }
  for (ScenePoint& point : points) {
    const std::optional<Sim3>& s = new_from_old[point.sightings.front().view];
    BundlePoint& place = point.place;
    if (s) place = {*s * place.origin, s->rotation * place.direction, place.inverse_depth / s->scale};
  }
}

}  // namespace orrery
