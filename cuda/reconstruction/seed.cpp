#include "reconstruction/seed.hpp"

#include <algorithm>
#include <numeric>

#include "exec/cpu_executor.hpp"
#include "exec/parallel.hpp"
#include "math/samples.hpp"
#include "reconstruction/relative_poses.hpp"

namespace orrery {
namespace {

constexpr std::size_t kSeedViews = 6;
constexpr float kMove = 0.1F;  // Of a start, in typical depths.

std::vector<int> views_of(ViewSpan span) {
  std::vector<int> ids(span.last - span.first + 1);
  std::iota(ids.begin(), ids.end(), span.first);
  return thinned(std::move(ids), kSeedViews);
}

/// These views alone, with the key points that two of them saw.
Reconstruction extract(const Reconstruction& shot, const std::vector<int>& ids, bool lens_free) {
  Reconstruction part{lens_free ? shot.model : CameraModel{.zooms = shot.model.zooms, .travels = shot.model.travels},
                      shot.lens};
  for (const int id : ids) part.views.emplace_back().frame = shot.views[id].frame;
  for (const int i : shot.points_of(ids, true)) {
    ScenePoint point{.key = true};
    for (int k = 0; k < std::ssize(ids); ++k) {
      if (const Sighting* seen = shot.points[i].seen_in(ids[k])) point.sightings.emplace_back(*seen).view = k;
    }
    if (point.sightings.size() >= 2) part.points.push_back(std::move(point));
  }
  part.index_points();
  return part;
}

/// The turn that suits a move, if all points were equally far.
Rigid with_best_turn(Reconstruction part, Vec3 move) {
  part.views.front().registered = true;
  triangulate(part, part.views.front().points);
  const int last = static_cast<int>(part.views.size()) - 1;
  return resect(part.lens, {{Mat3::identity(), move}}, correspondences(part, last), {.positions = false}, 10)
      .world_from_camera;
}

/// To the unit of a typical point's distance.
void normalise(Reconstruction& part) {
  std::vector<float> inverse_depths;
  for (const int i : part.views.front().points) {
    const ScenePoint& point = part.points[i];
    if (point.key && point.seen_in(static_cast<int>(part.views.size()) - 1) != nullptr)
      inverse_depths.push_back(point.place.inverse_depth);
  }
  const float scale = inverse_depths.empty() ? 1 : clamp(quantile(inverse_depths, 0.6), 0.02F, 50.0F);
  part.transform(std::vector<std::optional<Sim3>>(part.views.size(), Sim3{.scale = scale}));
  for (SceneView& view : part.views) view.inverse_depth = 1;
}

/// With an adjuster of its own, since many starts are solved side by side.
void refine_alone(Reconstruction& part) {
  constexpr int kRounds = 3;
  CpuExecutor host(host_pool());
  BundleAdjuster adjuster(host);
  refine(part, adjuster, kRounds);
}

Reconstruction solve_from(Reconstruction part, const Rigid& first_from_last) {
  const int last = static_cast<int>(part.views.size()) - 1;
  part.views.front().registered = part.views.back().registered = true;
  part.views.back().world_from_camera = first_from_last;
  part.noise = 4;  // A start is rough.
  const std::vector<int> outer = part.points_of({0, last}, true);
  triangulate(part, outer);
  normalise(part);
  reweigh(part, {}, outer, false);
  for (int i = 1; i < last; ++i) {
    const float share = static_cast<float>(i) / static_cast<float>(last);
    const Rigid start = between(part.views.front().world_from_camera, part.views.back().world_from_camera, share);
    static_cast<BundleView&>(part.views[i]) =
        resect(part.lens, {start}, correspondences(part, i), {part.model.travels}, 5);
  }
  for (SceneView& view : part.views) view.registered = true;
  refine_alone(part);
  normalise(part);
  return part;
}

bool alike(const Seed& a, const Seed& b) {
  constexpr float kSameHeading = 0.97F;  // The cosine of 14 degrees.
  constexpr float kSameFocal = 0.25F;
  const auto heading = [](const Seed& seed) {
    return normalized(seed.views.back().second.world_from_camera.translation);
  };
  return !(dot(heading(a), heading(b)) < kSameHeading) &&
         std::abs(std::log(a.lens.camera.fx / b.lens.camera.fx)) < kSameFocal;
}

/// The best first.
std::vector<Seed> distinct(std::span<const std::vector<Seed>> groups) {
  std::vector<Seed> seeds;
  for (const std::vector<Seed>& group : groups) seeds.insert(seeds.end(), group.begin(), group.end());
  std::ranges::stable_sort(seeds, {}, &Seed::misfit);
  std::vector<Seed> kept;
  for (const Seed& seed : seeds) {
    if (std::ranges::none_of(kept, [&](const Seed& better) { return alike(seed, better); })) kept.push_back(seed);
  }
  return kept;
}

Seed seed_of(const Reconstruction& part, const std::vector<int>& ids) {
  Seed seed{part.lens, {}, part.misfit()};
  for (std::size_t k = 0; k < ids.size(); ++k) seed.views.emplace_back(ids[k], part.views[k]);
  return seed;
}

/// What `solve` makes of each of these motions, which may have any length.
std::vector<Seed> seeds_from(std::vector<Rigid> motions, const std::function<Seed(const Rigid&)>& solve) {
  std::erase_if(motions, [](const Rigid& motion) { return !(norm(motion.translation) > 0); });
  std::vector<Seed> seeds(motions.size());
  in_parallel(motions.size(), 2, [&](int i) {
    seeds[i] = solve({motions[i].rotation, kMove * normalized(motions[i].translation)});
  });
  return seeds;
}

/// Each point's misses in all views, along their principal component, by the power method.
std::vector<float> principal_misses(const Reconstruction& part) {
  constexpr int kRounds = 12;
  using Misses = std::array<Vec2, kSeedViews>;
  std::vector<Misses> misses(part.points.size());
  for (std::size_t i = 0; i < misses.size(); ++i) {
    const ScenePoint& point = part.points[i];
    for (const Sighting& sighting : point.sightings) {
      const Vec2 miss = Reprojection(part.lens, part.views[sighting.view], point.place, part.observe(sighting)).miss();
      misses[i].at(sighting.view) = (1 / std::sqrt(1 + norm(miss))) * miss;  // A few wild ones must not decide.
    }
  }
  std::vector<float> scores(misses.size(), 0.0F);
  std::iota(scores.begin(), scores.end(), 1.0F);
  for (int round = 0; round < kRounds; ++round) {
    Misses axis{};
    for (std::size_t i = 0; i < misses.size(); ++i) {
      for (std::size_t k = 0; k < kSeedViews; ++k) axis.at(k) = axis.at(k) + scores[i] * misses[i].at(k);
    }
    float length = 1e-20F;
    for (const Vec2 own : axis) length += norm(own);
    for (std::size_t i = 0; i < misses.size(); ++i) {
      scores[i] = 0;
      for (std::size_t k = 0; k < kSeedViews; ++k) scores[i] += dot(axis.at(k), misses[i].at(k)) / length;
    }
  }
  return scores;
}

}  // namespace

std::vector<ViewSpan> choose_seeds(Frames frames, const Reconstruction& shot, const GrowthOptions& options) {
  constexpr std::size_t kMostSpans = 4;
  constexpr float kLeastMerit = 0.2F;       // Of the best.
  constexpr float kFlowAsParallax = 0.01F;  // A plane shows none, and its seed should still be wide.
  const auto count = static_cast<int>(shot.views.size());
  std::vector<std::pair<float, ViewSpan>> merits(count - 1);
  in_parallel(merits.size(), 2, [&](int first) {
    const std::vector<int>& points = shot.views[first].points;
    const auto shared_with = [&](int view) {
      return static_cast<float>(
          std::ranges::count_if(points, [&](int i) { return shot.points[i].sightings.back().view >= view; }));
    };
    int last = first + 1;
    while (last + 1 < count && last - first < options.max_seed_views &&
           shared_with(last + 1) >= options.min_seed_shared * static_cast<float>(points.size()))
      ++last;
    const ImageMotion motion = motion_between(frames[shot.views[first].frame], frames[shot.views[last].frame]);
    // Few tracks, or few views, may show what only passes for parallax.
    const float merit = std::sqrt(motion.parallax_px + kFlowAsParallax * motion.flow_px) * shared_with(last) *
                        static_cast<float>(std::min(last - first, 4));
    merits[first] = {merit, {first, last}};
  });
  std::ranges::stable_sort(merits, std::greater{}, &std::pair<float, ViewSpan>::first);
  std::vector<ViewSpan> spans;
  for (const auto& [merit, span] : merits) {
    const auto overlaps = [own = span](ViewSpan other) { return other.first < own.last && own.first < other.last; };
    if (spans.size() < kMostSpans && merit >= kLeastMerit * merits.front().first &&
        std::ranges::none_of(spans, overlaps))
      spans.push_back(span);
  }
  return spans;
}

std::vector<BundleLens> lenses_to_try(const Camera& guess, float focal_deviation, const Camera& estimate) {
  constexpr std::array kFactors{0.55F, 1.8F};  // An action camera, and a phone's long lens.
  std::vector<BundleLens> lenses{{guess}};
  if (focal_deviation == 0) return lenses;
  for (const float factor : kFactors) {
    if (std::abs(std::log(factor)) < 3 * focal_deviation) lenses.push_back({lenses.front().zoomed(factor)});
  }
  lenses.push_back({estimate});
  // A fisheye must prove itself against a plain lens.
  if (estimate.lens.is_fisheye) lenses.back().camera.lens = guess.lens;
  return lenses;
}

std::vector<Rigid> two_view_motions(const Reconstruction& map, int first, int second) {
  constexpr float kTolerance = 0.001F;  // Of the diagonal.
  constexpr std::size_t kLeast = 8;
  const Camera camera = map.lens.zoomed(map.views[first].zoom);
  std::vector<Vec2> from;
  std::vector<Vec2> to;
  for (const int i : map.views[first].points) {
    const Sighting* other = map.points[i].seen_in(second);
    if (other == nullptr || !map.points[i].key) continue;
    from.push_back(camera.from_pixel(map.points[i].seen_in(first)->pixel));
    to.push_back(camera.from_pixel(other->pixel));
  }
  return from.size() < kLeast ? std::vector<Rigid>{}
                              : relative_poses(from, to, kTolerance * diagonal(camera) / camera.fx);
}

float misfit_as_seed(const Reconstruction& map, ViewSpan span) {
  const std::vector<int> ids = views_of(span);
  Reconstruction part = extract(map, ids, false);
  for (std::size_t k = 0; k < ids.size(); ++k) part.views[k] = map.views[ids[k]];
  part.index_points();
  refine_alone(part);
  return part.misfit();
}

std::vector<Seed> solve_seeds(const Reconstruction& shot, ViewSpan span, const std::vector<BundleLens>& lenses,
                              bool lens_free) {
  const std::vector<int> ids = views_of(span);
  const Reconstruction bare = extract(shot, ids, lens_free);
  const int last = static_cast<int>(ids.size()) - 1;
  const bool travels = shot.model.travels;
  const auto through = [&](const BundleLens& lens) {
    Reconstruction part = bare;
    part.lens = lens;
    return part;
  };
  // For each lens, and then for each move along an axis.
  std::vector<std::vector<Seed>> seeds(lenses.size() + (travels ? 6 : 1));
  in_parallel(seeds.size(), 2, [&](int i) {
    const int move = i - static_cast<int>(lenses.size());
    if (move < 0 && !travels) return;
    const Reconstruction part = through(lenses[move < 0 ? i : 0]);
    const auto solve = [&](const Rigid& start) { return seed_of(solve_from(part, start), ids); };
    if (move >= 0) {
      const float way = travels ? (move % 2 == 0 ? kMove : -kMove) : 0;
      seeds[i] = {solve(with_best_turn(part, way * Mat3::identity().row(move / 2)))};
      return;
    }
    std::vector<Rigid> motions = two_view_motions(part, 0, last);
    const std::optional<Rigid>& from = shot.views[span.first].live;
    const std::optional<Rigid>& to = shot.views[span.last].live;
    if (from && to && move == -1) motions.push_back(inverse(*from) * *to);
    seeds[i] = seeds_from(std::move(motions), solve);
  });
  return distinct(seeds);
}

std::vector<Seed> split_seed(const Reconstruction& shot, const Seed& seed) {
  constexpr double kShare = 0.4;  // Of the points, at either end.
  const std::vector<int> ids = views_of({seed.views.front().first, seed.views.back().first});
  const Reconstruction all = extract(shot, ids, true);
  Reconstruction solved = all;
  solved.lens = seed.lens;
  for (std::size_t k = 0; k < ids.size(); ++k) {
    static_cast<BundleView&>(solved.views[k]) = seed.views[k].second;
    solved.views[k].registered = true;
  }
  const std::vector<int> points = solved.points_of(solved.registered_views(), true);
  if (points.empty()) return {seed};
  triangulate(solved, points);
  const std::vector<float> scores = principal_misses(solved);

  std::array<std::vector<Seed>, 3> seeds{{{}, {}, {seed}}};
  in_parallel(2, 2, [&](int side) {
    Reconstruction half = all;
    const float limit = quantile(scores, side == 0 ? kShare : 1 - kShare);
    for (const int i : points) half.points[i].key = side == 0 ? scores[i] <= limit : scores[i] >= limit;
    std::vector<Rigid> motions = two_view_motions(half, 0, static_cast<int>(ids.size()) - 1);
    motions.push_back(seed.views.back().second.world_from_camera);
    seeds.at(side) = seeds_from(std::move(motions), [&](const Rigid& start) {
      Reconstruction part = solve_from(half, start);
      for (ScenePoint& point : part.points) point.key = true;
      refine_alone(part);
      return seed_of(part, ids);
    });
  });
  return distinct(seeds);
}

}  // namespace orrery
