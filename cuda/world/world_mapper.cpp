#include "world/world_mapper.hpp"

#include <utility>

#include "exec/job.hpp"
#include "world/stand.hpp"
#include "world/update_tracks.hpp"

namespace orrery {
namespace {

// Frames in which the map was tracked. While a target gives the pose, nothing is in a hurry for the result.
constexpr int kFramesForAMapJob = 4;
constexpr int kFramesBeforeATarget = 12;
constexpr int kFramesOfHurry = 45;        // After a target returns, since that may close a loop.
constexpr std::size_t kMostWaiting = 16;  // Keyframes, if a live source outruns the jobs.

/// 1 for a view that is just new: by its parallax, or by its turn.
float novelty(const Station& station, const MapSighting& seen) {
  constexpr float kParallax = 0.035F;
  constexpr float kTurn = 0.12F;
  const Rigid& pose = seen.map_from_camera;
  const float turn = std::sqrt(std::max(3 - inner(station.pose().rotation, pose.rotation), 0.0F));
  // Without depth a move passes for a turn, and parallax must be noticed early.
  return (seen.placed ? 1.0F : 2.0F) *
         std::max(norm(station.centre() - pose.translation) * seen.nearness / kParallax, turn / kTurn);
}

/// Keyframes that the map has dropped follow it too, if their island has joined another.
void follow_map(std::vector<Station>& stations, const WorldMap& map, const MapNews& news) {
  const int island = map.station(news.keyframe).island;
  for (int id = 0; island != news.island && id < news.keyframe; ++id) {
    if (stations[id].island != news.island) continue;
    stations[id].carry(news.correction);
    stations[id].island = island;
  }
  for (const auto& [id, keyframe] : map.keyframes) stations[id] = keyframe.station;
}

}  // namespace

WorldMapper::WorldMapper(Device& device, Arena& arena, const TrackViews& views, const PipelineConfig& config)
    : device_(device),
      views_(views),
      config_(config),
      mirror_(arena.make_pinned<Mirror>()),
      cloud_(arena.make<Cloud>()),
      cartographer_(config.capacity, config.seed) {}

void WorldMapper::reset() {
  job_ = {};
  cartographer_.reset();
  stations_.clear();
  waiting_.clear();
  moorings_ = {};
  stand_.reset();
  oldest_ = nearest_ = recalled_near_ = hurry_ = 0;
  gauge_ = -1;
  noise_ = 1;
  settled_ = true;
  device_.clear(cloud_, sizeof(Cloud));
}

void WorldMapper::before_frame(TrackerState& state) {
  if (!job_.valid() || state.rested) return;
  const bool due =
      config_.live ? is_done(job_) : ++frames_waited_ >= (stands_by(state) ? kFramesBeforeATarget : kFramesForAMapJob);
  if (!due) return;
  join(state);
  if (!waiting_.empty() && !resting_) start(state, false);
}

void WorldMapper::after_frame(TrackerState& state, double seconds) {
  MapSighting& seen = state.map;
  seen.is_keyframe = false;
  const bool away = state.state == TrackingState::kWorld || state.glimpsed;
  hurry_ = away ? kFramesOfHurry : std::max(hurry_ - 1, 0);
  if (state.rested) return;
  flow_px_ += seen.tracked ? seen.flow_px : 0;
  seconds_ = seconds;
  seen.is_keyframe = seen.tracked && wants_keyframe(state);
  moorings_.take_world(state.world_target);
  if (!seen.tracked) return;
  settled_ = false;
  if (seen.is_keyframe) capture(state);
  seen.foothold = {static_cast<int>(stations_.size()) - 1,
                   inverse(stations_.back().map_from_camera) * seen.map_from_camera};
  if (state.world_target >= 0) stand_.reset();
  moorings_.note(stations_, state, target_in_view(state));
  if (job_.valid() || resting_ || (waiting_.empty() && nearest_ == recalled_near_)) return;
  if (!seen.is_keyframe) fetch_tracks();
  start(state, false);
}

void WorldMapper::settle(TrackerState& state) {
  if (job_.valid()) join(state);
  if (std::exchange(settled_, true)) return;
  if (state.map.tracked && stations_.back().seconds != seconds_) capture(state);
  fetch_tracks();
  start(state, true);
  join(state);
}

void WorldMapper::settle_camera(TrackerState& state) {
  if (job_.valid()) join(state);
  if (state.map.owns_camera && camera_freedom(state).calibrates()) settle(state);
}

bool WorldMapper::come_to_rest(TrackerState& state) {
  resting_ = true;
  if (is_done(job_)) join(state);
  return !job_.valid();
}

std::function<OwnedSurvey()> WorldMapper::copy_map(const TrackerState& state) {
  const auto copy = std::make_shared<Cartographer>(cartographer_);
  return [copy, stations = stations_, task = next_task(state), settled = settled_]() mutable {
    if (!settled) follow_map(stations, copy->map(), copy->finish(task));
    return OwnedSurvey{{copy, &copy->map()}, stations};
  };
}

CameraFreedom WorldMapper::camera_freedom(const TrackerState& state) const {
  // A slanted target tells the focal length better than the map.
  const FocalEstimate& focal = state.focal;
  if (state.world_target >= 0 && !focal.in_doubt()) return {};
  return {focal.guess.x, config_.unknowns.focal_deviation, config_.unknowns.radial && state.world_target < 0};
}

std::optional<TargetFix> WorldMapper::target_in_view(const TrackerState& state) const {
  if (state.state != TrackingState::kTarget || state.glimpsed) return std::nullopt;
  const TargetPicture& picture = config_.targets.at(state.world_target);
  return TargetFix{state.world_from_camera, 0.5F * Vec2{picture.width_m, picture.height_m()}, state.inliers};
}

bool WorldMapper::stands_by(const TrackerState& state) const {
  return state.state == TrackingState::kTarget && hurry_ == 0 && state.map.placed && !state.map.strained &&
         !state.focal.in_doubt();
}

bool WorldMapper::wants_keyframe(const TrackerState& state) {
  const MapSighting& seen = state.map;
  if (stations_.empty() || stations_.back().island != seen.island) return true;
  float least = std::numeric_limits<float>::infinity();
  for (int id = oldest_; id < std::ssize(stations_); ++id) {
    const float distance = stations_[id].island == seen.island ? novelty(stations_[id], seen) : least;
    if (distance < least) nearest_ = id;
    least = std::min(least, distance);
  }
  if (waiting_.size() >= kMostWaiting) return false;
  // What a turn does not explain may be parallax.
  constexpr float kStrainedFlow = 0.012F;  // Of the diagonal.
  if (!seen.placed && seen.strained && flow_px_ > kStrainedFlow * diagonal(config_.camera)) return true;
  const float spacing = stands_by(state) ? 2 : 1;
  return keyframe_due_ || seen.placed != was_placed_ || least > spacing || seen.unmapped > 0.5F ||
         (seen.unmapped > 0.2F && novelty(stations_.back(), seen) > 0.5F * spacing);
}

void WorldMapper::fetch_tracks() {
  device_.copy(mirror_->tracks.data(), views_.tracks, sizeof(Tracks));
  device_.wait();
}

void WorldMapper::capture(const TrackerState& state) {
  const MapSighting& seen = state.map;
  flow_px_ = 0;
  keyframe_due_ = false;
  was_placed_ = seen.placed;
  device_.copy(mirror_->looks.data(), views_.looks, sizeof(Looks));
  device_.copy(&mirror_->features, views_.frame, sizeof(FeatureSet));
  fetch_tracks();
  Station station{Similarity::of(seen.map_from_camera), seconds_, seen.island, -1, seen.nearness};
  station.follows_last = !stations_.empty() && stations_.back().island == seen.island;
  if (station.follows_last) station.last_from_camera = inverse(stations_.back().map_from_camera) * seen.map_from_camera;
  // Islands without depth are of no use once they end, and a source of noise would make one in every frame.
  if (!waiting_.empty() && waiting_.back().keyframe.station.island != seen.island && waiting_.size() >= kMostWaiting)
    waiting_.pop_back();
  nearest_ = static_cast<int>(stations_.size());
  NewKeyframe& fresh = waiting_.emplace_back(
      NewKeyframe{nearest_, {station, target_in_view(state)}, seen.placed, seen.turn_rate, seen.velocity});
  stations_.push_back(station);
  for (int i = 0; i < kMaxTracks; ++i) {
    Track& track = mirror_->tracks.at(i);
    if (!(seen.placed ? track.agrees() : track.found)) continue;
    track.mapped = true;
    fresh.tracks.push_back(track);
    fresh.looks.push_back(mirror_->looks.at(i));
  }
  if (state.rested) mirror_->features.count = 0;  // They may be a later frame's than the tracks.
  features_ = std::make_shared<FeatureSet>(mirror_->features);
  device_.copy(views_.tracks, mirror_->tracks.data(), sizeof(Tracks));
}

MapTask WorldMapper::next_task(const TrackerState& state) const {
  MapTask task{waiting_, features_, state.camera, camera_freedom(state)};
  if (const MapFacts known = facts(); known.metric) task.scale = known.world_from_map.scale;
  for (const Track& track : mirror_->tracks) {
    if (track.agrees()) task.followed.push_back(track.id);
  }
  task.map_from_camera = state.map.map_from_camera;
  task.gave_way = state.map.gave_way;
  return task;
}

void WorldMapper::start(const TrackerState& state, bool thorough) {
  frames_waited_ = 0;
  recalled_near_ = nearest_;
  job_ = std::async(std::launch::async, [this, thorough, task = next_task(state)] {
    return thorough ? cartographer_.finish(task) : cartographer_.extend(task);
  });
  waiting_.clear();
}

void WorldMapper::join(TrackerState& state) {
  const MapNews news = job_.get();
  const WorldMap& map = cartographer_.map();
  const Station& newest = map.station(news.keyframe);
  // The pose will jump. With a keyframe on each side of that, the final path can be put right.
  const bool jumps = news.reshaped || news.calibrated || news.closed_loop;
  if (jumps && state.map.tracked && state.map.island == news.island && stations_.back().seconds != seconds_)
    capture(state);
  take_stations(news);
  noise_ = map.noise;
  if (newest.placed()) gauge_ = newest.gauge;
  moorings_.refit(stations_, map);
  // A target may have told the focal length since the job began.
  if (news.calibrated && camera_freedom(state).calibrates()) take_camera(state);

  MapSighting& seen = state.map;
  seen.keyframes = static_cast<int>(map.keyframes.size());
  seen.landmarks = static_cast<int>(map.landmarks.size());
  seen.full = seen.full || news.full;
  seen.travels = news.travels;
  seen.owns_camera = news.owns_camera;
  seen.loops += news.closed_loop ? 1 : 0;
  fetch_tracks();
  if (seen.island == news.island) {
    seen.island = newest.island;
    seen.reshaped = jumps;
    keyframe_due_ = jumps;
    seen.has_depth = seen.has_depth || newest.placed();
    seen.map_from_camera = news.correction * seen.map_from_camera;
    seen.velocity = news.correction.scale * seen.velocity;
    seen.nearness /= news.correction.scale;
    const std::vector<int> filled = update_tracks(mirror_->tracks, map, news);
    if (!filled.empty()) {
      const std::size_t bytes = sizeof(Look) * (filled.back() + 1 - filled.front());
      device_.copy(&mirror_->looks.at(filled.front()), views_.looks + filled.front(), bytes);
      device_.wait();
      for (const int slot : filled)
        mirror_->looks.at(slot) = map.landmarks.at(mirror_->tracks.at(slot).id).look.value_or(Look{});
      device_.copy(views_.looks + filled.front(), &mirror_->looks.at(filled.front()), bytes);
    }
    device_.copy(views_.tracks, mirror_->tracks.data(), sizeof(Tracks));
    if (!stand_ && state.world_target < 0 && seen.placed) stand_at(state, std::nullopt);
  }
  mirror_->cloud = *news.cloud;
  device_.copy(cloud_, &mirror_->cloud, sizeof(Cloud));
  device_.write(views_.state, state);
}

/// Keyframes that were taken meanwhile follow the map's newest.
void WorldMapper::take_stations(const MapNews& news) {
  const WorldMap& map = cartographer_.map();
  oldest_ = std::max(map.keyframes.begin()->first, map.newest() - 2 * static_cast<int>(config_.capacity.keyframes));
  const int island = map.station(news.keyframe).island;
  follow_map(stations_, map, news);
  for (NewKeyframe& fresh : waiting_) {
    Station& station = fresh.keyframe.station;
    if (station.island != news.island) continue;
    station.carry(news.correction);
    station.island = island;
    stations_[fresh.id] = station;
    fresh.astray = news.calibrated || (!fresh.placed && (news.reshaped || news.closed_loop));
    for (Track& track : fresh.tracks) track.place = news.correction * track.place;
  }
}

void WorldMapper::take_camera(TrackerState& state) const {
  const Camera& camera = cartographer_.map().camera;
  const float widening = state.focal.guess.x / camera.fx;
  if (FocalEstimate::limited(widening) != widening || folds_before(camera, {0, 0}, 1e-3F * camera.fx)) return;
  state.camera = camera;
  state.focal.widening = state.focal.next = state.focal.settled = widening;
}

bool WorldMapper::place_content(const TrackerState& state, Vec2 pixel) {
  if (!state.map.placed || state.world_target >= 0) return false;
  fetch_tracks();
  return stand_at(state, pixel);
}

bool WorldMapper::stand_at(const TrackerState& state, std::optional<Vec2> pixel) {
  const std::optional<Similarity> stand = find_stand(mirror_->tracks, state.camera, state.map.map_from_camera, pixel);
  if (stand) stand_ = {static_cast<int>(stations_.size()) - 1, inverse(stations_.back().map_from_camera) * *stand};
  return stand.has_value();
}

MapFacts WorldMapper::facts() const {
  MapFacts facts{noise_, gauge_ >= 0};
  if (stations_.empty()) return facts;
  const int island = stations_.back().island;
  if (const std::optional<Similarity> anchor = moorings_.world_from_map(stations_)) {
    facts.island = island;
    facts.world_from_map = *anchor;
    facts.metric = moorings_.metric(stations_, gauge_);
  }
  facts.stands = stand_ && stations_[stand_->keyframe].island == island;
  if (stand_) facts.map_from_stand = stations_[stand_->keyframe].map_from_camera * stand_->keyframe_from_stand;
  return facts;
}

}  // namespace orrery
