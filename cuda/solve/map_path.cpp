#include "solve/map_path.hpp"

#include <algorithm>
#include <limits>
#include <map>

#include "math/samples.hpp"
#include "solve/standing_target.hpp"

namespace orrery {
namespace {

/// A frame of a map.
struct Visit {
  std::size_t frame;
  SolvedFrame solved;
  int scale_group;  ///< As in a KeyframePose.
};

/// One map against the target.
class TargetPath {
 public:
  /// `frames` of the target's second place are given in its first's frame from now on.
  TargetPath(std::vector<PathFrame>& frames, const std::vector<Visit>& visits, Vec2 half_size,
             const AlignmentOptions& options)
      : options_(options) {
    for (const Visit& visit : visits) {
      const PathFrame& frame = frames[visit.frame];
      if (frame.patches == 0 || !frame.world_from_camera) continue;
      pairs_.push_back(
          {visit.solved.map_from_camera, {*frame.world_from_camera, half_size, frame.patches}, visit.scale_group});
      pair_frames_.push_back(visit.frame);
      if (pairs_.size() == 1) scale_ = guess_scale(pairs_.front().target, visit.solved.inverse_depth);
    }
    if ((weak_ = align_by_weak_target(pairs_))) return;
    // The widest travel before a target at rest gives the scale wherever a shorter one does not.
    float travel = 0;
    const float guess = scale_;
    for (std::size_t end = pairs_.size(); end > 0; end -= std::min(end, kMostFrames / 4)) {
      const AlignmentFit fit = fit_alignment(pairs_before(end), guess, options_);
      if (fit.travel > 0) metric_groups_.push_back(pairs_[end - 1].scale_group);
      if (fit.travel > travel) scale_ = fit.world_from_map.scale;
      travel = std::max(travel, fit.travel);
    }
    if (const std::optional<MarkerScale> given = empty() ? std::nullopt : marker_scale(frames, visits);
        given && given->travel > travel) {
      travel = given->travel;
      scale_ = given->metres;
      options_ = with_given_scale(options_);
      metric_groups_.push_back(pairs_.back().scale_group);
    }
    if (travel > 0) ignore_leaps(frames);
  }

  bool empty() const { return pairs_.empty(); }

  /// As in an AlignedMap.
  std::pair<std::size_t, std::size_t> metric_frames(const std::vector<Visit>& visits) const {
    if (weak_) return {visits.front().frame, kNoEnd};
    if (empty() || std::ranges::count(metric_groups_, pairs_.back().scale_group) == 0) return {};
    const int group = pairs_.back().scale_group;
    const auto first = std::ranges::find(visits, group, &Visit::scale_group);
    const auto end = std::find_if(first, visits.end(), [&](const Visit& own) { return own.scale_group != group; });
    return {first->frame, end == visits.end() ? kNoEnd : end->frame};
  }

  /// Returns the alignment with the target where it last stood.
  Sim3 place(const std::vector<PathFrame>& frames, const std::vector<Visit>& visits, MapPath& path) const {
    const auto put = [&](const Visit& visit, const Rigid& pose) {
      path.frames[visit.frame] = {pose, 0, true, weak_ || std::ranges::count(metric_groups_, visit.scale_group) > 0};
    };
    if (weak_) {
      for (const Visit& visit : visits) put(visit, *weak_ * visit.solved.map_from_camera);
      // A frame that the front end skipped has moved against the last as the target says.
      for (std::size_t i = visits.front().frame + 1; i < frames.size(); ++i) {
        const std::optional<Rigid>& own = frames[i].world_from_camera;
        const std::optional<Rigid>& last = frames[i - 1].world_from_camera;
        const std::optional<PlacedFrame>& placed = path.frames[i - 1];
        if (!frames[i].solved && frames[i].on_target && frames[i - 1].on_target && own && last && placed)
          path.frames[i] = {placed->world_from_camera * inverse(*last) * *own, 0, false, true};
      }
      return *weak_;
    }
    std::size_t seen = 0;  // Frames on the target.
    for (auto visit = visits.begin(); visit != visits.end();) {
      const auto on_target = [&](const Visit& own) { return frames[own.frame].patches > 0; };
      const auto back = std::find_if(visit, visits.end(), on_target);
      if (back != visit) {
        // What the two ends of an absence disagree by is drift, which is spread over the way.
        const Sim3 leaving = seen > 0 ? after(seen) : before(0);
        const Sim3 returning = seen > 0 && back != visits.end() ? before(seen) : leaving;
        std::vector<float> way{0};
        for (auto own = visit; own != back; ++own)
          way.push_back(way.back() + step_between(own[seen > 0 ? -1 : 0], *own));
        const Rigid& last = back[-1].solved.map_from_camera;
        const bool drifted = way.back() > kMinWay && norm(returning * last.translation - leaving * last.translation) *
                                                             visit->solved.inverse_depth <
                                                         kMaxDrift * way.back() * leaving.scale;
        for (std::size_t k = 1; visit != back; ++visit, ++k) {
          const Rigid& own = visit->solved.map_from_camera;
          put(*visit, between(leaving * own, returning * own, drifted ? way[k] / way.back() : 0));
        }
      }
      for (; visit != visits.end() && on_target(*visit); ++visit) ++seen;
    }
    return after(pairs_.size());
  }

