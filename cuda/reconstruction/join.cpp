#include "reconstruction/join.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "exec/parallel.hpp"
#include "math/samples.hpp"
#include "reconstruction/fitting.hpp"
#include "reconstruction/recognise.hpp"

namespace orrery {
namespace {

constexpr int kApart = 6;  // Views: between the two points of a link, and between two ties.

/// The known points get their sightings in that one view, which ties the ends of the loop and widens the reduced system
/// by a single band.
void tie(Reconstruction& map, const Recognition& found) {
  for (const Link& link : found.links) {
    ScenePoint& known = map.points[link.known];
    if (known.seen_in(found.view) != nullptr) continue;
    known.sightings.insert(std::ranges::upper_bound(known.sightings, found.view, {}, &Sighting::view),
                           linked_sighting(map, link, found.view));
    known.key = true;
  }
  map.index_points();
}

/// Whether the sightings that tie a loop fit the map as it is now.
bool ties_hold(const Reconstruction& map, const Recognition& found) {
  std::vector<float> misses;
  misses.reserve(found.links.size());
  for (const Link& link : found.links)
    misses.push_back(map.miss(map.points[link.known], linked_sighting(map, link, found.view)));
  return median(std::move(misses)) < Reconstruction::kOutlier;
}

/// How loosely a view hangs on the one before: it takes points of known depth on both sides to carry the scale.
float looseness(const Reconstruction& map, int view) {
  constexpr int kReach = 2;
  float firm = 1;
  for (const int i : map.views[view].points) {
    const ScenePoint& point = map.points[i];
    if (point.key && point.has_depth && point.sightings.front().view < view - kReach &&
        point.sightings.back().view >= view + kReach)
      firm += point.trust;
  }
  return 1 / square(firm);
}

/// The steps between the loop's ends each take a share of the correction, and the loosest take most.
void spread(Reconstruction& map, const Recognition& found) {
  std::vector<float> shares{0};
  for (int id = found.known_view + 1; id <= found.view; ++id) shares.push_back(shares.back() + looseness(map, id));
  const Vec3 turn = rotation_to_vector(found.correction.rotation);
  std::vector<Sim3> steps(shares.size());
  std::vector<Vec3> centres{map.views[found.known_view].centre()};
  for (std::size_t k = 1; k < shares.size(); ++k) {
    const float share = shares[k] / shares.back();
    const SceneView* view = &map.views[found.known_view + k];
    steps[k] = {rotation_from_vector(share * turn), {}, std::pow(found.correction.scale, share)};
    centres.push_back(centres.back() + steps[k] * (view->centre() - view[-1].centre()));
  }
  const Vec3 rest = found.correction * map.views[found.view].centre() - centres.back();
  std::vector<std::optional<Sim3>> corrections(map.views.size(), found.correction);
  std::fill_n(corrections.begin(), found.known_view + 1, std::nullopt);
  for (std::size_t k = 1; k < shares.size(); ++k) {
    steps[k].translation =
        centres[k] + (shares[k] / shares.back()) * rest - steps[k] * map.views[found.known_view + k].centre();
    corrections[found.known_view + k] = steps[k];
  }
  map.transform(corrections);
}

/// Makes one point of two parts of a track that are near in time, if one place suits both.
void fuse_parts(Reconstruction& map, int max_sightings) {
  constexpr int kNear = 30;  // Views.
  std::vector<int> order(map.points.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, std::greater{}, [&](int i) {
    return std::pair{map.points[i].look.track, map.points[i].sightings.front().view};
  });
  for (std::size_t k = 1; k < order.size(); ++k) {
    ScenePoint& earlier = map.points[order[k]];
    ScenePoint& later = map.points[order[k - 1]];
    const int gap = later.sightings.front().view - earlier.sightings.back().view;
    if (earlier.look.track != later.look.track || gap <= 0 || gap > kNear ||
        later.sightings.back().view - earlier.sightings.front().view > max_sightings)
      continue;
    const ScenePoint before = earlier;
    earlier.sightings.insert(earlier.sightings.end(), later.sightings.begin(), later.sightings.end());
    triangulate(map, {order[k]});
    const auto fits = [&](const Sighting& sighting) { return map.miss(earlier, sighting) < Reconstruction::kOutlier; };
    if (fits(before.sightings.back()) && fits(later.sightings.front())) {
      earlier.key = earlier.key || later.key;
      later.sightings.clear();
    } else {
      earlier = before;
    }
  }
  map.index_points();
}

/// The points that are not key have not followed the map's changes.
void update_known(Reconstruction& map, const Revisit& revisit) {
  std::vector<int> views = revisit.known_views(map);
  views.push_back(revisit.view);
  const std::vector<int> points = map.points_of(views, false);
  triangulate(map, points);
  reweigh(map, {}, points, false);
}

/// The factor by which the misfit of a few views in a row has grown most. A long map would hide that in its mean.
float worst_strain(const Reconstruction& before, const Reconstruction& after) {
  constexpr std::size_t kRun = 10;
  std::vector<float> from(before.views.size());
  std::vector<float> to(from.size());
  in_parallel(from.size(), 2, [&](int view) {
    from[view] = before.view_misfit(view);
    to[view] = after.view_misfit(view);
  });
  float worst = 0;
  for (std::size_t first = 0; first == 0 || first + kRun <= from.size(); ++first) {
    const auto total = [&](const std::vector<float>& all) {
      const auto run = std::span(all).subspan(first, std::min(kRun, all.size()));
      return std::accumulate(run.begin(), run.end(), 0.0F);
    };
    worst = greater(worst, total(to) / total(from));
  }
  return worst;
}

void close_loop(Reconstruction& map, const Recognition& found, Workshop& workshop) {
  Reconstruction closed = map;
  spread(closed, found);
  tie(closed, found);
  closed.noise *= 4;  // Until the views have taken up their shares, all of them miss.
  adjust(closed, workshop.whole, {closed.registered_views()});
  refine(closed, workshop.whole, 1);
  converge(closed, workshop.whole);
  const float strain = worst_strain(map, closed);
  const bool agrees = strain < workshop.options.models.loop && ties_hold(closed, found);
  workshop.log.add("solve", agrees ? "closed" : "refused", " a loop from frame ", map.views[found.known_view].frame,
                   " to ", map.views[found.view].frame, " by ", found.links.size(),
                   " points: it raises the misfit by a factor of up to ", strain);
  if (agrees) map = std::move(closed);
}

/// `tied` has the views that were tried with success.
void tie_revisits(Reconstruction& map, const MayLink& may_link, const RecognitionOptions& needed,
                  std::vector<int>& tied, Workshop& workshop) {
  // These bound the time and the memory.
  constexpr std::size_t kViewsTimesTies = 60'000;  // A tie may fill a row of the reduced system: 2 kB for each view.
  const std::size_t most_ties = std::clamp<std::size_t>(kViewsTimesTies / map.views.size(), 2, 24);
  constexpr std::size_t kMostFailures = 30;
  constexpr int kMostLoops = 6;
  std::vector<int> failed;
  int loops = 0;
  for (const Revisit& revisit : find_revisits(map, may_link, needed)) {
    if (failed.size() == kMostFailures || tied.size() >= most_ties || workshop.hurried()) break;
    const auto near_any = [&](const std::vector<int>& views, int reach) {
      return std::ranges::any_of(views, [&](int view) { return std::abs(view - revisit.view) < reach; });
    };
    const auto shared = std::ranges::count_if(map.views[revisit.known_view].points,
                                              [&](int i) { return map.points[i].seen_in(revisit.view) != nullptr; });
    if (shared > std::ssize(revisit.links) || near_any(tied, kApart) || near_any(failed, kApart / 2)) continue;
    update_known(map, revisit);
    const std::optional<Recognition> found = recognise(map, revisit, needed);
    const bool sound = found && found->known_view < found->view;
    (sound ? tied : failed).push_back(revisit.view);
    if (!sound) continue;
    if (ties_hold(map, *found)) {
      tie(map, *found);
    } else if (loops++ < kMostLoops) {
      close_loop(map, *found, workshop);
      workshop.report(0);
    }
  }
}

/// Whether the point should be about there, and should look as it did at first.
bool is_expected(const Reconstruction& map, const ScenePoint& point, const Sighting& sighting) {
  constexpr float kDrift = 0.2F;  // Of the diagonal.
  constexpr float kLeastCosine = 0.85F;
  constexpr float kMostGrowth = 1.6F;
  const SceneView& view = map.views[sighting.view];
  const Vec3 then = point.place.seen_from(map.views[point.sightings.front().view].centre());
  const Vec3 now = point.place.seen_from(view.centre());
  return dot(then, now) > kLeastCosine * norm(then) * norm(now) && norm(now) < kMostGrowth * norm(then) &&
         norm(then) < kMostGrowth * norm(now) &&
         norm(Reprojection(map.lens, view, point.place, map.observe(sighting)).miss()) <
             kDrift * diagonal(map.lens.camera);
}

/// The views of both, in the order of their frames. Returns the places of the other's.
std::vector<int> append(Reconstruction& map, const Reconstruction& other) {
  const std::vector<SceneView> views = std::exchange(map.views, {});
  std::vector<int> own_places;
  std::vector<int> places;
  for (std::size_t i = 0, k = 0; i < views.size() || k < other.views.size();) {
    const bool own = k == other.views.size() || (i < views.size() && views[i].frame < other.views[k].frame);
    (own ? own_places : places).push_back(static_cast<int>(map.views.size()));
    map.views.push_back(own ? views[i++] : other.views[k++]);
  }
  const std::size_t own_points = map.points.size();
  map.points.insert(map.points.end(), other.points.begin(), other.points.end());
  for (std::size_t i = 0; i < map.points.size(); ++i) {
    for (Sighting& sighting : map.points[i].sightings)
      sighting.view = (i < own_points ? own_places : places)[sighting.view];
  }
  map.model.zooms = map.model.zooms || other.model.zooms;
  map.index_points();
  return places;
}

}  // namespace

void join_tracks(Reconstruction& map, Workshop& workshop) {
  if (workshop.hurried()) return;
  fuse_parts(map, workshop.options.views.max_sightings);
  const auto apart = [](const ScenePoint& known, const ScenePoint& returned) {
    return known.sightings.back().view + kApart < returned.sightings.front().view;
  };
  // First by their looks alone, since the drift may be of any size. What is left is small, so the map then says where
  // a point should be, and fewer lookalikes stand in its way.
  std::vector<int> tied;
  tie_revisits(map, apart, workshop.options.anywhere, tied, workshop);
  triangulate(map, map.points_of(map.registered_views(), false));
  const auto expected = [&](const ScenePoint& known, const ScenePoint& returned) {
    return apart(known, returned) && is_expected(map, known, returned.sightings.front());
  };
  tie_revisits(map, expected, workshop.options.where_expected, tied, workshop);
  refine(map, workshop.whole, 1);
}

bool merge_maps(Reconstruction& map, const Reconstruction& other, Workshop& workshop) {
  constexpr std::size_t kMostTries = 6;
  Reconstruction both = map;
  const std::vector<int> places = append(both, other);
  const auto is_other = [&](const ScenePoint& point) {
    return std::ranges::binary_search(places, point.sightings.front().view);
  };
  const auto across = [&](const ScenePoint& known, const ScenePoint& returned) {
    return is_other(returned) && !is_other(known);
  };
  const RecognitionOptions& needed = workshop.options.anywhere;
  std::vector<Revisit> revisits = find_revisits(both, across, needed);
  revisits.resize(std::min(revisits.size(), kMostTries));
  for (const Revisit& revisit : revisits) {
    update_known(both, revisit);
    const std::optional<Recognition> found = recognise(both, revisit, needed);
    if (!found) continue;
    std::vector<std::optional<Sim3>> corrections(both.views.size());
    for (const int id : places) corrections[id] = found->correction;
    both.transform(corrections);
    tie(both, *found);
    workshop.log.add("solve", "merged two maps: frame ", both.views[found->view].frame, " shows ", found->links.size(),
                     " points of frame ", both.views[found->known_view].frame);
    map = std::move(both);
    return true;
  }
  return false;
}

}  // namespace orrery
