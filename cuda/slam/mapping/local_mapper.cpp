#include "slam/mapping/local_mapper.hpp"

#include <algorithm>
#include <utility>

#include "math/samples.hpp"
#include "slam/mapping/initialise_map.hpp"
#include "slam/mapping/relocalise_landmarks.hpp"
#include "slam/mapping/triangulate.hpp"

namespace orrery {
namespace {

/// Keyframes that have no position, or have too few landmarks to tell, do not count.
float median_noise(const SparseMap& map, const std::vector<int>& keyframes) {
  std::vector<float> noises;
  for (const int id : keyframes) {
    if (const std::optional<float> noise = measure_noise(map, id); noise && map.pose(id).has_position())
      noises.push_back(*noise);
  }
  return noises.empty() ? 1 : median(std::move(noises));
}

/// Nothing if the map's focal length is near the guess anyway.
std::optional<SparseMap> with_guessed_camera(const SparseMap& map, const CameraFreedom& freedom, float min_factor) {
  const float focal_scale = map.camera.fx / freedom.focal_guess;
  if (freedom.focal_deviation == 0 || std::max(focal_scale, 1 / focal_scale) < min_factor) return std::nullopt;
  SparseMap other = map;
  other.camera = with_focal_scale(map.camera, focal_scale);
  if (freedom.radial) other.camera.lens = {};
  return other;
}

/// Without the depth that it was tracked with. False if it is on another submap.
bool insert_as_turn(SparseMap& map, NewKeyframe fresh) {
  const KeyframePose& last = map.pose(map.newest());
  KeyframePose& keyframe_pose = fresh.keyframe.pose;
  if (keyframe_pose.submap != last.submap) return false;
  keyframe_pose.map_from_camera.translation = last.centre();
  keyframe_pose.inverse_depth = last.inverse_depth;
  fresh.has_position = fresh.stale_pose = false;
  for (NewObservation& seen : fresh.observations) seen.point.known = false;
  map.insert(fresh);
  return true;
}

}  // namespace

LocalMapper::LocalMapper(SparseMap& map, const MappingOptions& options, std::uint64_t seed)
    : map_(map), options_(options), recogniser_(options.loop, seed) {}

MapUpdate LocalMapper::run(const MappingTask& task) {
  map_.camera = task.camera;
  for (const NewKeyframe& fresh : task.keyframes) {
    map_.insert(fresh);
    if (rival_ && (fresh.id > rival_until_ || !insert_as_turn(*rival_, fresh))) rival_.reset();
    if (!fresh.stale_pose) continue;
    relocalise_newest(map_, recogniser_);
    adjust({{fresh.id}, options_.window_landmarks, 3});
  }
  const KeyframePose before = map_.pose(map_.newest());  // The frames since a stale one have found their own way.
  MapUpdate update{.keyframe = map_.newest(), .submap = before.submap, .log = DecisionLog(task.logs)};
  if (!task.keyframes.empty()) map_newest(task, update);
  const KeyframePose& after = map_.pose(update.keyframe);
  update.correction = after.map_from_camera * inverse(before.map_from_camera);

  std::vector<LandmarkId> followed = task.followed;
  if (update.closed_loop) followed = map_.keyframes.at(update.keyframe).landmarks;
  update.relocalised = landmarks_to_relocalise(map_, followed, update.correction * task.map_from_camera);
  update.calibration = {task.request, progress_.travel, update.calibrated ? std::optional(map_.camera) : std::nullopt};
  update.cloud = make_cloud(map_, after.submap);
  return update;
}

void LocalMapper::map_newest(const MappingTask& task, MapUpdate& update) {
  DecisionLog& log = update.log;
  const CameraFreedom& freedom = task.request.freedom;
  const std::optional<TwoViews> views = map_.pose(update.keyframe).has_position()
                                            ? std::nullopt
                                            : solve_two_views(map_, freedom, options_.initialisation, log);
  if (views && progress_.calibrated_at == 0 && !rival_) {
    rival_ = with_guessed_camera(map_, freedom, options_.rival_focal_factor);
    rival_until_ = update.keyframe + options_.rival_keyframes;
  }
  update.restructured = views.has_value();
  update.calibrated = grow(task, views);
  if (rival_ && (views || update.calibrated) && try_rival(task, *rival_, log))
    update.restructured = update.calibrated = true;
  if (update.calibrated) rival_.reset();

  if (const std::optional<Loop> loop = recogniser_.find_loop(map_, *task.features, log)) {
    close_loop(map_, *loop);
    update.closed_loop = true;
  } else if (task.scale > 0) {
    update.closed_loop = close_loop_by_target(map_, task.scale, options_.loop, options_.alignment, log);
  }
  if (update.closed_loop) adjust_window(5);
  update.full = map_.keep_within(options_.capacity);
  if (update.full) log.add("mapping", "thinned the map to ", map_.keyframes.size(), " keyframes: it is full");
}

/// Returns whether it fitted the camera.
bool LocalMapper::grow(const MappingTask& task, const std::optional<TwoViews>& views) {
  if (views) initialise_map(map_, recogniser_, *views);
  const KeyframePose& newest = map_.pose(map_.newest());
  if (!newest.has_position()) return false;
  adjust_window(views ? 10 : 4);

  const std::vector<int> submap = map_.keyframes_of(newest.submap);
  judge_travel(submap);
  const bool due = submap.size() >= options_.min_calibrating_keyframes &&
                   submap.size() <= options_.max_calibrating_keyframes &&
                   4 * submap.size() > 5 * progress_.calibrated_at;
  if (!due || !task.request.freedom.calibrates() || !task.request.map_leads(progress_.travel)) return false;
  adjust({submap, 100, 25, task.request.freedom});
  progress_.calibrated_at = submap.size();
  return true;
}

bool LocalMapper::try_rival(const MappingTask& task, SparseMap other, DecisionLog& log) {
  constexpr std::size_t kJudged = 5;  // Keyframes.
  log.add("mapping", "trying a rival map, from the guessed focal length of ", other.camera.fx, " px");
  const std::optional<TwoViews> views = solve_two_views(other, task.request.freedom, options_.initialisation, log);
  if (!views) return false;
  const auto misfit = [&] {
    const std::vector<int> ids = window();
    adjust_window(4);  // A calibration leaves most landmarks out, so it would seem to fit worse.
    return median_noise(map_, {ids.end() - static_cast<std::ptrdiff_t>(std::min(ids.size(), kJudged)), ids.end()});
  };
  const float worst = options_.rival_miss_factor * misfit();
  SparseMap first = std::exchange(map_, std::move(other));
  const Progress progress = progress_;
  progress_.calibrated_at = 0;
  const bool calibrated = grow(task, views);
  if (calibrated && misfit() < worst) {
    log.add("mapping", "took the rival map: it fits about as well as the first, or better");
    return true;
  }
  log.add("mapping",
          "refused the rival map: ", calibrated ? "it fits clearly worse" : "it cannot tell the focal length yet");
  map_ = std::move(first);
  progress_ = progress;
  return false;
}

/// The newest keyframes of the newest one's submap. At its start they are all, since nothing older could hold them.
std::vector<int> LocalMapper::window() const {
  std::vector<int> ids = map_.keyframes_of(map_.pose(map_.newest()).submap);
  const std::size_t size = options_.window_keyframes;
  if (ids.size() > size + size / 2) ids.erase(ids.begin(), ids.end() - static_cast<std::ptrdiff_t>(size));
  return ids;
}

/// A camera that stays near one spot, or is swung round it facing outwards, is better measured by its panorama: in a
/// map, the swing's radius can make up for a wrong focal length.
void LocalMapper::judge_travel(const std::vector<int>& submap) {
  const KeyframePose& first = map_.pose(submap.front());
  std::array<float, 6> travels{};  // Of pivots that lie ever farther behind the camera.
  float turn = 0;
  for (const int id : submap) {
    const KeyframePose& keyframe_pose = map_.pose(id);
    if (!keyframe_pose.has_position()) continue;
    turn = std::max(turn, angle_between(first.rigid().rotation, keyframe_pose.rigid().rotation));
    for (std::size_t i = 0; i < travels.size(); ++i) {
      const Vec3 pivot{0, 0, -0.08F * static_cast<float>(i) / first.inverse_depth};
      travels.at(i) =
          std::max(travels.at(i), norm(keyframe_pose.rigid() * pivot - first.rigid() * pivot) * first.inverse_depth);
    }
  }
  const float beyond = std::ranges::min(travels) - options_.travel.min_travel;
  progress_.travelled_far = progress_.travelled_far || beyond > options_.travel.travel_per_radian * kPi;
  progress_.travel.now = progress_.travelled_far || beyond > options_.travel.travel_per_radian * turn;
  progress_.travel.told_focal =
      progress_.travel.told_focal || (progress_.travel.now && turn > options_.travel.min_telling_turn);
}

void LocalMapper::adjust_window(int iterations) { adjust({window(), options_.window_landmarks, iterations}); }

void LocalMapper::adjust(const BundleOptions& options) {
  adjust_bundle(map_, options);
  if (const std::optional<float> noise = measure_noise(map_, options.keyframes.back()))
    map_.noise += 0.3F * (*noise - map_.noise);
  refine_landmarks(map_, map_.landmarks_of(options.keyframes));
}

}  // namespace orrery