 private:
  static constexpr std::size_t kNoEnd = std::numeric_limits<std::size_t>::max();
  static constexpr std::size_t kMostFrames = 120;
  static constexpr std::size_t kMostPairs = 40;
  // A way is in radians and typical depths.
  static constexpr float kMinWay = 0.2F;
  static constexpr float kMaxDrift = 0.1F;  ///< Of the way. More means that the target was moved.

  static float step_between(const Visit& a, const Visit& b) {
    const Rigid& from = a.solved.map_from_camera;
    const Rigid& to = b.solved.map_from_camera;
    return norm(to.translation - from.translation) * a.solved.inverse_depth + angle_between(from.rotation, to.rotation);
  }

  /// Of the scale group in which the target was last seen.
  std::optional<MarkerScale> marker_scale(const std::vector<PathFrame>& frames,
                                          const std::vector<Visit>& visits) const {
    std::vector<MarkerView> views;
    for (const Visit& visit : visits) {
      if (visit.scale_group >= 0 && visit.scale_group == pairs_.back().scale_group)
        views.push_back({visit.solved.map_from_camera, frames[visit.frame].markers});
    }
    return scale_by_markers(views);
  }

  /// The newest first.
  std::vector<PosePair> pairs_before(std::size_t end) const {
    const auto newest = pairs_.rend() - static_cast<std::ptrdiff_t>(end);
    return thinned(std::vector(newest, newest + static_cast<std::ptrdiff_t>(std::min(end, kMostFrames))), kMostPairs);
  }

  /// After so many frames on the target, and before the next.
  Sim3 after(std::size_t count) const { return fit_alignment(pairs_before(count), scale_, options_).world_from_map; }
  Sim3 before(std::size_t count) const {
    const auto first = pairs_.begin() + static_cast<std::ptrdiff_t>(count);
    const auto end = first + static_cast<std::ptrdiff_t>(std::min(pairs_.size() - count, kMostFrames));
    return fit_alignment(thinned(std::vector(first, end), kMostPairs), scale_, options_).world_from_map;
  }

  /// The world goes with a target that is seen to be carried. One that turns up elsewhere while the camera travels
  /// through a map may be a second copy, and the camera has not leapt.
  void ignore_leaps(std::vector<PathFrame>& frames) {
    constexpr float kLeap = 0.3F;  // Of the target's distance, besides the drift.
    Rigid world_from_target{Mat3::identity(), {}};
    bool displaced = false;
    for (std::size_t k = 1; k < pairs_.size(); ++k) {
      const PosePair& last = pairs_[k - 1];
      PosePair& pair = pairs_[k];
      const Rigid own = pair.target.target_from_camera;
      const Rigid expected =
          alignment_through(last.map_from_camera, last.target.target_from_camera, scale_) * pair.map_from_camera;
      const float slack = kLeap * norm(own.translation) +
                          kMaxDrift * norm(expected.translation - last.target.target_from_camera.translation);
      const bool same_scale = pair.scale_group >= 0 && pair.scale_group == last.scale_group;
      if (same_scale && norm(world_from_target * own.translation - expected.translation) > slack) {
        displaced = norm(own.translation - expected.translation) > slack;
        world_from_target = displaced ? expected * inverse(own) : Rigid{Mat3::identity(), {}};
      }
      if (!displaced) continue;
      pair.target.target_from_camera = world_from_target * own;
      const std::size_t end = k + 1 < pairs_.size() ? pair_frames_[k + 1] : frames.size();
      for (std::size_t i = pair_frames_[k]; i < end; ++i) {
        if (std::optional<Rigid>& pose = frames[i].world_from_camera) pose = world_from_target * *pose;
      }
    }
  }

