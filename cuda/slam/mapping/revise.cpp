#include "slam/mapping/revise.hpp"

#include <algorithm>

#include "camera/focal_scale.hpp"
#include "reconstruction/choose_model.hpp"
#include "reconstruction/grow.hpp"

namespace orrery {
namespace {

/// From the oldest view that shares enough with the newest.
ViewSpan newest_span(const Reconstruction& part, std::size_t min_shared) {
  const int last = static_cast<int>(part.views.size()) - 1;
  const std::vector<int>& own = part.views.back().points;
  const auto shares_enough = [&](int id) {
    const auto shared = std::ranges::count_if(own, [&](int i) { return part.points[i].seen_in(id) != nullptr; });
    return static_cast<std::size_t>(shared) >= std::max(min_shared, own.size() / 3);
  };
  int first = 0;
  while (first < last && !shares_enough(first)) ++first;
  return {first, last};
}

/// In the part's own frame, as far as its earliest view tells that.
Reconstruction grown_from(const Reconstruction& part, const Seed& seed, Workshop& workshop) {
  Reconstruction bare = part;
  bare.noise = Reconstruction{}.noise;
  for (SceneView& view : bare.views) view.registered = false;
  for (ScenePoint& point : bare.points) {
    point.placed = point.has_depth = false;
    point.trust = 1;
  }
  Reconstruction grown = plant(std::move(bare), seed, workshop);
  grow(grown, {0, static_cast<int>(part.views.size()) - 1}, workshop);
  const int first = grown.registered_views().front();
  const auto frame_of = [](const SceneView& view) { return Sim3::of(view.world_from_camera, 1 / view.inverse_depth); };
  grown.transform(std::vector<std::optional<Sim3>>(
      part.views.size(), frame_of(part.views[first]) * inverse(frame_of(grown.views[first]))));
  return grown;
}

std::vector<BundleLens> lenses_for(const Reconstruction& part, const Camera& guess) {
  if (part.model.focal_deviation == 0) return {part.lens};
  std::vector<BundleLens> lenses = lenses_to_try(guess, part.model.focal_deviation, part.lens.camera);
  lenses.back() = part.lens;
  for (BundleLens& lens : lenses) lens.readout = part.lens.readout;
  return lenses;
}

bool is_sound(const Reconstruction& part, const Camera& guess) {
  const Camera& camera = part.lens.camera;
  const float scale = guess.fx / camera.fx;
  return clamp_focal_scale(scale) == scale && (part.model.radial_terms == 0 || !folds_in_frame(camera));
}

}  // namespace

std::optional<Reconstruction> Reviser::with_travel(const Reconstruction& part) const {
  constexpr float kCalibrationDeviation = 0.03F;  // Relative. Even a given focal length may be that far off.
  constexpr float kLongLensDeviation = 2;
  const auto refuse = [&](const auto&... cause) {
    log_.add("mapping", "keyframe ", part.views.back().frame, " gives no depth: ", cause...);
    return std::nullopt;
  };
  const ViewSpan span = newest_span(part, options_.min_shared);
  if (span.first == span.last) return refuse("no earlier one shares enough landmarks with it");
  // A wrong lens or a rolling shutter must not pass for parallax.
  Reconstruction turning = part;
  turning.model.travels = false;
  turning.model.readout_x = turning.model.readout_y = true;
  if (part.model.focal_deviation == 0) {
    turning.model.focal_guess = part.lens.camera.fx;
    turning.model.focal_deviation = kCalibrationDeviation;
  }
  Seed pan = solve_seeds(turning, span, {part.lens}, true).front();
  bool may_slide = false;
  if (pan.lens.camera.fx > options_.long_lens * turning.model.focal_guess) {
    Reconstruction freer = turning;  // The guess holds a long lens back.
    freer.model.focal_guess = pan.lens.camera.fx;
    freer.model.focal_deviation = kLongLensDeviation;
    pan = solve_seeds(freer, span, {pan.lens}, true).front();
    turning.lens = pan.lens;
    may_slide = may_be_slide(turning, pan.misfit, [&](const BundleLens& held) {
      return solve_seeds(turning, span, {held}, false).front().misfit;
    });
  }
  const float flow_px = pan.lens.camera.fx * angle_between(pan.views.front().second.world_from_camera.rotation,
                                                           pan.views.back().second.world_from_camera.rotation);
  if (pan.misfit < options_.sound_pan && (!may_slide || flow_px < options_.min_slide * diagonal(guess_)))
    return refuse("a rotation has a misfit of ", pan.misfit);
  std::vector<BundleLens> lenses;
  if (part.model.focal_deviation > 0) lenses.push_back({guess_});
  // The lens that a slide was taken for a pan through would leave it one.
  if (!may_slide || lenses.empty()) lenses.push_back(part.lens);
  const Seed seed = solve_seeds(part, span, lenses, true).front();
  if (seed.misfit * (may_slide ? 1 : options_.travel_gain) > pan.misfit)
    return refuse("a rotation has a misfit of ", pan.misfit, ", and travel one of ", seed.misfit);
  Reconstruction grown = grown_from(part, seed, workshop_);
  if (!is_sound(grown, guess_)) return refuse("no lens could be like the one that it needs");
  log_.add("mapping", "keyframes ", part.views[span.first].frame, " to ", part.views.back().frame,
           " give depth: a rotation has a misfit of ", pan.misfit, ", and travel one of ", seed.misfit,
           " with a focal length of ", grown.lens.camera.fx, " px");
  return grown;
}

std::optional<Reconstruction> Reviser::reviewed(const Reconstruction& part, bool young, float least_gain,
                                                bool may_zoom) const {
  Reconstruction held = part;
  Reconstruction best;
  std::optional<Reconstruction> grown;
  in_parallel({
      [&] {
        const ViewSpan span = newest_span(part, options_.min_shared);
        if (!young || part.holds_points() || span.first == span.last) return;
        grown = grown_from(part, solve_seeds(part, span, lenses_for(part, guess_), true).front(), workshop_);
        refine(*grown, workshop_.whole, 1);
      },
      [&] {
        CpuExecutor host(host_pool());
        BundleAdjuster adjuster(host);
        held.model = {.zooms = part.model.zooms};
        refine(held, adjuster, 1);
        best = held;
        best.model = part.model;
        refine(best, adjuster, 2);
      },
  });
  const bool anew = grown && grown->registered_views().size() == part.views.size() && is_sound(*grown, guess_) &&
                    options_.regrowth_gain * grown->misfit() < best.misfit();
  if (anew) best = std::move(*grown);
  try_shutter_and_fisheye(best, workshop_);
  const bool may_be_cropped = part.views.size() >= options_.min_keyframes_for_crop;
  if (may_be_cropped) try_crop(best, workshop_);
  constexpr float kSoundMisfit = 1.8F;
  if (best.model.zooms || (may_zoom && best.misfit() > kSoundMisfit)) {
    Reconstruction other = best.model.zooms ? without_zoom(best) : best;
    other.model.zooms = !best.model.zooms;
    refine(other, workshop_.whole, 1);
    if (may_be_cropped && best.model.zooms) try_crop(other, workshop_);  // A crop passes for a zoom.
    const float gain = best.misfit() / other.misfit();
    if (gain > (other.model.zooms ? options_.zoom_gain : 1 / options_.kept_zoom_gain)) {
      log_.add("mapping", other.model.zooms ? "took" : "dropped", " a zoom: the misfit goes from ", best.misfit(),
               " to ", other.misfit());
      best = std::move(other);
    }
  }
  const bool taken =
      (least_gain * best.misfit() < held.misfit() || best.model.zooms != part.model.zooms) && is_sound(best, guess_);
  // The next review will refuse a small gain, so this one must reach the minimum.
  if (taken) adjust(best, workshop_.whole, {.views = best.registered_views(), .max_steps = 20, .tolerance = 2e-5F});
  log_.add("mapping", taken ? "took " : "refused ", anew ? "a map that was grown anew" : "a new fit of the lens",
           ", with a focal length of ", best.lens.camera.fx, " px: the misfit of ", part.views.size(),
           " keyframes goes from ", held.misfit(), " to ", best.misfit());
  return taken ? std::optional(std::move(best)) : std::nullopt;
}

std::optional<Reconstruction> Reviser::repaired(const Reconstruction& part, const std::vector<int>& views,
                                                bool may_zoom) const {
  const int newest = views.back();
  Reconstruction rival = part;
  if (may_zoom && !part.model.zooms) {
    rival.model.zooms = true;
    const std::vector<int> points = rival.points_of(views, true);
    for (int round = 0; round < 2; ++round) {
      adjust(rival, workshop_.local, {.views = views, .lens = false});
      reweigh(rival, views, points, false);
    }
    const bool taken = options_.zoom_gain * rival.view_misfit(newest) < part.view_misfit(newest);
    log_.add("mapping", taken ? "took" : "refused", " a zoom of ", rival.views[newest].zoom,
             ": the misfit of keyframe ", part.views[newest].frame, " goes from ", part.view_misfit(newest), " to ",
             rival.view_misfit(newest));
    if (taken) return rival;
    rival = part;
  }
  if (part.holds_points() || !reseed(rival, newest, 1, workshop_)) return std::nullopt;
  log_.add("mapping", "solved the keyframes up to ", part.views[newest].frame, " afresh: its misfit goes from ",
           part.view_misfit(newest), " to ", rival.view_misfit(newest));
  return rival;
}

}  // namespace orrery
