#include "reconstruction/grow.hpp"

#include <numeric>

#include "math/samples.hpp"

namespace orrery {
namespace {

struct Support {
  int shared = 0, inliers = 0;
};

Support support_of(const Reconstruction& map, int view) {
  Support support;
  for (const int i : map.views[view].points) {
    const ScenePoint& point = map.points[i];
    if (!point.key || !point.placed) continue;
    int others = 0;
    float worst = map.miss(point, *point.seen_in(view));
    for (const Sighting& sighting : point.sightings) {
      if (sighting.view == view || !map.views[sighting.view].registered) continue;
      if (others++ == 0 || std::abs(sighting.view - view) == 1) worst = greater(worst, map.miss(point, sighting));
    }
    support.shared += others > 0 ? 1 : 0;
    support.inliers += others > 0 && worst < Reconstruction::kOutlier ? 1 : 0;
  }
  return support;
}

/// One new view, and what trying a pose for it changes of the map.
class Registration {
 public:
  /// `side` is 1 if the view comes after the map's, and otherwise -1.
  Registration(Reconstruction& map, int view, int side, Workshop& workshop)
      : map_(map), view_(view), side_(side), workshop_(workshop) {
    for (int id = view; std::ssize(window_) < workshop.options.growth.window && (id == view || is_registered(id)); id -= side)
      window_.push_back(id);
    std::ranges::sort(window_);
    points_ = map.points_of(window_, true);
    before_ = save();
  }

  /// Whether it fits. If not, the map is as it was.
  bool run() {
    constexpr float kSound = 0.75F;  // With this share of inliers no other start is tried.
    const SceneView last = map_.views[view_ - side_];
    const std::vector<Correspondence> matches = correspondences(map_, view_);
    const auto resected = [&](const Rigid& start) {
      const BundleView turned = resect(map_.lens, {start, last.zoom}, matches, {.positions = false}, 3);
      return resect(map_.lens, turned, matches, view_freedom(map_), 10);
    };
    const Support first = attempt(resected(last.world_from_camera));
    if (static_cast<float>(first.inliers) < kSound * static_cast<float>(first.shared) && map_.model.travels && !workshop_.hurried()) {
      int most = first.inliers;
      State best = save();
      restore(before_);
      for (const Rigid& motion : two_view_motions(map_, view_ - side_, view_)) {
        const Support support = attempt({last.world_from_camera * to_scale(motion), last.zoom});
        if (support.inliers > most) best = save();
        most = std::max(most, support.inliers);
        restore(before_);
      }
      restore(best);
    }
    if (view_fits(map_, view_, workshop_.options.growth)) return true;
    restore(before_);
    return false;
  }

 private:
  struct PointState {
    BundlePoint place;
    float trust;
    bool placed, has_depth;
  };
  struct State {
    std::vector<SceneView> views;
    std::vector<PointState> points;
  };

  bool is_registered(int id) const { return id >= 0 && id < std::ssize(map_.views) && map_.views[id].registered; }

  State save() const {
    State state;
    for (const int id : window_) state.views.push_back(map_.views[id]);
    for (const int i : points_) {
      const ScenePoint& point = map_.points[i];
      state.points.push_back({point.place, point.trust, point.placed, point.has_depth});
    }
    return state;
  }

  void restore(const State& state) {
    for (std::size_t k = 0; k < window_.size(); ++k) map_.views[window_[k]] = state.views[k];
    for (std::size_t k = 0; k < points_.size(); ++k) {
      ScenePoint& point = map_.points[points_[k]];
      point.place = state.points[k].place;
      point.trust = state.points[k].trust;
      point.placed = state.points[k].placed;
      point.has_depth = state.points[k].has_depth;
    }
  }

  /// A motion of unit length, made as long as the depths of the points say.
  Rigid to_scale(Rigid motion) const {
    const Rigid& last = map_.views[view_ - side_].world_from_camera;
    std::vector<float> lengths;
    for (const auto& [point, seen] : correspondences(map_, view_)) {
      const Vec3 ray = motion.rotation * normalized(to_ray(map_.lens.camera.from_pixel(seen.pixel)));
      const Vec3 lever = point.inverse_depth * cross(ray, motion.translation);
      if (squared_norm(lever) > 0)
        lengths.push_back(dot(lever, cross(ray, point.seen_from(last.translation) * last.rotation)) / squared_norm(lever));
    }
    motion.translation = (lengths.empty() ? 0 : median(std::move(lengths))) * motion.translation;
    return motion;
  }

  Support attempt(const BundleView& start) {
    constexpr int kSteps = 4;
    SceneView& view = map_.views[view_];
    static_cast<BundleView&>(view) = start;
    view.registered = true;
    view.inverse_depth = map_.views[view_ - side_].inverse_depth;
    const std::vector<int> own = map_.points_of({view_}, true);
    triangulate(map_, own);
    adjust(map_, workshop_.local, {window_, true, false, kSteps, 0.01F});
    reweigh(map_, {view_}, own, false);
    return support_of(map_, view_);
  }

  Reconstruction& map_;
  int view_, side_;
  Workshop& workshop_;
  std::vector<int> window_, points_;
  State before_;
};

}  // namespace

bool view_fits(const Reconstruction& map, int view, const GrowthOptions& options) {
  const Support support = support_of(map, view);
  return support.inliers >= options.min_inliers &&
         static_cast<float>(support.inliers) >= options.min_inlier_share * static_cast<float>(support.shared);
}

Reconstruction plant(Reconstruction shot, const Seed& seed, Workshop& workshop) {
  shot.lens = seed.lens;
  for (const auto& [id, view] : seed.views) {
    static_cast<BundleView&>(shot.views[id]) = view;
    shot.views[id].registered = true;
  }
  const std::vector<int> points = shot.points_of(shot.registered_views(), true);
  triangulate(shot, points);
  reweigh(shot, shot.registered_views(), points, true);
  for (int id = seed.views.front().first; id < seed.views.back().first; ++id) {
    SceneView& view = shot.views[id];
    if (view.registered) continue;
    static_cast<BundleView&>(view) = resect(shot.lens, shot.views[id - 1], correspondences(shot, id), view_freedom(shot), 10);
    view.registered = true;
  }
  refine(shot, workshop.whole, 1);
  return shot;
}

void grow(Reconstruction& map, ViewSpan limits, Workshop& workshop) {
  const GrowthOptions& options = workshop.options.growth;
  const std::vector<int> start = map.registered_views();
  std::array ends{start.front(), start.back()};
  std::array open{ends[0] > limits.first, ends[1] < limits.last};
  const auto count = [&] { return static_cast<float>(ends[1] - ends[0] + 1); };
  float refined_at = count();
  while (open[0] || open[1]) {
    for (const int end : {0, 1}) {
      if (!open.at(end)) continue;
      const int side = 2 * end - 1;
      const int view = ends.at(end) + side;
      open.at(end) = Registration(map, view, side, workshop).run();
      if (open.at(end)) ends.at(end) = view;
      open.at(end) = open.at(end) && view != (end == 0 ? limits.first : limits.last);
    }
    workshop.report(0.5F * count() / static_cast<float>(map.views.size()));
    if (workshop.hurried() || (count() < options.growth * refined_at && (open[0] || open[1]))) continue;
    refine(map, workshop.whole, 1);
    refined_at = count();
  }
}

}  // namespace orrery
