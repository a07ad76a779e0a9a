#include "slam/mapper.hpp"

#include <utility>

#include "exec/job.hpp"
#include "slam/frontend/find_anchor.hpp"

namespace orrery {

Mapper::Mapper(Device& device, const FrontendViews& frontend, FrontendState& state, IntrinsicsEstimator& intrinsics,
               const MapperOptions& options, bool live, std::uint64_t seed, DecisionLog& log)
    : device_(device),
      frontend_(device, frontend, state),
      intrinsics_(intrinsics),
      options_(options),
      live_(live),
      log_(log),
      seed_(seed),
      selector_(options.keyframes, diagonal(intrinsics.camera())) {
  reset();
}

void Mapper::reset() {
  job_ = {};
  atlas_ = {.alignments = SubmapAlignments(options_.mapping.alignment)};
  local_mapper_ = std::make_unique<LocalMapper>(atlas_.sparse, options_.mapping, seed_);
  selector_ = {options_.keyframes, diagonal(intrinsics_.camera())};
  frame_ = {};
  waiting_.clear();
  status_ = {};
  noise_ = 1;
  nearest_at_start_ = frames_until_standby_ = 0;
  device_.clear(cloud_, sizeof(Cloud));
}

void Mapper::before_frame() {
  if (!busy() || frame_.skipped) return;
  const int frames = stands_by() ? options_.frames_per_standby_job : options_.frames_per_job;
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

  const MapperLoad load{stands_by(), waiting_.size() >= options_.max_waiting_keyframes, !busy() && !paused_};
  if (const auto cause = selector_.judge(state, atlas_.keyframe_poses, load))
    status_.new_keyframe = add_keyframe(*cause);
  const RelativePose relative = atlas_.relative(state.map_from_camera);
  if (frame.world_target >= 0) atlas_.anchor.reset();
  atlas_.alignments.note(atlas_.keyframe_poses,
                         {state.submap, state.has_depth, state.inverse_depth, state.map_from_camera, relative,
                          frame.world_from_camera, frame.target},
                         intrinsics_.camera());

  // Near another keyframe, a job has other landmarks to relocalise.
  if (!busy() && !paused_ && (!waiting_.empty() || selector_.nearest() != nearest_at_start_)) {
    if (!status_.new_keyframe) frontend_.fetch_tracks();
    start();
  }
}

void Mapper::finish_job() {
  if (busy()) join();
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
  if (waiting_.size() >= options_.max_waiting_keyframes && waiting_.back().keyframe.pose.submap != state.submap)
    waiting_.pop_back();
  const int id = atlas_.add_keyframe(state.map_from_camera, frame_.seconds, state.submap, state.inverse_depth);
  selector_.note_keyframe(id, state);
  waiting_.push_back(
      {id, {atlas_.keyframe_poses.back(), frame_.target}, state.has_position, frontend_.take_observations()});
  features_ = std::make_shared<FeatureSet>(frontend_.features());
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
  task.logs = log_.enabled();
  return task;
}

void Mapper::start() {
  frames_waited_ = 0;
  nearest_at_start_ = selector_.nearest();
  job_ = std::async(std::launch::async, [this, task = next_task()] { return local_mapper_->run(task); });
  waiting_.clear();
}

void Mapper::join() {
  const std::shared_future<MapUpdate> job = std::move(job_);
  const MapUpdate& update = job.get();
  log_.append(update.log);
  const FrontendState& state = frontend_.state();

  const SparseMap& map = atlas_.sparse;
  atlas_.take(update);
  correct_waiting(update);
  intrinsics_.take(update.calibration, log_);
  std::vector<int> kept;
  for (const auto& [id, keyframe] : map.keyframes) kept.push_back(id);
  selector_.set_kept(std::move(kept));
  if (frontend_.take(map, update)) {
    selector_.note_correction(update.jumps());
    if (!atlas_.anchor && frame_.world_target < 0 && state.has_position) anchor_at(std::nullopt);
  }

  noise_ = map.noise;
  status_.keyframes = static_cast<int>(map.keyframes.size());
  status_.landmarks = static_cast<int>(map.landmarks.size());
  status_.loops += update.closed_loop ? 1 : 0;
  status_.full = status_.full || update.full;
  *pinned_cloud_ = *update.cloud;
  device_.copy(cloud_, pinned_cloud_, sizeof(Cloud));
}

/// Keyframes that were taken meanwhile follow the job's newest.
void Mapper::correct_waiting(const MapUpdate& update) {
  for (NewKeyframe& fresh : waiting_) {
    if (fresh.keyframe.pose.submap != update.submap) continue;
    fresh.keyframe.pose = atlas_.keyframe_poses[fresh.id];
    fresh.stale_pose = update.calibrated || (!fresh.has_position && (update.restructured || update.closed_loop));
    for (NewObservation& seen : fresh.observations) seen.point = update.correction * seen.point;
  }
}

bool Mapper::place_anchor(Vec2 pixel) {
  if (!frontend_.state().has_position || frame_.world_target >= 0) return false;
  frontend_.fetch_tracks();
  return anchor_at(pixel);
}

bool Mapper::anchor_at(std::optional<Vec2> pixel) {
  const std::optional<Sim3> found =
      find_anchor(frontend_.tracks(), intrinsics_.camera(), frontend_.state().map_from_camera, pixel);
  if (!found) return false;
  atlas_.anchor = {atlas_.newest(), inverse(atlas_.keyframe_poses.back().map_from_camera) * *found};
  log_.add("slam", "anchored the content on ",
           pixel ? "the surface that was chosen" : "the plane that most landmarks lie on");
  return true;
}

MapSnapshot Mapper::snapshot() const {
  MapSnapshot map{noise_, atlas_.scale_group >= 0, atlas_.submaps};
  const std::vector<KeyframePose>& poses = atlas_.keyframe_poses;
  if (poses.empty()) return map;
  const int submap = poses.back().submap;
  if (const std::optional<Sim3> world_from_map = atlas_.alignments.world_from_map(poses, submap)) {
    map.submap = submap;
    map.world_from_map = *world_from_map;
    map.metric = atlas_.alignments.metric(poses, atlas_.scale_group);
  }
  if (const std::optional<Anchor>& anchor = atlas_.anchor) {
    map.has_anchor = poses[anchor->keyframe].submap == submap;
    map.map_from_anchor = poses[anchor->keyframe].map_from_camera * anchor->keyframe_from_anchor;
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