  AlignmentOptions options_;
  std::vector<PosePair> pairs_;
  std::vector<std::size_t> pair_frames_;
  std::optional<Sim3> weak_;
  std::vector<int> metric_groups_;
  float scale_ = 1;
};

/// Rotation tracking takes a move for a turn, so its poses hold only until a map shows travel.
void drop_rotations_after_travel(std::vector<PathFrame>& frames) {
  const auto drop = [](auto first, const auto& end) {
    for (bool travelled = false; first != end; ++first) {
      if (travelled && !first->on_target) first->world_from_camera.reset();
      travelled = !first->on_target && (travelled || (first->solved && first->solved->has_position));
    }
  };
  const auto anchor = std::ranges::find_if(frames, &PathFrame::on_target);
  if (anchor == frames.end()) return drop(frames.begin(), frames.end());
  drop(anchor, frames.end());
  drop(std::make_reverse_iterator(anchor), frames.rend());
}

std::map<int, std::vector<Visit>> visits_by_map(const std::vector<PathFrame>& frames) {
  std::map<int, std::vector<Visit>> maps;
  int groups = 0;
  for (std::size_t i = 0; i < frames.size(); ++i) {
    const std::optional<SolvedFrame>& solved = frames[i].solved;
    if (!solved) continue;
    std::vector<Visit>& visits = maps[solved->map];
    const int last = visits.empty() ? -1 : visits.back().scale_group;
    visits.push_back({i, *solved, !solved->has_position ? -1 : (last >= 0 ? last : groups++)});
  }
  return maps;
}

}  // namespace

MapPath place_in_world(std::vector<PathFrame> frames, std::optional<Vec2> half_size, const AlignmentOptions& options) {
  drop_rotations_after_travel(frames);
  MapPath path{std::vector<std::optional<PlacedFrame>>(frames.size())};
  std::vector<std::size_t> counts{0};  // Of frames, by the map that they are placed in.
  std::vector<std::optional<AlignedMap>> main_maps(1);
  std::size_t most = 0;
  for (const auto& [map, visits] : visits_by_map(frames)) {
    const TargetPath target(frames, visits, half_size.value_or(Vec2{}), options);
    const auto known = std::ranges::find_if(
        visits, [&](const Visit& visit) { return frames[visit.frame].world_from_camera.has_value(); });
    const bool in_world = known != visits.end();
    Sim3 world_from_map;
    if (target.empty()) {
      const Visit& first = in_world ? *known : visits.front();
      const Rigid pose = frames[first.frame].world_from_camera.value_or(Rigid{Mat3::identity(), {}});
      const float scale = half_size && in_world ? guess_scale({pose, *half_size, 0}, first.solved.inverse_depth) : 1;
      world_from_map = alignment_through(first.solved.map_from_camera, pose, scale);
      for (const Visit& visit : visits)
        path.frames[visit.frame] = {world_from_map * visit.solved.map_from_camera,
                                    in_world ? 0 : static_cast<int>(counts.size()), true, false};
    } else {
      world_from_map = target.place(frames, visits, path);
    }
    path.scales[map] = world_from_map.scale;
    if (!in_world) {
      counts.push_back(visits.size());
      main_maps.emplace_back(AlignedMap{map, world_from_map});
    } else if (visits.size() > most) {
      most = visits.size();
      main_maps.front() = {map, world_from_map, target.metric_frames(visits)};
    }
  }
  for (std::size_t i = 0; i < frames.size(); ++i) {
    const std::optional<Rigid>& own = frames[i].world_from_camera;
    if (own && !path.frames[i]) path.frames[i] = {*own, 0, false, frames[i].on_target};
    if (const std::optional<PlacedFrame>& placed = path.frames[i]; placed && placed->map == 0) ++counts.front();
  }
  const int world = half_size ? 0 : static_cast<int>(std::ranges::max_element(counts) - counts.begin());
  for (std::optional<PlacedFrame>& placed : path.frames) {
    if (placed && (placed->map == 0 || placed->map == world)) placed->map = world - placed->map;
  }
  path.main_map = main_maps[world];
  return path;
}

MapPath place_in_saved_world(const std::vector<PathFrame>& frames, const std::vector<bool>& in_world, bool metric) {
  MapPath path{std::vector<std::optional<PlacedFrame>>(frames.size())};
  int others = 0;
  for (const auto& [map, visits] : visits_by_map(frames)) {
    const int number = in_world[map] ? 0 : ++others;
    for (const Visit& visit : visits)
      path.frames[visit.frame] = {visit.solved.map_from_camera, number, true, metric && number == 0};
    path.scales[map] = 1;
    if (number == 0 && !path.main_map) path.main_map = {map, {}, {0, metric ? frames.size() : 0}};
  }
  return path;
}

}  // namespace orrery
