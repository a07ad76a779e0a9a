#include "world/map_path.hpp"

#include <map>
#include <utility>

#include "math/samples.hpp"
#include "world/anchor.hpp"

namespace orrery {
namespace {

using Poses = std::vector<std::optional<Rigid>>;

/// A frame on an island.
struct Visit {
  std::size_t frame;
  Rigid map_from_camera;
  const Station* station;
};

/// A frame also takes its share of the correction that the next keyframe got, so that the path has no step there.
Rigid resolve(std::span<const Station> stations, const Foothold& foothold, double seconds) {
  const Station& own = stations[foothold.keyframe];
  const Rigid pose = own.map_from_camera * foothold.keyframe_from_camera;
  if (foothold.keyframe + 1 == std::ssize(stations)) return pose;
  const Station& next = stations[foothold.keyframe + 1];
  if (!next.follows_last || !(next.seconds > own.seconds)) return pose;
  const auto share = static_cast<float>(clamp((seconds - own.seconds) / (next.seconds - own.seconds), 0.0, 1.0));
  const Rigid tracked = own.map_from_camera * next.last_from_camera;
  const Vec3 turn = rotation_to_vector(next.pose().rotation * transpose(tracked.rotation));
  return {rotation_from_vector(share * turn) * pose.rotation,
          pose.translation + share * (next.centre() - tracked.translation)};
}

/// The ties of one island to the world.
class IslandAnchors {
 public:
  IslandAnchors(const std::vector<PathFrame>& frames, const Poses& poses, const std::vector<Visit>& visits,
                bool has_target) {
    for (const Visit& visit : visits) {
      const PathFrame& frame = frames[visit.frame];
      const std::optional<Rigid>& pose = poses[visit.frame];
      if (!pose) continue;
      const TargetFix target{*pose, {}, frame.patches};
      if (!first_)
        first_ =
            anchor_through(visit.map_from_camera, *pose, has_target ? guess_scale(target, visit.station->nearness) : 1);
      if (frame.patches == 0) continue;
      if (fixes_.empty()) scale_ = guess_scale(target, visit.station->nearness);
      fixes_.push_back({visit.map_from_camera, target, visit.station->gauge});
    }
    // The widest travel before a target at rest gives the scale wherever a shorter one does not.
    float travel = 0;
    const float guess = scale_;
    for (std::size_t end = fixes_.size(); end > 0; end -= std::min(end, kMostFrames / 4)) {
      const AnchorFit fit = fit_anchor(fixes_before(end), guess);
      if (fit.travel > travel) scale_ = fit.world_from_map.scale;
      travel = std::max(travel, fit.travel);
    }
  }

  /// After so many frames on the target.
  std::optional<Similarity> after(std::size_t count) const {
    if (fixes_.empty()) return first_;
    if (count > 0) return fit_anchor(fixes_before(count), scale_).world_from_map;
    const auto end = static_cast<std::ptrdiff_t>(std::min(fixes_.size(), kMostFrames));
    return fit_anchor(thinned(std::vector(fixes_.begin(), fixes_.begin() + end), kMostFixes), scale_).world_from_map;
  }

 private:
  static constexpr std::size_t kMostFrames = 120;
  static constexpr std::size_t kMostFixes = 40;

  /// The newest first.
  std::vector<DoubleFix> fixes_before(std::size_t end) const {
    const auto newest = fixes_.rend() - static_cast<std::ptrdiff_t>(end);
    return thinned(std::vector(newest, newest + static_cast<std::ptrdiff_t>(std::min(end, kMostFrames))), kMostFixes);
  }

  std::vector<DoubleFix> fixes_;
  std::optional<Similarity> first_;
  float scale_ = 1;
};

/// Frames that the map did not place keep their live pose against the last that it did. So do those without a pose,
/// against any.
void follow_on(const std::vector<PathFrame>& frames, const std::vector<bool>& by_map, Poses& poses) {
  std::optional<Rigid> final_from_live;
  bool after_map = false;
  for (std::size_t i = 0; i < frames.size(); ++i) {
    const PathFrame& frame = frames[i];
    std::optional<Rigid>& pose = poses[i];
    if (frame.patches > 0) {
      final_from_live = Rigid{Mat3::identity(), {}};
      after_map = false;
    }
    if (!frame.live) continue;
    after_map = after_map || by_map[i];
    if (by_map[i] || (!after_map && frame.world_from_camera)) {
      if (pose) final_from_live = *pose * inverse(*frame.live);
    } else if (final_from_live) {
      pose = *final_from_live * *frame.live;
    }
  }
}

/// Returns the island's tie with the target where it last stood, if it has one.
std::optional<Similarity> place_island(const std::vector<PathFrame>& frames, const std::vector<Visit>& visits,
                                       bool has_target, Poses& poses) {
  const IslandAnchors anchors(frames, poses, visits, has_target);
  const std::optional<Similarity> first = anchors.after(0);
  if (!first) return std::nullopt;
  Similarity world_from_map = *first;
  std::size_t on_target = 0;
  std::size_t fitted_at = 0;
  for (const Visit& visit : visits) {
    if (frames[visit.frame].patches > 0) {
      ++on_target;
      continue;
    }
    if (std::exchange(fitted_at, on_target) != on_target) world_from_map = anchors.after(on_target).value_or(*first);
    poses[visit.frame] = world_from_map * visit.map_from_camera;
  }
  return anchors.after(on_target);
}

}  // namespace

MapPath place_in_world(const std::vector<PathFrame>& frames, std::span<const Station> stations, bool has_target) {
  std::map<int, std::vector<Visit>> islands;
  for (const Station& station : stations) {
    if (station.placed()) islands[station.island];
  }
  MapPath path;
  for (std::size_t i = 0; i < frames.size(); ++i) {
    path.poses.push_back(frames[i].world_from_camera);
    const std::optional<Foothold>& foothold = frames[i].foothold;
    if (!foothold) continue;
    const Station& station = stations[foothold->keyframe];
    if (const auto found = islands.find(station.island); found != islands.end())
      found->second.push_back({i, resolve(stations, *foothold, frames[i].seconds), &station});
  }

  std::vector<bool> by_map(frames.size());
  follow_on(frames, by_map, path.poses);
  std::size_t most = 0;
  for (const auto& [island, visits] : islands) {
    const std::optional<Similarity> anchor = place_island(frames, visits, has_target, path.poses);
    if (!anchor) continue;
    for (const Visit& visit : visits) by_map[visit.frame] = true;
    follow_on(frames, by_map, path.poses);
    if (visits.size() <= most) continue;
    most = visits.size();
    path.main_island = {island, *anchor};
  }
  if (path.main_island || has_target || islands.empty()) return path;

  const auto& [island, visits] =
      *std::ranges::max_element(islands, {}, [](const auto& entry) { return entry.second.size(); });
  if (std::ssize(visits) <= std::ranges::count_if(path.poses, &std::optional<Rigid>::has_value)) return path;
  path.poses.assign(frames.size(), std::nullopt);
  path.poses[visits.front().frame] = Rigid{Mat3::identity(), {}};
  if (const std::optional<Similarity> anchor = place_island(frames, visits, false, path.poses))
    path.main_island = {island, *anchor};
  return path;
}

}  // namespace orrery
