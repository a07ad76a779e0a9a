#include "slam/mapping/local_mapper.hpp"

#include <algorithm>
#include <utility>

#include "math/samples.hpp"
#include "reconstruction/fitting.hpp"
#include "slam/mapping/excerpt.hpp"
#include "slam/mapping/relocalise_landmarks.hpp"

namespace orrery {
namespace {

/// A robust estimate of what a keyframe's landmarks miss by, over their stated noise. Nothing if it has too few that
/// others saw too.
std::optional<float> measure_noise(const SparseMap& map, int keyframe) {
  constexpr std::size_t kLeast = 20;
  constexpr float kMedianMiss = 1.18F;  // Of a normal error in two dimensions, in deviations.
  std::vector<float> misses;
  for (const LandmarkId id : map.keyframes.at(keyframe).landmarks) {
    const Landmark& landmark = map.landmarks.at(id);
    const Observation& observation = *landmark.observed_in(keyframe);
    if (landmark.observations.size() > 2 && landmark.point.known)
      misses.push_back(norm(map.miss(landmark, observation)) / observation.seen.noise_px.rms());
  }
  if (misses.size() < kLeast) return std::nullopt;
  return clamp(median(std::move(misses)) / kMedianMiss, 0.5F, 5.0F);
}

/// Finds the level, by the landmarks of the newest keyframe.
void survey(const SparseMap& map, bool wants_spot, MapUpdate& update) {
  constexpr std::size_t kViews = 40;
  constexpr std::size_t kLeastPoints = 60;
  constexpr std::size_t kPatience = 12;  // Keyframes, after which a model stands on whatever there is.
  const KeyframePose& newest = map.pose(map.newest());
  const std::vector<int> submap = map.keyframes_of(newest.submap);
  std::vector<BundleView> views;
  for (const int id : thinned(submap, kViews)) views.push_back({map.pose(id).rigid(), map.pose(id).zoom});
  std::vector<LevelPoint> points;
  for (const LandmarkId id : map.keyframes.at(map.newest()).landmarks) {
    const Landmark& landmark = map.landmarks.at(id);
    if (landmark.well_seen() &&
        landmark.point.baseline * landmark.point.inverse_depth > 2 * InverseDepthPoint::kKnownParallax)
      points.push_back({landmark.point.position(), 1 / landmark.point.inverse_depth_to(newest.centre())});
  }
  if (points.size() < kLeastPoints) return;
  const Level& level = update.level.emplace(find_level(views, points));
  if (wants_spot && (level.floor || submap.size() >= kPatience))
    update.spot = choose_spot(level, map.lens, std::span(views).last(1), points);
}

/// A target's camera has none.
bool may_zoom(const MappingTask& task) { return !task.request.shared && task.request.freedom.focal_deviation > 0; }

std::vector<int> last_of(std::vector<int> ids, std::size_t most) {
  if (ids.size() > most) ids.erase(ids.begin(), ids.end() - static_cast<std::ptrdiff_t>(most));
  return ids;
}

}  // namespace

LocalMapper::LocalMapper(SparseMap& map, const MappingOptions& options, std::uint64_t seed)
    : map_(map), options_(options), recogniser_(options.loop, seed) {
  if (map.saved) finder_.emplace(*map.saved, options.saved, seed, workshop_);
}

MapUpdate LocalMapper::run(const MappingTask& task) {
  if (!has_depth_ || task.request.shared) map_.lens.camera = task.camera;
  for (const NewKeyframe& fresh : task.keyframes) {
    map_.insert(fresh);
    if (!fresh.stale_points) continue;
    Reconstruction part = excerpt(map_, {fresh.id}, Neighbours::kIncluded, 0);
    const std::vector<int> own = views_of(part, {fresh.id});
    take(std::move(part), own);
  }
  const MapKeyframe& newest = map_.keyframes.at(map_.newest());
  const KeyframePose before = newest.pose;
  MapUpdate update{.keyframe = map_.newest(), .submap = before.submap, .log = DecisionLog(task.logs)};
  // A keyframe that was taken while the saved map was being found has none of its points, and would pull away from it.
  const bool is_stale = just_found_saved_ && !map_.rests_on_saved(newest.landmarks);
  if (!task.keyframes.empty() && !is_stale) map_newest(task, update);
  if (task.seeks_saved) seek_saved(task, task.keyframes.empty() ? task.map_from_camera : newest.pose.rigid(), update);
  just_found_saved_ = update.found_saved;
  update.correction = newest.pose.map_from_camera * inverse(before.map_from_camera);
  update.zoom_correction = newest.pose.zoom / before.zoom;
  update.calibration = {task.request, travel_.travel()};
  if (has_depth_ && map_.lens.terms() != BundleLens{task.camera, map_.lens.readout}.terms())
    update.calibration.camera = map_.lens.camera;
  const std::vector<LandmarkId>& followed = update.closed_loop ? newest.landmarks : task.followed;
  in_parallel({
      [&] { update.relocalised = landmarks_to_relocalise(map_, followed, update.correction * task.map_from_camera); },
      [&] {
        if (!task.keyframes.empty() && newest.pose.has_position()) survey(map_, task.wants_spot, update);
      },
      [&] { update.cloud = make_cloud(map_, newest.pose.submap); },
  });
  return update;
}

void LocalMapper::map_newest(const MappingTask& task, MapUpdate& update) {
  DecisionLog& log = update.log;
  map_.take_looks(*task.features);
  const Reviser reviser(options_.revision, task.request.freedom.guess, workshop_, log);
  if (map_.pose(update.keyframe).has_position()) {
    update.restructured = adjust_window(&reviser, may_zoom(task));
    travel_.judge(map_, map_.keyframes_of(update.submap), options_.travel);
    update.calibrated = review(task, reviser);
  } else {
    update.restructured = initialise(task, reviser);
  }
  const bool may_drift = !map_.rests_on_saved(map_.keyframes.at(update.keyframe).landmarks);
  if (const std::optional<Loop> loop = may_drift ? recogniser_.find_loop(map_, *task.features, log) : std::nullopt) {
    close_loop(map_, *loop);
    update.closed_loop = true;
  } else if (may_drift && task.scale > 0) {
    update.closed_loop = close_loop_by_target(map_, task.scale, options_.loop, options_.alignment, log);
  }
  if (update.closed_loop) adjust_window(nullptr, false);
  update.full = map_.keep_within(options_.capacity);
  if (update.full) log.add("mapping", "thinned the map to ", map_.keyframes.size(), " keyframes: it is full");
}

void LocalMapper::seek_saved(const MappingTask& task, const Rigid& map_from_camera, MapUpdate& update) {
  const int newest = map_.newest();
  // The lens of a pan or of a young map may be far off.
  const CameraFreedom& freedom = task.request.freedom;
  const bool calibrates = !has_found_saved_ && freedom.calibrates() && calibrated_at_ < options_.max_young_keyframes;
  const Camera camera = calibrates ? freedom.guess : map_.lens.zoomed(map_.pose(newest).zoom);
  const CameraModel model =
      calibrates ? CameraModel{camera.fx, freedom.focal_deviation, freedom.radial ? 1 : 0} : CameraModel{};
  const std::optional<SavedPlace> place =
      finder_ ? finder_->find(*task.features, camera, model, update.log) : std::nullopt;
  if (!place) return;
  // In other light the descriptors may fit where the patches do not.
  const auto is_expected = [&](const PointMatch& match) {
    return SavedPlace{map_from_camera, camera}.shows(match, options_.saved.max_error * diagonal(camera));
  };
  if (map_.in_saved_frame(newest) &&
      2 * std::ranges::count_if(place->matches, is_expected) > std::ssize(place->matches))
    return;

  const Rigid& pose = place->map_from_camera;
  move_to_saved_frame(map_, Sim3::of(pose, relative_scale(map_, place->matches, pose.translation)) *
                                inverse(Sim3::of(map_from_camera)));
  // Their depths rest on another lens or on drift, and would outvote the saved points.
  for (const LandmarkId id : std::vector(map_.keyframes.at(newest).landmarks)) map_.forget_landmark(id);
  for (const LandmarkId id : task.followed) map_.forget_landmark(id);
  if (calibrates) {
    map_.lens = {place->camera};
    map_.zooms = false;
    map_.pose(newest).zoom = 1;
  }
  if (!has_found_saved_) calibrated_at_ = reviewed_at_ = 0;
  has_found_saved_ = has_depth_ = true;
  usual_misfit_.reset();
  travel_.note_known_points();
  update.found_saved = update.restructured = update.closed_loop = true;
}

CameraModel LocalMapper::model_for(const MappingTask& task, std::size_t keyframes) const {
  const CameraFreedom& freedom = task.request.freedom;
  CameraModel model{.zooms = map_.zooms};
  // The camera of targets must not come from a swing.
  if (keyframes < calibrated_at_ || (task.request.shared && !task.request.map_leads(travel_.travel()))) return model;
  model.focal_guess = freedom.guess.fx;
  model.focal_deviation = freedom.focal_deviation;
  model.radial_terms = freedom.radial ? 2 : 0;
  model.readout_x = map_.lens.readout.x != 0;
  model.readout_y = map_.lens.readout.y != 0;
  return model;
}

bool LocalMapper::initialise(const MappingTask& task, const Reviser& reviser) {
  const int newest = map_.newest();
  std::vector<int> ids = last_of(map_.keyframes_of(map_.pose(newest).submap), options_.max_turning_keyframes);
  const auto placed = std::find_if(ids.rbegin(), ids.rend(), [&](int id) { return map_.pose(id).has_position(); });
  ids.erase(ids.begin(), placed.base());
  if (ids.size() < 2) return false;
  Reconstruction part = excerpt(map_, ids, Neighbours::kLeftOut, options_.revision.key_points);
  part.model = model_for(task, has_depth_ ? 0 : ids.size());
  std::optional<Reconstruction> travelling = reviser.with_travel(part);
  if (!travelling) return false;
  const std::vector<int> views = travelling->registered_views();
  for (const int view : views) map_.pose(ids[view]).scale_group = newest;
  take(std::move(*travelling), views);
  has_depth_ = true;
  calibrated_at_ = std::max<std::size_t>(calibrated_at_, 1);
  usual_misfit_.reset();
  return true;
}

bool LocalMapper::adjust_window(const Reviser* reviser, bool zoom_allowed) {
  constexpr int kSteps = 4;
  constexpr float kTolerance = 3e-4F;
  constexpr float kFalling = 0.5F;
  constexpr float kRising = 0.1F;  // Slowly, or a gradual zoom would never stand out.
  // At a submap's start they are all, since nothing older could hold them.
  std::vector<int> ids = map_.keyframes_of(map_.pose(map_.newest()).submap);
  if (2 * ids.size() > 3 * options_.window_keyframes) ids = last_of(std::move(ids), options_.window_keyframes);
  Reconstruction part = excerpt(map_, ids, Neighbours::kIncluded, options_.window_key_points);
  const std::vector<int> views = views_of(part, ids);
  adjust(part, workshop_.local, {views, true, false, kSteps, kTolerance});
  const float misfit = part.view_misfit(views.back());
  const float usual = usual_misfit_.value_or(misfit);
  usual_misfit_ = std::lerp(usual, misfit, misfit < usual ? kFalling : kRising);
  std::optional<Reconstruction> repaired;
  if (reviser != nullptr && misfit > options_.misfit_jump * usual)
    repaired = reviser->repaired(part, views, zoom_allowed);
  const std::vector<int> changed = repaired ? repaired->registered_views() : views;
  take(repaired ? std::move(*repaired) : std::move(part), changed);
  return repaired.has_value();
}

bool LocalMapper::review(const MappingTask& task, const Reviser& reviser) {
  const KeyframePose& newest = map_.pose(map_.newest());
  std::vector<int> ids = map_.keyframes_of(newest.submap);
  std::erase_if(ids, [&](int id) { return map_.pose(id).scale_group != newest.scale_group; });
  if (std::exchange(reviewed_group_, newest.scale_group) != newest.scale_group) reviewed_at_ = 0;
  if (4 * ids.size() <= 5 * reviewed_at_ || ids.size() > options_.max_reviewed_keyframes) return false;
  reviewed_at_ = ids.size();
  const bool young = static_cast<std::size_t>(std::ranges::count_if(
                         ids, [&](int id) { return id >= newest.scale_group; })) <= options_.max_young_keyframes;
  if (!young && ids.size() < calibrated_at_) return false;
  Reconstruction part = excerpt(map_, ids, Neighbours::kLeftOut, options_.revision.key_points);
  part.model = model_for(task, ids.size());
  calibrated_at_ = std::max(calibrated_at_, ids.size());
  // A target's pose rests on the focal length, so any better one is worth having.
  const bool for_targets = task.request.shared && part.model.focal_deviation > 0;
  const RevisionOptions& revision = options_.revision;
  const bool settling = newest.seconds - map_.pose(ids.front()).seconds < revision.settling_seconds;
  std::optional<Reconstruction> better =
      reviser.reviewed(part, young, for_targets || settling ? 1.002F : revision.lens_gain, may_zoom(task));
  if (!better) return false;
  const std::vector<int> views = better->registered_views();
  take(std::move(*better), views);
  return true;
}

void LocalMapper::take(Reconstruction part, const std::vector<int>& views) {
  const std::vector<int> points = part.points_of(views, false);
  triangulate(part, points);
  reweigh(part, views, points, views.size() > 1);
  write_back(part, views, map_);
  if (const std::optional<float> noise = measure_noise(map_, map_.newest())) map_.noise += 0.3F * (*noise - map_.noise);
}

}  // namespace orrery
