#include "world/moorings.hpp"

#include <utility>

namespace orrery {
namespace {

constexpr std::size_t kMostMoorings = 32;

}  // namespace

Similarity Moorings::Mooring::world_from_map(const std::vector<Station>& stations) const {
  const Station& own = stations[keyframe];
  Similarity tie = world_from_keyframe;
  // It may have been tied while the scale was only guessed, and to a keyframe that has no gauge yet.
  int placed = keyframe;
  while (measured_at >= 0 && placed > measured_at && !stations[placed].placed()) --placed;
  if (measured_at >= 0 && stations[measured_at].gauge == stations[placed].gauge)
    tie.scale = metres * own.map_from_camera.scale / stations[measured_at].map_from_camera.scale;
  return tie * inverse(own.map_from_camera);
}

void Moorings::Mooring::tie(const std::vector<Station>& stations, int to_keyframe, const Similarity& world_from_map) {
  keyframe = to_keyframe;
  world_from_keyframe = world_from_map * stations[keyframe].map_from_camera;
  world_from_keyframe.rotation = orthonormalized(world_from_keyframe.rotation);
}

void Moorings::Mooring::follow_target(const std::vector<Station>& stations, const Camera& camera) {
  if (!last) return;
  const Rigid map_from_camera = stations[last->foothold.keyframe].map_from_camera * last->foothold.keyframe_from_camera;
  const Similarity before = world_from_map(stations);
  if (!explains(before, {map_from_camera, last->target}, camera))
    tie(stations, last->foothold.keyframe,
        anchor_through(map_from_camera, last->target.target_from_camera, before.scale));
}

int Moorings::find(const std::vector<Station>& stations, int island) const {
  int index = static_cast<int>(moorings_.size()) - 1;
  while (index >= 0 && stations[moorings_[index].keyframe].island != island) --index;
  return index;
}

void Moorings::take_world(int world_target) {
  if (std::exchange(world_target_, world_target) != world_target) moorings_.clear();
}

void Moorings::note(const std::vector<Station>& stations, const TrackerState& state,
                    const std::optional<TargetFix>& target) {
  const MapSighting& seen = state.map;
  int index = find(stations, seen.island);
  if (index < 0) {
    if (state.state == TrackingState::kLost) return;
    // Islands without depth come and go, and must not crowd out those that can be found again.
    if (!moorings_.empty() && !moorings_.back().lasts) moorings_.pop_back();
    if (moorings_.size() == kMostMoorings) moorings_.erase(moorings_.begin());
    const float scale = state.world_target < 0 ? 1 : guess_scale({state.world_from_camera}, seen.nearness);
    index = static_cast<int>(moorings_.size());
    moorings_.emplace_back().tie(stations, seen.foothold.keyframe,
                                 anchor_through(seen.map_from_camera, state.world_from_camera, scale));
  }
  Mooring& mooring = moorings_[index];
  mooring.lasts = mooring.lasts || seen.has_depth;
  if (!target) return;
  mooring.last = {seen.foothold, *target};
  mooring.follow_target(stations, state.camera);
}

void Moorings::refit(const std::vector<Station>& stations, const WorldMap& map) {
  constexpr std::size_t kMostFixes = 40;
  constexpr float kSameScale = 0.1F;
  const int island = map.station(map.newest()).island;
  const int index = find(stations, island);
  if (index < 0) return;
  Mooring& mooring = moorings_[index];
  std::vector<DoubleFix> fixes;
  int newest = -1;
  for (auto entry = map.keyframes.rbegin(); entry != map.keyframes.rend() && fixes.size() < kMostFixes; ++entry) {
    const MapKeyframe& keyframe = entry->second;
    if (keyframe.station.island != island || !keyframe.target) continue;
    newest = std::max(newest, entry->first);
    fixes.push_back({keyframe.station.pose(), *keyframe.target, keyframe.station.gauge});
  }
  if (fixes.empty()) return;
  const float scale = mooring.world_from_map(stations).scale;
  const AnchorFit fit = fit_anchor(fixes, scale);
  const bool was_measured = mooring.measured_at >= 0 && stations[mooring.measured_at].gauge == stations[newest].gauge;
  // A target that went along with the camera for a moment can give any scale.
  const bool doubtful =
      was_measured && fit.travel < mooring.travel && std::abs(std::log(fit.world_from_map.scale / scale)) > kSameScale;
  if (!doubtful) mooring.tie(stations, newest, fit.world_from_map);
  if (!doubtful && fit.travel > 0) {
    mooring.travel = std::max(fit.travel, was_measured ? mooring.travel : 0);
    mooring.measured_at = newest;
    mooring.metres = mooring.world_from_keyframe.scale;
  }
  mooring.follow_target(stations, map.camera);
}

std::optional<Similarity> Moorings::world_from_map(const std::vector<Station>& stations) const {
  const int index = find(stations, stations.back().island);
  if (index < 0) return std::nullopt;
  return moorings_[index].world_from_map(stations);
}

bool Moorings::metric(const std::vector<Station>& stations, int gauge) const {
  const int index = find(stations, stations.back().island);
  return index >= 0 && moorings_[index].measured_at >= 0 && stations[moorings_[index].measured_at].gauge == gauge;
}

}  // namespace orrery
