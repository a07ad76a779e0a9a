#include "reconstruction/solve_clip.hpp"

#include <algorithm>

#include "reconstruction/choose_model.hpp"
#include "reconstruction/control_points.hpp"
#include "reconstruction/grow.hpp"
#include "reconstruction/join.hpp"
#include "reconstruction/localise.hpp"

namespace orrery {
namespace {

using ViewFrames = std::vector<int>;

// Sharp footage is sound, and a phone's in a room may be poor. A bad misfit is seldom the footage's fault.
constexpr float kSoundMisfit = 1.8F;
constexpr float kPoorMisfit = 3;
constexpr float kBadMisfit = 5;

int frames_of(const ViewFrames& shot) { return shot.back() + 1 - shot.front(); }

ViewFrames view_frames(const Reconstruction& map) {
  ViewFrames frames;
  for (const SceneView& view : map.views) frames.push_back(view.frame);
  return frames;
}

struct Starts {
  std::vector<ViewSpan> spans;     ///< The most promising first.
  std::vector<BundleLens> lenses;  ///< The last is the best estimate so far.
};

/// The window of most parallax may owe that to things that move. So if it fits badly, others are tried.
std::vector<Seed> find_seeds(const Reconstruction& shot, const Starts& starts, Workshop& workshop) {
  constexpr std::size_t kMostSplits = 4;
  constexpr float kPlainGain = 1.2F;
  const auto gains = [](const std::vector<Seed>& own, const std::vector<Seed>& before) {
    return kPlainGain * own.front().misfit < before.front().misfit;
  };
  std::vector<Seed> seeds;
  for (const ViewSpan span : starts.spans) {
    std::vector<Seed> own = solve_seeds(shot, span, starts.lenses, true);
    const std::vector<Seed> whole = own;
    for (std::size_t i = 0; i < std::min(whole.size(), kMostSplits) && !workshop.hurried(); ++i) {
      if (own.front().misfit < (i == 0 ? kSoundMisfit : kPoorMisfit)) break;
      if (std::vector<Seed> halves = split_seed(shot, whole[i]); gains(halves, own)) own = std::move(halves);
    }
    if (seeds.empty() || gains(own, seeds)) seeds = std::move(own);
    if (seeds.front().misfit < kSoundMisfit || workshop.hurried()) break;
  }
  return seeds;
}

/// Grows the best seeds a little, and the best of those as far as it goes. Their span leaves `starts`.
Reconstruction grow_best(const Reconstruction& shot, Starts& starts, Workshop& workshop) {
  constexpr std::size_t kMostRivals = 3;
  constexpr float kRivalMisfit = 1.3F;
  std::vector<Seed> seeds = find_seeds(shot, starts, workshop);
  const ViewSpan span{seeds.front().views.front().first, seeds.front().views.back().first};
  std::erase_if(starts.spans, [&](ViewSpan other) { return other.first == span.first; });
  std::erase_if(seeds, [worst = kRivalMisfit * seeds.front().misfit](const Seed& seed) { return seed.misfit > worst; });
  seeds.resize(std::min(seeds.size(), workshop.hurried() ? 1 : kMostRivals));
  const int last = static_cast<int>(shot.views.size()) - 1;
  const int reach = std::max(span.last - span.first, 8);
  std::optional<Reconstruction> best;
  for (const Seed& seed : seeds) {
    Reconstruction rival = plant(shot, seed, workshop);
    if (seeds.size() > 1) grow(rival, {std::max(span.first - reach, 0), std::min(span.last + reach, last)}, workshop);
    // A view that did not fit counts as one that missed by thrice as much.
    const auto cost = [&](const Reconstruction& map) {
      const auto views = static_cast<float>(map.registered_views().size());
      return map.misfit() * std::pow(3.0F, -views / static_cast<float>(span.last - span.first + 2 * reach));
    };
    workshop.log.add("solve", "a start from frames ", shot.views[span.first].frame, " to ", shot.views[span.last].frame,
                     " has a misfit of ", seed.misfit, ", and then ", rival.misfit(), " in ",
                     rival.registered_views().size(), " views, with a focal length of ", rival.lens.camera.fx, " px");
    if (!best || cost(rival) < cost(*best)) best = std::move(rival);
  }
  grow(*best, {0, last}, workshop);
  if (!workshop.hurried()) converge(*best, workshop.whole);
  return std::move(*best);
}

/// Keeps the longest run of views that fit, and returns the frames of those on either side.
std::array<ViewFrames, 2> crop(Reconstruction& map, const GrowthOptions& options) {
  ViewSpan kept{0, -1};
  for (int first = 0, id = 0; id < std::ssize(map.views); ++id) {
    if (!map.views[id].registered || !view_fits(map, id, options)) first = id + 1;
    if (id - first > kept.last - kept.first) kept = {first, id};
  }
  if (kept.last <= kept.first) {
    const std::vector<int> tried = map.registered_views();
    kept.first = tried[tried.size() / 2];
    kept.last = kept.first - 1;
  }
  std::array<ViewFrames, 2> rest;
  for (int id = 0; id < std::ssize(map.views); ++id) {
    if (id < kept.first || id > kept.last) rest.at(id < kept.first ? 0 : 1).push_back(map.views[id].frame);
  }
  map.views = {map.views.begin() + kept.first, map.views.begin() + kept.last + 1};
  for (ScenePoint& point : map.points) {
    std::erase_if(point.sightings,
                  [&](const Sighting& seen) { return seen.view < kept.first || seen.view > kept.last; });
    for (Sighting& seen : point.sightings) seen.view -= kept.first;
    if (point.sightings.size() < 2) point.sightings.clear();
  }
  map.index_points();
  return rest;
}

/// Takes a map of the same shot, if it holds more views or fits better.
void take_regrown(Reconstruction& map, Reconstruction anew, Workshop& workshop) {
  const std::size_t views = map.registered_views().size();
  const std::size_t new_views = anew.registered_views().size();
  // Where tracks are wrong, as on a road's repeating marks, a zoom that undoes the travel explains some of them.
  const float zoom_gain = anew.misfit() > kPoorMisfit ? 2 : workshop.options.models.zoom;
  const float least_gain = new_views > views ? 0.5F : (anew.model.zooms && !map.model.zooms ? zoom_gain : 1);
  const bool better = new_views >= views && least_gain * anew.misfit() < map.misfit();
  workshop.log.add("solve", better ? "took" : "refused", " a map that was grown anew",
                   anew.model.zooms ? " with a zoom" : "", ": it has ", new_views, " views for ", views,
                   ", and the misfit goes from ", map.misfit(), " to ", anew.misfit());
  if (!better) return;
  map = std::move(anew);
  try_richer_lenses(map, workshop);
}

/// A few views fit through many lenses, and may lead a map astray where the live one was right.
void try_regrowing_through(const BundleLens& lens, const Reconstruction& shot, const std::vector<ViewSpan>& spans,
                           Reconstruction& map, Workshop& workshop) {
  constexpr float kFar = 0.1F;  // Of the logarithm of the focal length.
  if (shot.model.focal_deviation == 0 || std::abs(std::log(map.lens.camera.fx / lens.camera.fx)) < kFar ||
      workshop.hurried())
    return;
  Reconstruction held = shot;
  held.model = {.focal_guess = shot.model.focal_guess};
  Starts starts{spans, {lens}};
  Reconstruction anew = grow_best(held, starts, workshop);
  anew.model = shot.model;
  converge(anew, workshop.whole);
  take_regrown(map, std::move(anew), workshop);
}

/// A map that grew with too poor a model may be bent, or may have stopped where the lens began to zoom. One that still
/// fits badly may have begun halfway between the scene and something that moves, so it is begun elsewhere.
Reconstruction grow_with_its_lens(const Reconstruction& shot, Starts untried, Workshop& workshop) {
  const std::vector<ViewSpan> spans = untried.spans;
  Reconstruction map = grow_best(shot, untried, workshop);
  const float before = map.misfit();
  try_richer_lenses(map, workshop);
  if (map.misfit() > kSoundMisfit) try_crop(map, workshop);

  const bool in_doubt = map.registered_views().size() < map.views.size() || map.misfit() > kPoorMisfit;
  const bool may_zoom = map.model.zooms || (in_doubt && map.model.focal_deviation > 0);
  if ((may_zoom || before >= workshop.options.models.regrowth * map.misfit()) && !workshop.hurried()) {
    Reconstruction richer = shot;
    richer.model = map.model;
    richer.model.zooms = may_zoom;
    Starts starts{spans, {map.lens}};
    take_regrown(map, grow_best(richer, starts, workshop), workshop);
  }
  try_regrowing_through(untried.lenses.back(), shot, spans, map, workshop);
  const auto is_suspect = [&] {
    return map.misfit() > (map.registered_views().size() < map.views.size() ? kPoorMisfit : kBadMisfit);
  };
  while (is_suspect() && !untried.spans.empty() && !workshop.hurried())
    take_regrown(map, grow_best(shot, untried, workshop), workshop);
  return map;
}

/// A few views fit well through any lens, so they can win as a seed and then not grow. The shot is then begun
/// elsewhere.
Reconstruction grow_shot(const Reconstruction& shot, const std::vector<BundleLens>& lenses, Workshop& workshop) {
  constexpr std::size_t kFewViews = 8;
  Starts starts{choose_seeds(workshop.frames, shot, workshop.options.growth), lenses};
  Reconstruction map = grow_with_its_lens(shot, starts, workshop);
  const std::size_t views = map.registered_views().size();
  if (views >= kFewViews || 2 * views >= shot.views.size() || workshop.hurried()) return map;
  std::erase_if(starts.spans, [&](ViewSpan span) { return map.views[span.first].registered; });
  if (!starts.spans.empty()) take_regrown(map, grow_with_its_lens(shot, starts, workshop), workshop);
  return map;
}

std::vector<Reconstruction> grow_maps(const ClipPrior& prior, Workshop& workshop, float share_of_work) {
  const ViewOptions& options = workshop.options.views;
  std::vector<ViewFrames> shots =
      select_views(workshop.frames, prior.camera, static_cast<TrackId>(prior.known.size()), options);
  std::vector<Reconstruction> maps;
  while (!shots.empty()) {
    const auto longest = std::ranges::max_element(shots, {}, frames_of);
    const ViewFrames views = std::move(*longest);
    shots.erase(longest);
    if (views.size() < 2) continue;
    workshop.begin_task(share_of_work * static_cast<float>(frames_of(views)) /
                        static_cast<float>(workshop.frames.size()));
    Reconstruction map = gather_shot(workshop.frames, views, {prior.camera}, options);
    map.model = prior.model();
    if (maps.empty()) {
      map = grow_shot(map, lenses_to_try(prior.camera, prior.unknowns.focal_deviation, prior.live), workshop);
    } else {
      map.model.radial_terms = 0;
      map.model.focal_guess = maps.front().lens.camera.fx;
      map.model.readout_x = maps.front().model.readout_x;
      map.model.readout_y = maps.front().model.readout_y;
      map = grow_shot(map, {maps.front().lens}, workshop);
    }
    for (ViewFrames& rest : crop(map, workshop.options.growth)) {
      if (!rest.empty()) shots.push_back(std::move(rest));
    }
    if (map.views.empty()) continue;
    // The first map gives the others its lens, so a scrap of a shot waits, and is grown again in its turn.
    const auto is_longer = [own = frames_of(view_frames(map))](const ViewFrames& shot) {
      return frames_of(shot) > own;
    };
    if (maps.empty() && std::ranges::any_of(shots, is_longer)) {
      shots.push_back(view_frames(map));
      continue;
    }
    workshop.log.add("solve", "frames ", map.views.front().frame, " to ", map.views.back().frame, " are a map of ",
                     map.views.size(), " views, with a misfit of ", map.misfit());
    if (!maps.empty()) adopt_lens(map, maps.front().lens, prior.unknowns.focal_deviation > 0, workshop);
    maps.push_back(std::move(map));
  }
  return maps;
}

void merge_all(std::vector<Reconstruction>& maps, Workshop& workshop) {
  constexpr std::size_t kMostHosts = 8;  // The longest maps, which the others may join. That keeps the time linear.
  for (std::size_t i = 0; i < std::min(maps.size(), kMostHosts); ++i) {
    for (std::size_t k = i + 1; k < maps.size() && !workshop.hurried(); ++k) {
      if (!merge_maps(maps[i], maps[k], workshop)) continue;
      maps.erase(maps.begin() + static_cast<std::ptrdiff_t>(k));
      k = i;
    }
  }
}

/// The first camera is the origin, and its typical point is one unit away.
void normalise_frame(Reconstruction& map) {
  const SceneView& first = map.views.front();
  const Sim3 new_from_old = inverse(Sim3::of(first.world_from_camera, 1 / first.inverse_depth));
  map.transform(std::vector<std::optional<Sim3>>(map.views.size(), new_from_old));
}

/// Returns whether the target's lens is kept.
bool share_lens(Reconstruction& scene, Reconstruction& target, Workshop& workshop) {
  Reconstruction scene_follows = scene;
  Reconstruction target_follows = target;
  adopt_lens(scene_follows, target.lens, false, workshop);
  adopt_lens(target_follows, scene.lens, false, workshop);
  const float scene_loses = scene_follows.misfit() / scene.misfit();
  const float target_loses = target_follows.misfit() / target.misfit();
  const bool target_tells = target.model.focal_deviation > 0;
  const bool leads = target_tells != (scene.model.focal_deviation > 0) ? target_tells : scene_loses < target_loses;
  workshop.log.add("solve", "kept the lens of the ", leads ? "target" : "scene",
                   ": the other's would raise the misfit of the scene by a factor of ", scene_loses,
                   ", or the target's by ", target_loses);
  (leads ? scene : target) = std::move(leads ? scene_follows : target_follows);
  return leads;
}

/// With all points.
void polish(Reconstruction& map, Workshop& workshop) {
  constexpr float kSettledZoom = 1e-3F;
  constexpr float kTolerance = 2e-4F;
  const std::vector<int> views = map.registered_views();
  const std::vector<int> points = map.points_of(views, false);
  map.model.zoom_at_rest = kSettledZoom;
  if (!workshop.hurried()) {
    refine(map, workshop.whole, 2, false);
    adjust(map, workshop.whole, {.views = views, .only_key = false, .tolerance = kTolerance});
  }
  triangulate(map, points);
  reweigh(map, views, points, true);
}

/// A wrong focal length may have bent the map, or reversed its depths, beyond what an adjustment undoes.
Reconstruction with_free_focal(const Reconstruction& map, Workshop& workshop) {
  if (map.misfit() < kPoorMisfit || map.holds_points()) return map;
  const ViewFrames frames = view_frames(map);
  Reconstruction shot = gather_shot(workshop.frames, frames, map.lens, workshop.options.views);
  shot.model = map.model;
  shot.model.focal_deviation = CameraModel::kOpenMind;
  Starts starts{choose_seeds(workshop.frames, shot, workshop.options.growth), {map.lens}};
  Reconstruction anew = grow_best(shot, starts, workshop);
  return anew.registered_views().size() == frames.size() && anew.misfit() < map.misfit() ? anew : map;
}

/// By the longest map, and by the target.
void settle_lens(ClipSolution& solution, const ClipPrior& prior, Workshop& workshop) {
  Reconstruction* scene = solution.maps.empty() ? nullptr : &solution.maps.front();
  if (scene != nullptr) {
    try_crop(*scene, workshop);
    try_plainer_lenses(*scene, workshop);
  }
  solution.target_leads = solution.target && (scene == nullptr || share_lens(*scene, *solution.target, workshop));
  if (scene != nullptr) polish(*scene, workshop);
  const Reconstruction* leader = solution.target_leads && solution.target ? &*solution.target : scene;
  if (leader == nullptr) return;
  solution.has_lens = true;
  solution.lens = leader->lens;
  solution.focal_told = leader->model.focal_deviation > 0;
  if (solution.target) solution.target->lens = solution.lens;
  if (prior.unknowns.focal_deviation > 0 || workshop.hurried()) return;
  if (scene != nullptr)
    solution.contradicting_focal =
        contradicting_focal(*scene, with_free_focal(*scene, workshop), workshop.options.models, workshop);
  if (solution.target && !solution.contradicting_focal)
    solution.contradicting_focal =
        contradicting_focal(*solution.target, *solution.target, workshop.options.target_models, workshop);
}

}  // namespace

ClipSolution solve_clip(const ClipPrior& prior, std::optional<Reconstruction> target, Workshop& workshop) {
  constexpr float kGrowing = 0.6F;  // Of the work.
  ClipSolution solution{.target = std::move(target), .maps = grow_maps(prior, workshop, kGrowing)};
  solution.frames.resize(workshop.frames.size());
  std::vector<Reconstruction>& maps = solution.maps;
  merge_all(maps, workshop);
  if (maps.empty()) settle_lens(solution, prior, workshop);
  for (int index = 0; index < std::ssize(maps); ++index) {
    Reconstruction& map = maps[index];
    workshop.begin_task((1 - kGrowing) / static_cast<float>(maps.size()));
    if (index > 0) adopt_lens(map, solution.lens, prior.unknowns.focal_deviation > 0, workshop);
    join_tracks(map, workshop);
    workshop.report(0.3F);
    const BundleLens lens = index == 0 ? BundleLens{prior.live, map.lens.readout} : map.lens;
    const bool controlled = hold_control_points(map, prior.known, lens, workshop);
    if (controlled && index == 0) try_richer_lenses(map, workshop);
    if (!controlled) try_pan(map, prior.live, workshop);
    workshop.report(0.5F);
    index == 0 ? settle_lens(solution, prior, workshop) : polish(map, workshop);
    workshop.report(0.9F);
    if (!controlled) normalise_frame(map);
    localise_frames(map, index, workshop, solution.frames);
    workshop.report(1);
  }
  solution.hurried = workshop.hurried();
  return solution;
}

}  // namespace orrery
