#include "reconstruction/choose_model.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "math/samples.hpp"
#include "optim/least_squares.hpp"
#include "reconstruction/fitting.hpp"

namespace orrery {
namespace {

/// Refines the rival, and takes it if the misfit falls by more than `least_gain`, which may be below one.
bool take_if_better(Reconstruction& map, Reconstruction rival, float least_gain, const char* name, Workshop& workshop) {
  workshop.report(0);
  if (workshop.hurried()) return false;
  const float misfit = map.misfit();
  refine(rival, workshop.whole, 1);
  // One that is still far from its mark seldom reaches it.
  if (misfit / rival.misfit() > (least_gain > 1 ? std::cbrt(least_gain) : 0.9F * least_gain))
    converge(rival, workshop.whole);
  const Camera& camera = rival.lens.camera;
  const float gain = misfit / rival.misfit();
  const bool sound = rival.model.radial_terms == 0 || !folds_in_frame(camera) || folds_in_frame(map.lens.camera);
  const bool taken = gain > least_gain && sound;
  workshop.log.add("solve", taken ? "took " : "refused ", name, ", with a focal length of ", camera.fx,
                   " px: the misfit goes from ", misfit, " to ", misfit / gain);
  if (taken) map = std::move(rival);
  return taken;
}

bool is_centred(const Camera& camera) { return norm(lens_shift(camera)) < 1; }

/// The fisheye that is nearest this lens, as far out as both make sense.
Lens as_fisheye(const Camera& camera) {
  constexpr int kSamples = 16;
  const float reach = 0.4F * diagonal(camera) / camera.fx;
  NormalEquations<2> equations{};
  for (int i = 1; i <= kSamples; ++i) {
    const float radius = reach * static_cast<float>(i) / kSamples;
    const float angle = std::atan(norm(camera.lens.undistort({radius, 0})));
    equations.add({angle * square(angle), angle * square(square(angle))}, radius - angle, 1);
  }
  equations.add({0, 1}, 0, 1e-3F);
  const std::array<float, 2> terms = Factorisation<2>(equations).solve(equations.right);
  return Lens::of(FisheyeLens{terms[0], terms[1], 0, 0});
}

/// Each view is turned to suit those before it, since its travel may have stood in for a turn.
Reconstruction as_pan(const Reconstruction& map, const BundleLens& lens, bool zooms) {
  Reconstruction pan = map;
  pan.lens = lens;
  pan.model.travels = false;
  pan.model.zooms = zooms;
  for (ScenePoint& point : pan.points) point.placed = false;
  for (SceneView& view : pan.views) view.registered = false;
  for (int id = 0; id < std::ssize(pan.views); ++id) {
    SceneView& view = pan.views[id];
    view.world_from_camera.translation = {};
    if (id > 0) {
      const Mat3 rotation = pan.views[id - 1].world_from_camera.rotation *
                            transpose(map.views[id - 1].world_from_camera.rotation) * view.world_from_camera.rotation;
      static_cast<BundleView&>(view) = resect(lens, {{rotation, {}}, zooms ? pan.views[id - 1].zoom : view.zoom},
                                              correspondences(pan, id), view_freedom(pan), 4);
    }
    view.registered = true;
    std::vector<int> fresh = pan.points_of({id}, true);
    std::erase_if(fresh, [&](int i) { return pan.points[i].placed; });
    triangulate(pan, fresh);
  }
  return pan;
}

/// Whether a pan fits much better than it did without its zoom, which is too slight for anyone to have made.
bool hides_advance(const Reconstruction& pan, float fixed_misfit) {
  constexpr float kGain = 1.2F;
  constexpr float kSlight = 1.1F;
  const auto [least, most] = std::ranges::minmax(pan.views, {}, &SceneView::zoom);
  return std::isfinite(fixed_misfit) && kGain * pan.misfit() < fixed_misfit && most.zoom < kSlight * least.zoom;
}

void try_readout(Reconstruction& map, Workshop& workshop) {
  Reconstruction rival = map;
  rival.model.readout_x = rival.model.readout_y = true;
  adjust(rival, workshop.whole, {.views = rival.registered_views(), .max_steps = 3});
  // Rows or columns, as the phone was held.
  Vec2& readout = rival.lens.readout;
  rival.model.readout_x = std::abs(readout.x) > std::abs(readout.y);
  rival.model.readout_y = !rival.model.readout_x;
  (rival.model.readout_x ? readout.y : readout.x) = 0;
  take_if_better(map, std::move(rival), workshop.options.models.readout, "a rolling shutter", workshop);
}

/// Holds the focal length as a guess, the first one if that fits, if one that is far from the fitted one fits as well.
/// The covariance does not show that: a slide tells no focal length, but the drift of its tracks seems to.
void try_guessed_focal(Reconstruction& map, Workshop& workshop) {
  constexpr float kFar = 0.25F;  // Of the logarithm.
  constexpr float kTight = 1e-3F;
  const float guess = map.model.focal_guess;
  if (map.model.focal_deviation == 0 || map.model.zooms) return;
  const auto pulled_to = [&](float focal) {
    Reconstruction rival = map;
    rival.model.focal_guess = focal;
    rival.model.focal_deviation = kTight;
    return rival;
  };
  const float least_gain = 1 / workshop.options.models.focal;
  const float offset = std::log(guess / map.lens.camera.fx);
  const auto is_told = [&] {
    Reconstruction probe = map;
    return !take_if_better(probe, pulled_to(map.lens.camera.fx * std::exp(std::copysign(kFar, offset))), least_gain,
                           "a far focal length, as a test", workshop);
  };
  const bool near = std::abs(offset) < kFar;
  if (near && is_told()) return;
  if (take_if_better(map, pulled_to(guess), least_gain, "the guessed focal length", workshop)) {
    map.lens.camera = map.lens.zoomed(guess / map.lens.camera.fx);
  } else if (near || is_told()) {
    return;
  }
  map.model.focal_deviation = 0;
}

void try_zoom(Reconstruction& map, Workshop& workshop) {
  if (map.model.focal_deviation == 0 || map.model.zooms) return;
  Reconstruction rival = map;
  rival.model.zooms = true;
  take_if_better(map, std::move(rival), workshop.options.models.zoom, "a zoom", workshop);
}

}  // namespace

Reconstruction without_zoom(Reconstruction map) {
  std::vector<float> zooms;
  zooms.reserve(map.views.size());
  for (SceneView& view : map.views) zooms.push_back(std::exchange(view.zoom, 1.0F));
  map.lens.camera = map.lens.zoomed(median(std::move(zooms)));
  map.model.zooms = false;
  return map;
}

void try_crop(Reconstruction& map, Workshop& workshop) {
  if (map.model.radial_terms == 0) return;
  Reconstruction rival = map;
  rival.model.frees_centre = true;
  const float least_gain = is_centred(map.lens.camera) ? workshop.options.models.centre : 1;
  if (!take_if_better(map, std::move(rival), least_gain, "a principal point off centre", workshop)) return;
  map.model.frees_centre = false;
  converge(map, workshop.whole);
}

void try_plainer_lenses(Reconstruction& map, Workshop& workshop) {
  const ModelOptions& options = workshop.options.models;
  if (map.model.zooms && map.model.focal_deviation > 0)
    take_if_better(map, without_zoom(map), 1 / options.zoom, "a fixed focal length", workshop);
  if (map.model.radial_terms > 0 && !is_centred(map.lens.camera)) {
    Reconstruction rival = map;
    const Vec2 middle = middle_of(map.lens.camera);
    rival.lens.camera.cx = middle.x;
    rival.lens.camera.cy = middle.y;
    take_if_better(map, std::move(rival), 1 / options.centre, "a principal point at the centre", workshop);
  }
  if (map.model.readout_x || map.model.readout_y) {
    Reconstruction rival = map;
    rival.model.readout_x = rival.model.readout_y = false;
    rival.lens.readout = {};
    take_if_better(map, std::move(rival), 1 / options.readout, "a global shutter", workshop);
  }
  for (int terms = 0; terms < map.model.radial_terms && !map.lens.camera.lens.is_fisheye; ++terms) {
    Reconstruction rival = map;
    rival.model.radial_terms = terms;
    rival.lens.camera.lens = terms == 0 ? Lens{} : Lens{.k1 = map.lens.camera.lens.k1}.with_fold();
    take_if_better(map, std::move(rival), 1 / options.distortion,
                   terms == 0 ? "a lens without distortion" : "a lens with k1 alone", workshop);
  }
  try_guessed_focal(map, workshop);
}

void try_shutter_and_fisheye(Reconstruction& map, Workshop& workshop) {
  constexpr float kBarrel = -0.02F;  // The share by which the lens draws the frame's edge in.
  constexpr float kSlight = 0.008F;  // Seconds. Such a readout may be noise, along the wrong axis.
  if (norm(map.lens.readout) < kSlight) try_readout(map, workshop);
  const Camera& camera = map.lens.camera;
  const float edge = 0.4F * diagonal(camera) / camera.fx;
  if (map.model.radial_terms > 0 && !camera.lens.is_fisheye &&
      camera.lens.distort({edge, 0}).x < (1 + kBarrel) * edge) {
    Reconstruction rival = map;
    rival.lens.camera.lens = as_fisheye(camera);
    take_if_better(map, std::move(rival), workshop.options.models.fisheye, "a fisheye", workshop);
  }
}

void try_richer_lenses(Reconstruction& map, Workshop& workshop) {
  if (workshop.hurried()) return;
  try_shutter_and_fisheye(map, workshop);
  try_zoom(map, workshop);
}

bool may_be_slide(const Reconstruction& pan, float misfit,
                  const std::function<float(const BundleLens&)>& misfit_through) {
  constexpr float kEndless = 12;  // Times the guess.
  constexpr float kAsLow = 1.05F;
  if (2 * pan.lens.camera.fx > kEndless * pan.model.focal_guess) return true;
  BundleLens endless{pan.lens.zoomed(kEndless * pan.model.focal_guess / pan.lens.camera.fx), pan.lens.readout};
  endless.camera.lens = {};
  return misfit_through(endless) < kAsLow * misfit;
}

void try_pan(Reconstruction& map, const Camera& live, Workshop& workshop) {
  constexpr float kLongLens = 2.5F;
  constexpr float kOtherLens = 0.15F;  // Of the logarithm of the focal length.
  float best_misfit = std::numeric_limits<float>::infinity();
  const auto take = [&](const BundleLens& lens, bool zooms, const char* name) {
    if (!map.model.travels || workshop.hurried()) return false;
    Reconstruction rival = as_pan(map, lens, zooms);
    refine(rival, workshop.whole, 1);
    const auto misfit_through = [&](const BundleLens& held) {
      Reconstruction other = as_pan(map, held, zooms);
      other.model = {.zooms = zooms, .travels = false};
      refine(other, workshop.whole, 1);
      return other.misfit();
    };
    const bool may_advance = zooms && hides_advance(rival, best_misfit);
    best_misfit = std::min(best_misfit, rival.misfit());
    // One that may be travel must fit all the better.
    const bool may_slide =
        rival.lens.camera.fx > kLongLens * map.model.focal_guess && may_be_slide(rival, rival.misfit(), misfit_through);
    const float least_gain = may_slide || may_advance ? 0.98F : 1 / workshop.options.models.travel;
    if (map.misfit() / rival.misfit() > 0.6F * least_gain)
      return take_if_better(map, std::move(rival), least_gain, name, workshop);
    workshop.log.add("solve", "refused ", name, ": the misfit goes from ", map.misfit(), " to ", rival.misfit());
    return false;
  };
  if (take(map.lens, map.model.zooms, "a pan") || map.model.focal_deviation == 0) return;
  // Travel through a lens that is far off can pass for a pan, which does not find its own lens from there.
  if (std::abs(std::log(live.fx / map.lens.camera.fx)) > kOtherLens &&
      take({live, map.lens.readout}, false, "a pan through the live lens"))
    return;
  // A zoom passes for a move ahead, through a lens that is bent to suit.
  BundleLens guess{map.lens.zoomed(map.model.focal_guess / map.lens.camera.fx), map.lens.readout};
  if (map.model.radial_terms > 0) guess.camera.lens = {};
  if (take(guess, true, "a pan that zooms")) try_richer_lenses(map, workshop);
}

void adopt_lens(Reconstruction& map, const BundleLens& lens, bool focal_may_differ, Workshop& workshop) {
  constexpr float kOtherCamera = 0.3F;  // The deviation of its focal length.
  // The views' own focal lengths, as zooms of that lens.
  const auto fold = [&](Reconstruction& own) {
    for (SceneView& view : own.views) view.zoom *= own.lens.camera.fx / lens.camera.fx;
    own.lens = lens;
    own.model = {lens.camera.fx, 0, 0, false, false, own.model.zooms, own.model.zoom_at_rest, own.model.travels};
  };
  fold(map);
  Reconstruction own = map;
  own.model.focal_deviation = kOtherCamera;
  if (map.model.zooms) {
    converge(own, workshop.whole);
    if (focal_may_differ) try_plainer_lenses(own, workshop);
    fold(map = std::move(own));
    if (map.model.zooms) return;
    own = map;
    own.model.focal_deviation = kOtherCamera;
  }
  const float first_zoom = map.views.front().zoom;
  for (SceneView& view : map.views) view.zoom /= first_zoom;
  converge(map, workshop.whole);
  if (focal_may_differ &&
      take_if_better(map, std::move(own), workshop.options.models.own_focal, "another lens for a shot", workshop))
    fold(map);
}

std::optional<float> contradicting_focal(const Reconstruction& map, Reconstruction rival, const ModelOptions& options,
                                         Workshop& workshop) {
  rival.model.focal_deviation = CameraModel::kOpenMind;
  converge(rival, workshop.whole);
  const float miss = std::abs(std::log(rival.lens.camera.fx / map.lens.camera.fx));
  workshop.log.add("solve", "a free focal length would be ", rival.lens.camera.fx, " px: the misfit goes from ",
                   map.misfit(), " to ", rival.misfit());
  if (miss < options.max_focal_miss || map.misfit() < options.contradiction * rival.misfit()) return std::nullopt;
  return rival.lens.camera.fx;
}

}  // namespace orrery
