#include "slam/mapper.hpp"

#include <utility>

#include "exec/job.hpp"
#include "math/samples.hpp"
#include "slam/mapping/excerpt.hpp"

namespace orrery {

Mapper::Mapper(Device& device, const FrontendViews& frontend, FrontendState& state, IntrinsicsEstimator& intrinsics,
               const MapperOptions& options, const TrackerOptions& tracker, DecisionLog& log)
    : device_(device),
      frontend_(device, frontend, state),
      intrinsics_(intrinsics),
      options_(options),
      live_(tracker.live),
      log_(log),
      seed_(tracker.seed),
      saved_(tracker.saved_map),
      selector_(options.keyframes, diagonal(intrinsics.camera())) {
  reset();
}

void Mapper::reset() {
  job_ = {};
  atlas_ = Atlas::begin(options_.mapping.alignment, saved_);
  local_mapper_ = std::make_unique<LocalMapper>(atlas_.sparse, options_.mapping, seed_);
  selector_ = {options_.keyframes, diagonal(intrinsics_.camera())};
  frame_ = {};
  waiting_.clear();
  status_ = {};
  noise_ = 1;
  lens_ = {};
  spot_.reset();
  zooms_ = false;
  nearest_at_start_ = frames_until_standby_ = frames_until_search_ = 0;
  device_.clear(cloud_, sizeof(Cloud));
}

void Mapper::before_frame() {
  take_job();
  refit_anchors();
}

void Mapper::take_job() {
  if (!busy() || frame_.skipped) return;
  int frames = stands_by() ? options_.frames_per_standby_job : options_.frames_per_job;
  if (!frame_.target && !frontend_.state().has_position) frames = std::min(frames, options_.frames_per_urgent_job);
  if (!(live_ ? is_done(job_) : ++frames_waited_ >= frames)) return;
  join();
  if (!waiting_.empty() && !paused_) start();
}

void Mapper::after_frame(const FrameSummary& frame) {
  frame_ = frame;
  status_.new_keyframe.reset();
  frames_until_standby_ = frame.pose_from_map ? options_.frames_before_standby : std::max(frames_until_standby_ - 1, 0);
  if (frame.skipped) return;
  atlas_.alignments.take_world(frame.world_target);
  const FrontendState& state = frontend_.state();
  if (!state.tracked) return;

  const MapperLoad load{stands_by(), waiting_.size() >= options_.max_waiting_keyframes};
  if (const auto cause = selector_.judge(state, atlas_.keyframe_poses, load))
    status_.new_keyframe = add_keyframe(*cause);
  const RelativePose relative = RelativePose::to_newest(atlas_.keyframe_poses, state.map_from_camera);
  for (int i = 0; i < kMaxAnchors; ++i) {
    std::optional<Anchor>& anchor = atlas_.anchors.at(i);
    if (const std::optional<PatchSighting>& patch = frame.anchors.at(i); anchor && patch)
      anchor->see(
          *patch, relative, state.zoom / atlas_.keyframe_poses.back().zoom,
          status_.new_keyframe ? std::nullopt : std::optional(Anchor::Basis{lens().camera.fx, state.has_position}));
  }
  atlas_.alignments.note(atlas_.keyframe_poses,
                         {state.submap, state.has_depth, state.inverse_depth, state.map_from_camera, relative,
                          frame.world_from_camera, frame.number, frame.target},
                         intrinsics_.camera());

  frames_until_search_ = std::max(frames_until_search_ - 1, 0);
  // Near another keyframe, a job has other landmarks to relocalise.
  if (busy() || paused_ || (waiting_.empty() && selector_.nearest() == nearest_at_start_ && !wants_search())) return;
  if (waiting_.empty() && wants_search()) {
    frontend_.fetch_frame();
    features_ = std::make_shared<FeatureSet>(frontend_.features());
  } else if (!status_.new_keyframe) {
    frontend_.fetch_tracks();
  }
  start();
}

void Mapper::finish_job() {
  if (!busy()) return;
  join();
  refit_anchors();
}

void Mapper::pause() {
  paused_ = true;
  if (is_done(job_)) join();
}

Atlas Mapper::copy_atlas() const {
  if (!busy()) return atlas_;
  const MapUpdate& update = job_.get();
  Atlas copy = atlas_;
  copy.take(update);
  return copy;
}

bool Mapper::stands_by() const {
  const FrontendState& state = frontend_.state();
  return frame_.target && frames_until_standby_ == 0 && state.has_position && !state.many_outliers &&
         !intrinsics_.in_doubt();
}

int Mapper::add_keyframe(KeyframeCause cause) {
  const FrontendState& state = frontend_.state();
  // Submaps without depth are of no use once they end, and a source of noise would make one in every frame.
  if (waiting_.size() >= options_.max_waiting_keyframes && waiting_.back().keyframe.pose.submap != state.submap) {
    std::erase_if(atlas_.thumbnails, [&](const auto& own) { return std::cmp_equal(own.first, waiting_.back().id); });
    waiting_.pop_back();
  }
  const int id =
      atlas_.add_keyframe(state.map_from_camera, frame_.seconds, state.submap, state.inverse_depth, state.zoom);
  selector_.note_keyframe(id, state);
  waiting_.push_back({id,
                      {atlas_.keyframe_poses.back(), frame_.target, frame_.markers},
                      state.has_position,
                      frontend_.take_observations()});
  features_ = std::make_shared<FeatureSet>(frontend_.features());
  atlas_.thumbnails.emplace_back(id, std::make_shared<const GreyThumbnail>(frontend_.read_thumbnail()));
  log_.add("keyframe", "took keyframe ", id, ", with ", waiting_.back().observations.size(),
           " tracks: ", describe(cause));
  return id;
}

MappingTask Mapper::next_task() const {
  MappingTask task{waiting_, features_, intrinsics_.camera(), intrinsics_.map_request()};
  if (const MapSnapshot map = snapshot(); map.metric) task.scale = map.world_from_map.scale;
  for (const Track& track : frontend_.tracks()) {
    if (track.agrees()) task.followed.push_back(track.id);
  }
  task.map_from_camera = frontend_.state().map_from_camera;
  task.wants_spot = wants_spot_;
  task.seeks_saved = wants_search() && !atlas_.sparse.rests_on_saved(task.followed);
  task.logs = log_.enabled();
  return task;
}

void Mapper::start() {
  frames_waited_ = 0;
  nearest_at_start_ = selector_.nearest();
  job_ = std::async(std::launch::async, [this, task = next_task()] { return local_mapper_->run(task); });
  if (wants_search()) frames_until_search_ = options_.frames_per_search;
  waiting_.clear();
}

void Mapper::join() {
  const std::shared_future<MapUpdate> job = std::move(job_);
  const MapUpdate& update = job.get();
  log_.append(update.log);
  const FrontendState& state = frontend_.state();

  const SparseMap& map = atlas_.sparse;
  const MapSnapshot before = snapshot();
  const Vec3 centre = state.map_from_camera.translation;
  std::unique_ptr<Tracks> old_tracks;
  if (update.revised() && frame_.world_target < 0 && state.tracked && before.submap == state.submap &&
      before.number == frame_.number) {
    frontend_.fetch_tracks();
    old_tracks = std::make_unique<Tracks>(frontend_.tracks());
  }
  atlas_.take(update);
  noise_ = map.noise;
  lens_ = map.lens;
  zooms_ = map.zooms;
  correct_waiting(update);
  intrinsics_.take(update.calibration, log_);
  std::vector<int> kept;
  kept.reserve(map.keyframes.size());
  for (const auto& [id, keyframe] : map.keyframes) kept.push_back(id);
  selector_.set_kept(std::move(kept));
  if (frontend_.take(map, update)) {
    selector_.note_correction(update.jumps());
    if (old_tracks && !update.closed_loop) keep_view(before.world_from_map, *old_tracks, centre);
    spot_ = update.spot;
  }

  status_.keyframes = static_cast<int>(map.keyframes.size());
  status_.landmarks = static_cast<int>(map.landmarks.size());
  status_.loops += update.closed_loop ? 1 : 0;
  status_.full = status_.full || update.full;
  *pinned_cloud_ = *update.cloud;
  device_.copy(cloud_, pinned_cloud_, sizeof(Cloud));
}

/// After a revision. The world is put where the last frame's pose and lens, as they were reported, show the new map
/// best.
void Mapper::keep_view(const Sim3& world_from_map, const Tracks& before, Vec3 centre) {
  constexpr std::size_t kLeast = 12;
  constexpr float kFarOff = 3;  // A factor on the focal length.
  if (!frame_.world_from_camera) return;
  const FrontendState& state = frontend_.state();
  // Through a lens that was far off no pose shows it well, and the best may be turned any way.
  const Rigid as_reported =
      std::abs(std::log(frame_.lens.camera.fx / lens_.camera.fx)) > std::log(kFarOff)
          ? state.map_from_camera
          : frontend_.resect(frame_.lens, {state.map_from_camera}, false, noise_).world_from_camera;
  std::vector<float> ratios;
  for (int i = 0; i < kMaxTracks; ++i) {
    const Track& old = before.at(i);
    const Track& now = frontend_.tracks().at(i);
    if (old.agrees() && old.point.known && now.adjusted && old.point.inverse_depth > 0)
      ratios.push_back(now.point.inverse_depth_to(as_reported.translation) / old.point.inverse_depth_to(centre));
  }
  const float ratio = ratios.size() < kLeast ? 1 : clamp(median(std::move(ratios)), 0.1F, 10.0F);
  atlas_.alignments.set(atlas_.keyframe_poses, state.submap,
                        alignment_through(as_reported, *frame_.world_from_camera, ratio * world_from_map.scale));
}

/// Keyframes that were taken meanwhile follow the job's newest.
void Mapper::correct_waiting(const MapUpdate& update) {
  for (NewKeyframe& fresh : waiting_) {
    if (fresh.keyframe.pose.submap != update.submap) continue;
    fresh.keyframe.pose = atlas_.keyframe_poses[fresh.id];
    if (update.revised() || (!fresh.has_position && update.closed_loop)) {
      const BundleView view = locate(atlas_.sparse, fresh);
      KeyframePose& pose = atlas_.keyframe_poses[fresh.id];
      pose.move_to(view.world_from_camera);
      pose.zoom = view.zoom;
      pose.inverse_depth = atlas_.sparse.pose(update.keyframe).inverse_depth;
      fresh.keyframe.pose = pose;
      fresh.stale_points = true;
    }
    for (NewObservation& seen : fresh.observations) seen.point = update.correction * seen.point;
  }
}

BundleLens Mapper::lens() const {
  const bool own = atlas_.scale_group >= 0 && frame_.world_target < 0;
  return {own ? lens_.camera : intrinsics_.camera(), lens_.readout};
}

std::optional<Level> Mapper::level_of(int submap) const {
  const auto found = atlas_.levels.find(submap);
  return found == atlas_.levels.end() ? std::nullopt : std::optional(found->second);
}

std::vector<Anchor::Neighbour> Mapper::neighbours_of(Vec2 pixel) {
  frontend_.fetch_tracks();
  std::vector<const Track*> tracks;
  std::vector<Vec2> offsets;
  for (const Track& track : frontend_.tracks()) {
    if (!track.agrees()) continue;
    tracks.push_back(&track);
    offsets.push_back(track.pixel - pixel);
  }
  std::vector<Anchor::Neighbour> neighbours;
  for (const std::size_t i : points_around(offsets))
    neighbours.push_back({tracks[i]->id, tracks[i]->point, noise_ * tracks[i]->noise_px});
  return neighbours;
}

void Mapper::place_anchor(int index, const MovingPoint& chosen, const std::optional<PatchSighting>& patch, bool upright,
                          std::span<const SurfacePoint> dense) {
  // The mapper keeps a keyframe's pose true, whatever becomes of the map.
  if (atlas_.keyframe_poses.back().seconds != frame_.seconds)
    status_.new_keyframe = add_keyframe(KeyframeCause::kAnchor);
  std::vector<Anchor::Neighbour> neighbours = neighbours_of(chosen.pixel);
  const FrontendState& state = frontend_.state();
  for (const SurfacePoint& point : dense) {
    const InverseDepthPoint own{state.map_from_camera.translation,
                                state.map_from_camera.rotation * point.ray,
                                {},
                                {},
                                point.inverse_depth,
                                1 / (state.lens.camera.fx * point.deviation),
                                true};
    neighbours.push_back({0, own, 1});
  }
  atlas_.anchors.at(index)
      .emplace(atlas_.newest(), chosen, patch, std::move(neighbours), upright)
      .refit(atlas_.keyframe_poses, atlas_.thumbnails, lens(), level_of(frontend_.state().submap));
}

Sim3 Mapper::surface_at(const MovingPoint& chosen) {
  const FrontendState& state = frontend_.state();
  std::vector<KeyframePose> poses;
  Thumbnails thumbnails;
  for (const auto& [id, picture] : atlas_.thumbnails) {
    thumbnails.emplace_back(poses.size(), picture);
    poses.push_back(atlas_.keyframe_poses[id]);
  }
  poses.push_back({Sim3::of(state.map_from_camera), frame_.seconds, state.submap, -1, state.inverse_depth, state.zoom});
  Anchor trial(static_cast<int>(thumbnails.size()), chosen, std::nullopt, neighbours_of(chosen.pixel), false);
  trial.refit(poses, thumbnails, lens(), level_of(state.submap));
  return inverse(poses.back().map_from_camera) * trial.in_map(poses, lens()).map_from_anchor;
}

void Mapper::refit_anchors() {
  for (std::optional<Anchor>& anchor : atlas_.anchors) {
    if (anchor)
      anchor->refit(atlas_.keyframe_poses, atlas_.thumbnails, lens(),
                    level_of(atlas_.keyframe_poses[anchor->keyframe()].submap));
  }
}

MapSnapshot Mapper::snapshot() const {
  MapSnapshot map{noise_, atlas_.scale_group >= 0, atlas_.submaps};
  map.next_number = atlas_.alignments.next_number();
  map.lens = lens_;
  map.has_own_camera = map.any_depth && frame_.world_target < 0;
  map.zooms = zooms_ && map.has_own_camera;
  map.saved_points = saved_ ? static_cast<std::uint32_t>(saved_->points.size()) : 0;
  const std::vector<KeyframePose>& poses = atlas_.keyframe_poses;
  if (poses.empty()) return map;
  const int submap = poses.back().submap;
  if (const std::optional<Sim3> world_from_map = atlas_.alignments.world_from_map(poses, submap)) {
    map.submap = submap;
    map.world_from_map = *world_from_map;
    map.number = atlas_.alignments.number(poses, submap);
    map.metric = atlas_.alignments.metric(poses, atlas_.scale_group);
  }
  if (const std::optional<Level> level = level_of(submap)) map.up = level->up;
  for (int i = 0; i < kMaxAnchors; ++i) {
    if (const std::optional<Sim3>& saved = atlas_.saved_anchors.at(i)) map.anchors.at(i) = {kSavedFrame, *saved};
    if (const std::optional<Anchor>& anchor = atlas_.anchors.at(i)) map.anchors.at(i) = anchor->in_map(poses, lens());
  }
  return map;
}

MapStatus Mapper::status() const {
  MapStatus status = status_;
  status.tracked = frontend_.state().tracked;
  status.submap = frontend_.state().submap;
  status.has_depth = frontend_.state().has_depth;
  return status;
}

}  // namespace orrery
