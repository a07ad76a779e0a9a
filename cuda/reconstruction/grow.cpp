#include "reconstruction/grow.hpp"

#include <algorithm>
#include <numeric>

#include "math/samples.hpp"

namespace orrery {
namespace {

struct Support {
  int shared = 0, inliers = 0;

  float share() const { return shared > 0 ? static_cast<float>(inliers) / static_cast<float>(shared) : 0; }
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
    for (int id = view; std::ssize(window_) < workshop.options.growth.window && (id == view || is_registered(id));
         id -= side)
      window_.push_back(id);
    std::ranges::sort(window_);
    points_ = map.points_of(window_, true);
    before_ = save();
  }

  /// Whether it fits. If not, the map is as it was. With a lower share of inliers, other starts are tried.
  bool run(float sound_share) {
    const SceneView last = map_.views[view_ - side_];
    const std::vector<Correspondence> matches = correspondences(map_, view_);
    const auto resected = [&](const Rigid& start) {
      const BundleView turned = resect(map_.lens, {start, last.zoom}, matches, {.positions = false}, 3);
      return resect(map_.lens, turned, matches, view_freedom(map_), 10);
    };
    const Support first = attempt(resected(last.world_from_camera));
    if (first.share() < sound_share && map_.model.travels && !workshop_.hurried()) {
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
        lengths.push_back(dot(lever, cross(ray, point.seen_from(last.translation) * last.rotation)) /
                          squared_norm(lever));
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

/// Registers the seed's views, and those between them, and places their points afresh.
void register_seed(Reconstruction& map, const Seed& seed, const Sim3& map_from_seed, float zoom, bool measures_noise) {
  std::vector<int> ids(seed.views.back().first + 1 - seed.views.front().first);
  std::iota(ids.begin(), ids.end(), seed.views.front().first);
  for (const int id : ids) map.views[id].registered = false;
  for (const auto& [id, view] : seed.views) {
    static_cast<BundleView&>(map.views[id]) = {map_from_seed * view.world_from_camera, zoom * view.zoom};
    map.views[id].registered = true;
    map.views[id].inverse_depth = 1 / map_from_seed.scale;
  }
  const std::vector<int> points = map.points_of(ids, true);
  for (const int i : points) map.points[i].placed = false;
  triangulate(map, points);
  reweigh(map, ids, points, measures_noise);
  for (const int id : ids) {
    SceneView& view = map.views[id];
    if (view.registered) continue;
    static_cast<BundleView&>(view) =
        resect(map.lens, map.views[id - 1], correspondences(map, id), view_freedom(map), 10);
    view.registered = true;
    view.inverse_depth = map.views[id - 1].inverse_depth;
  }
  triangulate(map, points);
}

/// One end of a map that grows.
class Front {
 public:
  Front(const Reconstruction& map, int view, int limit)
      : view_(view), limit_(limit), usual_share_(support_of(map, view).share()), open_(view != limit) {}

  int view() const { return view_; }
  bool open() const { return open_; }

  void advance(Reconstruction& map, Workshop& workshop) {
    const int side = limit_ > view_ ? 1 : -1;
    const float sound_share = std::min(kSoundShare, kOfUsualShare * usual_share_);
    open_ = Registration(map, view_ + side, side, workshop).run(sound_share);
    if (open_) view_ += side;
    const float share = support_of(map, view_).share();
    usual_share_ = std::lerp(usual_share_, share, 0.25F);
    const float misfit = map.view_misfit(view_);
    const bool jumped = misfit > kJump * usual_misfit_.value_or(misfit);
    usual_misfit_ = std::lerp(usual_misfit_.value_or(misfit), misfit, kForgetting);
    // Where much moves, views go on fitting badly whatever is tried, so the tries become ever rarer.
    const bool due = ++since_try_ >= patience_ && (!open_ || share < sound_share);
    if ((jumped || due) && !workshop.hurried()) {
      const bool taken = reseed(map, view_, side, workshop);
      open_ = open_ || taken;
      patience_ = taken || since_try_ > 3 * patience_ ? kLeastPatience : 2 * patience_;
      since_try_ = 0;
    }
    open_ = open_ && view_ != limit_;
  }

 private:
  static constexpr int kLeastPatience = 2;  // Views.
  static constexpr float kJump = 1.4F;      // Over the usual misfit of the last ten views or so.
  static constexpr float kForgetting = 0.1F;
  // A view fits badly if its share of inliers is below both. On poor footage the first alone would hold throughout.
  static constexpr float kSoundShare = 0.75F;
  static constexpr float kOfUsualShare = 0.9F;

  int view_, limit_;
  std::optional<float> usual_misfit_;
  float usual_share_;
  bool open_;
  int patience_ = kLeastPatience, since_try_ = 0;
};

}  // namespace

bool reseed(Reconstruction& map, int newest, int side, Workshop& workshop) {
  constexpr int kMostViews = 12;
  constexpr float kLeastShared = 0.2F;
  constexpr float kPlainGain = 1.15F;
  const auto is_registered = [&](int id) { return id >= 0 && id < std::ssize(map.views) && map.views[id].registered; };
  const std::vector<int>& own = map.views[newest].points;
  const auto shares_enough = [&](int id) {
    const auto shared = std::ranges::count_if(own, [&](int i) { return map.points[i].seen_in(id) != nullptr; });
    return static_cast<float>(shared) >= kLeastShared * static_cast<float>(own.size());
  };
  int oldest = newest;
  while (std::abs(newest - oldest) < kMostViews && is_registered(oldest - side) && shares_enough(oldest - side))
    oldest -= side;
  if (std::abs(newest - oldest) < 2) return false;
  const ViewSpan span{std::min(oldest, newest), std::max(oldest, newest)};
  const SceneView anchor = map.views[oldest];
  const BundleLens lens{map.lens.zoomed(anchor.zoom), map.lens.readout};
  const Seed seed = solve_seeds(map, span, {lens}, false).front();
  const float misfit = misfit_as_seed(map, span);
  if (misfit < kPlainGain * seed.misfit) return false;
  workshop.log.add("solve", "solved frames ", map.views[span.first].frame, " to ", map.views[span.last].frame,
                   " afresh: their misfit goes from ", misfit, " to ", seed.misfit);
  const BundleView& same = (side > 0 ? seed.views.front() : seed.views.back()).second;
  register_seed(
      map, seed,
      Sim3::of(anchor.world_from_camera, 1 / anchor.inverse_depth) * inverse(Sim3::of(same.world_from_camera)),
      anchor.zoom / same.zoom, false);
  std::vector<int> window;
  for (int id = newest; is_registered(id) && side * (oldest - id) < workshop.options.growth.window; id -= side)
    window.push_back(id);
  std::ranges::sort(window);
  const std::vector<int> points = map.points_of(window, true);
  for (int round = 0; round < 2; ++round) {
    adjust(map, workshop.local, {.views = window, .lens = false});
    triangulate(map, points);
    reweigh(map, window, points, false);
  }
  return true;
}

bool view_fits(const Reconstruction& map, int view, const GrowthOptions& options) {
  const Support support = support_of(map, view);
  const auto rest = static_cast<float>(std::max(support.shared - options.min_inliers, 0));
  return static_cast<float>(support.inliers - options.min_inliers) >= options.min_inlier_share * rest;
}

Reconstruction plant(Reconstruction shot, const Seed& seed, Workshop& workshop) {
  shot.lens = seed.lens;
  register_seed(shot, seed, {}, 1, true);
  refine(shot, workshop.whole, 1);
  return shot;
}

void grow(Reconstruction& map, ViewSpan limits, Workshop& workshop) {
  const GrowthOptions& options = workshop.options.growth;
  const std::vector<int> start = map.registered_views();
  std::array fronts{Front(map, start.front(), limits.first), Front(map, start.back(), limits.last)};
  const auto count = [&] { return static_cast<float>(fronts[1].view() - fronts[0].view() + 1); };
  const auto open = [&] { return std::ranges::any_of(fronts, &Front::open); };
  float refined_at = count();
  while (open()) {
    for (Front& front : fronts) {
      if (front.open()) front.advance(map, workshop);
    }
    workshop.report(0.5F * count() / static_cast<float>(map.views.size()));
    if (workshop.hurried() || (count() < options.growth * refined_at && open())) continue;
    refine(map, workshop.whole, 1);
    refined_at = count();
  }
}

}  // namespace orrery
