#include "world/cartographer.hpp"

#include <set>
#include <utility>

#include "math/samples.hpp"
#include "tracking/state.hpp"
#include "world/give_depth.hpp"
#include "world/recall.hpp"
#include "world/triangulate.hpp"

namespace orrery {
namespace {

constexpr std::size_t kWindow = 10;
constexpr int kRivalKeyframes = 16;

std::unique_ptr<Cloud> make_cloud(const WorldMap& map, int island) {
  const Rgba pale = pack_rgba(200, 200, 200);  // Dark ones must show too.
  const std::vector<int> keyframes = map.keyframes_of(island);
  std::vector<CloudPoint> cloud;
  for (const auto& [id, landmark] : map.landmarks) {
    if (landmark.look && landmark.well_seen() &&
        std::ranges::binary_search(keyframes, landmark.observations.front().keyframe))
      cloud.push_back({landmark.place.point(), mix(landmark.look->colour, pale, 100)});
  }
  if (cloud.empty()) return std::make_unique<Cloud>();
  const std::vector<int> path = thinned(keyframes, layout::kTrailDots / 8);
  cloud = thinned(std::move(cloud), layout::kTrailDots - path.size());
  for (const int id : path) cloud.push_back({map.station(id).centre(), pack_rgba(50, 140, 75)});
  auto result = std::make_unique<Cloud>(
      Cloud{static_cast<int>(cloud.size()), island, map.station(keyframes.front()).pose().rotation});
  std::ranges::copy(cloud, result->points.begin());
  return result;
}

/// Keyframes that are not placed, or have too few landmarks to tell, do not count.
float median_noise(const WorldMap& map, const std::vector<int>& keyframes) {
  std::vector<float> noises;
  for (const int id : keyframes) {
    if (const std::optional<float> noise = measure_noise(map, id); noise && map.station(id).placed())
      noises.push_back(*noise);
  }
  return noises.empty() ? 1 : median(std::move(noises));
}

/// Nothing if the map's focal length is near the guess anyway.
std::optional<WorldMap> with_guessed_camera(const WorldMap& map, const CameraFreedom& freedom) {
  constexpr float kNear = 1.3F;
  const float widening = map.camera.fx / freedom.focal_guess;
  if (freedom.focal_deviation == 0 || std::max(widening, 1 / widening) < kNear) return std::nullopt;
  WorldMap other = map;
  other.camera = widened(map.camera, widening);
  if (freedom.radial) other.camera.lens = {};
  return other;
}

/// Without the depth that it was tracked with. False if it is on another island.
bool insert_as_turn(WorldMap& map, NewKeyframe fresh) {
  const Station& last = map.station(map.newest());
  Station& station = fresh.keyframe.station;
  if (station.island != last.island) return false;
  station.map_from_camera.translation = last.centre();
  station.nearness = last.nearness;
  fresh.placed = fresh.astray = false;
  for (Track& track : fresh.tracks) track.place.known = false;
  map.insert(fresh);
  return true;
}

}  // namespace

void Cartographer::reset() {
  map_ = {};
  rival_.reset();
  calibrated_at_ = 0;
  travel_ = {};
}

MapNews Cartographer::extend(const MapTask& task) { return work(task, false); }
MapNews Cartographer::finish(const MapTask& task) { return work(task, true); }

MapNews Cartographer::work(const MapTask& task, bool thorough) {
  map_.camera = task.camera;
  for (const NewKeyframe& fresh : task.keyframes) {
    map_.insert(fresh);
    if (rival_ && (fresh.id > rival_until_ || !insert_as_turn(*rival_, fresh))) rival_.reset();
    if (!fresh.astray) continue;
    relocate_newest(map_, recogniser_);
    adjust({{fresh.id}, 400, 3});
  }
  const Station before = map_.station(map_.newest());  // The frames since an astray one have found their own way.
  MapNews news{map_.newest(), before.island};
  if (!task.keyframes.empty()) digest(task, news);
  if (thorough) news.calibrated = adjust_islands(task) || news.calibrated;
  const Station& after = map_.station(news.keyframe);
  news.correction = after.map_from_camera * inverse(before.map_from_camera);

  std::vector<LandmarkId> followed = task.followed;
  if (news.closed_loop) followed = map_.keyframes.at(news.keyframe).landmarks;
  news.recalled = recall(map_, followed, news.correction * task.map_from_camera);
  news.travels = travel_.now;
  news.owns_camera = owns_camera(task);
  news.cloud = make_cloud(map_, after.island);
  return news;
}

void Cartographer::digest(const MapTask& task, MapNews& news) {
  const std::optional<TwoViews> views =
      map_.station(news.keyframe).placed() ? std::nullopt : solve_two_views(map_, task.freedom);
  if (views && calibrated_at_ == 0 && !rival_) {
    rival_ = with_guessed_camera(map_, task.freedom);
    rival_until_ = news.keyframe + kRivalKeyframes;
  }
  news.reshaped = views.has_value();
  news.calibrated = grow(task, views);
  if (rival_ && (views || news.calibrated) && try_rival(task, *rival_)) news.reshaped = news.calibrated = true;
  if (news.calibrated) rival_.reset();

  if (const std::optional<Loop> loop = recogniser_.find_loop(map_, *task.features)) {
    close_loop(map_, *loop);
    news.closed_loop = true;
  } else if (task.scale > 0) {
    news.closed_loop = close_loop_by_target(map_, task.scale);
  }
  if (news.closed_loop) adjust({window(), 400, 5});
  news.full = map_.keep_within(capacity_);
}

/// Returns whether it calibrated.
bool Cartographer::grow(const MapTask& task, const std::optional<TwoViews>& views) {
  constexpr std::size_t kMostCalibrating = 100;  // Keyframes. Later ones would make the tracker wait.
  if (views) give_depth(map_, recogniser_, *views);
  const Station& newest = map_.station(map_.newest());
  if (!newest.placed()) return false;
  adjust({window(), 400, views ? 10 : 4});

  const std::vector<int> island = map_.keyframes_of(newest.island);
  judge_travel(island);
  if (!task.freedom.calibrates() || !owns_camera(task) || island.size() <= 4 ||
      4 * island.size() <= 5 * calibrated_at_ || island.size() >= kMostCalibrating)
    return false;
  adjust({island, 100, 25, task.freedom});
  calibrated_at_ = island.size();
  return true;
}

/// A camera that slides along a wall passes for a pan through a very long lens, and a map that starts from that focal
/// length never finds the true one. So the start from the first guess is taken, unless it fits clearly worse.
bool Cartographer::try_rival(const MapTask& task, WorldMap rival) {
  constexpr float kClearlyWorse = 1.25F;
  constexpr std::size_t kJudged = 5;  // Keyframes.
  const std::optional<TwoViews> views = solve_two_views(rival, task.freedom);
  if (!views) return false;
  const auto misfit = [&] {
    const std::vector<int> ids = window();
    adjust({ids, 400, 4});  // A calibration leaves most landmarks out, so it would seem to fit worse.
    return median_noise(map_, {ids.end() - static_cast<std::ptrdiff_t>(std::min(ids.size(), kJudged)), ids.end()});
  };
  const float worst = kClearlyWorse * misfit();
  WorldMap first = std::exchange(map_, std::move(rival));
  const std::size_t calibrated_at = std::exchange(calibrated_at_, 0);
  const Travel travel = travel_;
  if (grow(task, views) && misfit() < worst) return true;
  map_ = std::move(first);
  calibrated_at_ = calibrated_at;
  travel_ = travel;
  return false;
}

/// The newest keyframes of the newest one's island. At its start they are all, since nothing older could hold them.
std::vector<int> Cartographer::window() const {
  std::vector<int> ids = map_.keyframes_of(map_.station(map_.newest()).island);
  if (ids.size() > kWindow + kWindow / 2) ids.erase(ids.begin(), ids.end() - kWindow);
  return ids;
}

/// A camera that stays near one spot, or is swung round it facing outwards, is better measured by its panorama: in a
/// map, the swing's radius can make up for a wrong focal length.
void Cartographer::judge_travel(const std::vector<int>& island) {
  constexpr float kLeastTravel = 0.03F;  // Like the radii, in typical depths.
  constexpr float kTravelPerRadian = 0.1F;
  constexpr float kTellingTurn = 0.3F;
  const Station& first = map_.station(island.front());
  std::array<float, 6> travels{};  // Of pivots that lie ever farther behind the camera.
  float turn = 0;
  for (const int id : island) {
    const Station& station = map_.station(id);
    if (!station.placed()) continue;
    turn = std::max(turn, angle_between(first.pose().rotation, station.pose().rotation));
    for (std::size_t i = 0; i < travels.size(); ++i) {
      const Vec3 pivot{0, 0, -0.08F * static_cast<float>(i) / first.nearness};
      travels.at(i) = std::max(travels.at(i), norm(station.pose() * pivot - first.pose() * pivot) * first.nearness);
    }
  }
  const float beyond = std::ranges::min(travels) - kLeastTravel;
  travel_.for_good = travel_.for_good || beyond > kTravelPerRadian * kPi;
  travel_.now = travel_.for_good || beyond > kTravelPerRadian * turn;
  travel_.measured = travel_.measured || (travel_.now && turn > kTellingTurn);
}

/// A walk along a curve can pass for a swing, and the panorama's focal length would then bend a sound map. So a map
/// that has measured it gives way only to a closed turn.
bool Cartographer::owns_camera(const MapTask& task) const {
  return travel_.now || (travel_.measured && !task.gave_way);
}

void Cartographer::adjust(const BundleOptions& options) {
  adjust_bundle(map_, options);
  if (const std::optional<float> noise = measure_noise(map_, options.keyframes.back()))
    map_.noise += 0.3F * (*noise - map_.noise);
  settle_landmarks(map_, map_.landmarks_of(options.keyframes));
}

bool Cartographer::adjust_islands(const MapTask& task) {
  constexpr int kObservations = 120'000;
  std::set<int> islands;
  for (const auto& [id, keyframe] : map_.keyframes) {
    if (keyframe.station.placed()) islands.insert(keyframe.station.island);
  }
  std::vector<std::vector<int>> parts;
  parts.reserve(islands.size());
  for (const int island : islands) parts.push_back(map_.keyframes_of(island));
  std::ranges::stable_sort(parts, std::greater{}, &std::vector<int>::size);
  const bool calibrates = owns_camera(task) && !parts.empty() && parts.front().size() > 4;
  for (const std::vector<int>& part : parts) {
    const int each = kObservations / static_cast<int>(map_.keyframes.size());
    CameraFreedom own = calibrates && &part == &parts.front() ? task.freedom : CameraFreedom{};
    own.readout = &part == &parts.front();
    for (const bool sharp : {false, true}) adjust({part, each, 10, own, false, sharp});
  }
  return calibrates && task.freedom.calibrates();
}

}  // namespace orrery
