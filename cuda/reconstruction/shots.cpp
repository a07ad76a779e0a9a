#include "reconstruction/shots.hpp"

#include <algorithm>
#include <numeric>
#include <unordered_map>
#include <utility>

#include "exec/parallel.hpp"
#include "math/random.hpp"

namespace orrery {
namespace {

bool is_new_view(Frames frames, int view, int frame, const ImageMotion& motion, float size,
                 const ViewOptions& options) {
  return static_cast<float>(motion.shared) < options.min_shared * static_cast<float>(frames[view].points->size()) ||
         motion.flow_px > options.max_flow * size || motion.parallax_px > options.max_parallax * size ||
         (frame - view >= options.max_frames && motion.flow_px > options.min_flow * size);
}

void drop_overlays(Frames frames, Reconstruction& shot, const ViewOptions& options) {
  std::vector<float> way_px(shot.views.size());  // That the picture has gone by each view.
  in_parallel(way_px.size() - 1, 2, [&](int i) {
    way_px[i + 1] = motion_between(frames[shot.views[i].frame], frames[shot.views[i + 1].frame]).flow_px;
  });
  std::partial_sum(way_px.begin(), way_px.end(), way_px.begin());
  const float size = diagonal(shot.lens.camera);
  std::erase_if(shot.points, [&](const ScenePoint& point) {
    const Sighting& first = point.sightings.front();
    return way_px[point.sightings.back().view] - way_px[first.view] > options.min_flow_behind_overlay * size &&
           std::ranges::all_of(point.sightings, [&](const Sighting& other) {
             return norm(other.pixel - first.pixel) < options.max_overlay_flow * size;
           });
  });
}

/// By lot, and never a key point.
void thin_points(Reconstruction& shot, std::size_t most_sightings) {
  std::array<std::size_t, 2> counts{};  // Of the other points' sightings, and of the key points'.
  for (const ScenePoint& point : shot.points) counts.at(point.key ? 1 : 0) += point.sightings.size();
  if (counts[0] + counts[1] <= most_sightings) return;
  const float share =
      (static_cast<float>(most_sightings) - static_cast<float>(counts[1])) / static_cast<float>(counts[0]);
  std::erase_if(shot.points,
                [&](const ScenePoint& point) { return !point.key && Random(1, point.look.track).uniform() >= share; });
  shot.index_points();
}

}  // namespace

std::vector<std::vector<int>> select_views(Frames frames, const Camera& camera, TrackId known,
                                           const ViewOptions& options) {
  const auto known_in = [&](int frame) {
    const std::vector<TrackPoint>& points = *frames[frame].points;
    return std::ranges::upper_bound(points, known, {}, &TrackPoint::track) - points.begin();
  };
  std::vector<std::vector<int>> shots;
  const auto count = static_cast<int>(frames.size());
  for (int first = 0; first < count; ++first) {
    if (std::ssize(*frames[first].points) < options.min_tracks) continue;
    std::vector<int> views{first};
    int last = first;  // That is joined to the newest view.
    for (int frame = first + 1; frame < count && frame - last <= options.max_skipped; ++frame) {
      ImageMotion motion = motion_between(frames[views.back()], frames[frame]);
      // Where many tracks end at once, both sides of that step are views.
      if (last != views.back() && 2 * motion.shared < std::ssize(*frames[views.back()].points)) {
        views.push_back(last);
        motion = motion_between(frames[last], frames[frame]);
      }
      if (motion.shared < options.min_tracks) continue;
      last = frame;
      if (is_new_view(frames, views.back(), frame, motion, diagonal(camera), options) ||
          known_in(frame) > 2 * known_in(views.back()) + options.min_tracks)
        views.push_back(frame);
    }
    if (last != views.back()) views.push_back(last);
    shots.push_back(std::move(views));
    first = last;
  }
  return shots;
}

Sighting sighting_of(const MovingPoint& point, int view, const Camera& camera) {
  constexpr float kDrift = 1e-4F;  // Of the diagonal. A patch that fits perfectly may still have slid.
  const float across = std::sqrt(square(point.noise_px.round) + square(kDrift * diagonal(camera)));
  const float along = std::sqrt(square(across) + squared_norm(point.noise_px.along));
  const Vec2 edge =
      std::sqrt((1 - across / along) / (squared_norm(point.noise_px.along) + 1e-12F)) * point.noise_px.along;
  return {view, point.pixel, point.flow, point.acceleration, across, edge};
}

void choose_key_points(Reconstruction& shot, int wanted) {
  static constexpr std::array kReaches{2, 1};  // Views.
  struct Candidate {
    std::uint64_t lot;
    int point;
    float worth;
    std::array<bool, kReaches.size()> reaches;
  };
  std::vector<std::vector<Candidate>> by_view(shot.views.size());
  in_parallel(by_view.size(), 2, [&](int view) {
    for (const int i : shot.views[view].points) {
      const ScenePoint& point = shot.points[i];
      // A point on an edge tells little.
      by_view[view].push_back(
          {Random(0, point.look.track).bits(),
           i,
           1 - 0.8F * squared_norm(point.seen_in(view)->edge),
           {point.seen_in(view + kReaches[0]) != nullptr, point.seen_in(view + kReaches[1]) != nullptr}});
    }
    std::ranges::sort(by_view[view], {}, [](const Candidate& own) { return std::pair{own.lot, own.point}; });
  });
  for (std::size_t k = 0; k < kReaches.size(); ++k) {
    for (const std::vector<Candidate>& candidates : by_view) {
      auto missing = static_cast<float>(wanted);
      for (const Candidate& own : candidates)
        missing -= own.reaches.at(k) && shot.points[own.point].key ? own.worth : 0;
      for (const Candidate& own : candidates) {
        if (!(missing > 0)) break;
        if (own.reaches.at(k) && !std::exchange(shot.points[own.point].key, true)) missing -= own.worth;
      }
    }
  }
}

Reconstruction gather_shot(Frames frames, const std::vector<int>& view_frames, const BundleLens& lens,
                           const ViewOptions& options) {
  Reconstruction shot{.lens = lens};
  std::unordered_map<TrackId, std::size_t> newest;  // Point.
  for (const int frame : view_frames) {
    const auto view = static_cast<int>(shot.views.size());
    shot.views.emplace_back().frame = frame;
    shot.views.back().live = frames[frame].live;
    for (const MovingPoint& seen : moving_points(frames, frame)) {
      const auto [entry, is_new] = newest.try_emplace(seen.track);
      const ScenePoint* known = is_new ? nullptr : &shot.points[entry->second];
      if (is_new || view - known->sightings.back().view > options.max_gap + 1 ||
          std::ssize(known->sightings) == options.max_sightings) {
        entry->second = shot.points.size();
        shot.points.push_back({TrackStore::look_of(frames, seen.track)});
      }
      shot.points[entry->second].sightings.push_back(sighting_of(seen, view, lens.camera));
    }
  }
  std::erase_if(shot.points, [](const ScenePoint& point) { return point.sightings.size() < 2; });
  drop_overlays(frames, shot, options);
  shot.index_points();
  // A view sees over twice as many key points as join it to its neighbours.
  const auto affordable = static_cast<int>(2 * options.max_shot_sightings / (5 * shot.views.size()));
  choose_key_points(shot, std::clamp(affordable, options.key_points / 2, options.key_points));
  thin_points(shot, options.max_shot_sightings);
  return shot;
}

}  // namespace orrery
