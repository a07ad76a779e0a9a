#include "solve/save_map.hpp"

#include <algorithm>
#include <numeric>
#include <stdexcept>

#include "math/samples.hpp"
#include "solve/solved_scene.hpp"

namespace orrery {
namespace {

/// Gathers points and views in the frame of the solve's main map.
class MapSaver {
 public:
  MapSaver(const SolvedScene& scene, const SparseMap& live) : scene_(scene), live_(live) {
    if (live.saved) {
      saved_.points = live.saved->points;
      saved_.views = live.saved->views;
    }
    for (std::uint32_t i = 0; i < saved_.points.size(); ++i) indices_[i + 1] = i;
    for (const auto& [id, landmark] : live.landmarks) {
      if (landmark.patch) landmarks_[landmark.patch->track].push_back(id);
    }
    for (const SolvedScene::Link& link : scene.links()) {
      if (link.tracked >= 0) solved_.push_back(link.solved);
    }
  }

  void add(int index) {
    const Reconstruction& map = scene_.maps()[index];
    std::vector<const ScenePoint*> points;
    for (const ScenePoint& point : map.points) {
      if (is_worth_keeping(point)) points.push_back(&point);
    }
    // The longest part of a track speaks for it.
    std::ranges::stable_sort(points, std::greater{}, [](const ScenePoint* point) { return point->sightings.size(); });
    const std::size_t known = saved_.points.size();
    for (const ScenePoint* point : points) {
      if (!indices_.contains(point->look.track)) add_point(map, index, *point);
    }
    const SceneView* last = nullptr;
    for (const SceneView& view : map.views) {
      if (last == nullptr || &view == &map.views.back() || is_apart(*last, view)) add_view(map, *(last = &view), known);
    }
  }

  SavedMap finish() {
    for (const auto& [track, index] : indices_) add_looks(track, saved_.points[index]);
    saved_.views = thinned(std::move(saved_.views), SavedMap::kMaxViews);
    keep_seen_points();
    return std::move(saved_);
  }

 private:
  /// What moves gets little trust, so no passer-by is kept.
  static bool is_worth_keeping(const ScenePoint& point) {
    constexpr float kLeastTrust = 0.3F;
    return point.placed && (point.place.held || (point.has_depth && point.trust > kLeastTrust &&
                                                 point.sightings.size() > 2 && point.place.inverse_depth > 0));
  }

  static bool is_apart(const SceneView& a, const SceneView& b) {
    constexpr float kApart = 0.1F;  // In radians and typical depths.
    return norm(a.centre() - b.centre()) * a.inverse_depth +
               angle_between(a.world_from_camera.rotation, b.world_from_camera.rotation) >
           kApart;
  }

  /// Its patch was cut in its track's first frame, so that frame's final pose gives the patch its size.
  void add_point(const Reconstruction& map, int index, const ScenePoint& point) {
    const TrackId track = point.look.track;
    const auto landmarks = landmarks_.find(track);
    const std::optional<SolvedFrame>& first = solved_.at(TrackStore::first_frame_of(scene_.tracks(), track));
    if (landmarks == landmarks_.end() || !first || first->map != index) return;
    const LandmarkPatch patch = live_.landmarks.at(landmarks->second.front()).patch.value_or(LandmarkPatch{});
    const Rigid& pose = first->map_from_camera;
    InverseDepthPoint place =
        InverseDepthPoint{point.place.origin, point.place.direction, {}, {}, point.place.inverse_depth}.from(
            pose.translation);
    const Camera camera = map.lens.zoomed(first->zoom);
    const std::optional<Vec2> pixel = project(camera, place.in_camera(pose));
    if (!pixel) return;
    place.set_patch(camera, pose.rotation, *pixel, {{patch.size, 0}, {0, patch.size}});
    for (const Sighting& sighting : point.sightings)
      place.baseline = std::max(place.baseline, place.baseline_to(map.views[sighting.view].centre()));
    indices_[track] = static_cast<std::uint32_t>(saved_.points.size());
    SavedMap::Point& own = saved_.points.emplace_back(SavedMap::Point{
        place.origin, place.direction, place.across, place.down, place.inverse_depth, place.baseline, patch.colour});
    std::copy_n(patch.grey.begin(), own.patch.size(), own.patch.begin());
    own.looks.push_back(patch.descriptor.words);
  }

  /// Only if it shows some points from the index `first_new` on. So a room that is seen again does not grow.
  void add_view(const Reconstruction& map, const SceneView& view, std::size_t first_new) {
    std::vector<std::uint32_t> points;
    for (const int i : view.points) {
      const auto found = indices_.find(map.points[i].look.track);
      if (found != indices_.end() && is_worth_keeping(map.points[i])) points.push_back(found->second);
    }
    std::ranges::sort(points);
    points.erase(std::unique(points.begin(), points.end()), points.end());
    const auto known = static_cast<std::size_t>(std::ranges::lower_bound(points, first_new) - points.begin());
    if (known < kAmpleKnown && known < points.size()) saved_.views.push_back({view.world_from_camera, points});
  }

  void add_looks(TrackId track, SavedMap::Point& point) {
    std::vector<Descriptor> looks;
    looks.reserve(point.looks.size());
    for (const auto& words : point.looks) looks.push_back({words});
    std::vector<LandmarkId>& ids = landmarks_[track];
    std::ranges::sort(ids);
    for (const LandmarkId id : ids) {
      for (const Descriptor& look : live_.landmarks.at(id).looks) add_look(look, looks);
    }
    for (std::size_t i = point.looks.size(); i < looks.size(); ++i) point.looks.push_back(looks[i].words);
  }

  /// Those of some view, and no more than fit.
  void keep_seen_points() {
    std::vector<std::uint32_t> kept;
    for (const SavedMap::View& view : saved_.views) kept.insert(kept.end(), view.points.begin(), view.points.end());
    std::ranges::sort(kept);
    kept.erase(std::unique(kept.begin(), kept.end()), kept.end());
    kept = thinned(std::move(kept), SavedMap::kMaxPoints);
    for (SavedMap::View& view : saved_.views) {
      std::erase_if(view.points, [&](std::uint32_t i) { return !std::ranges::binary_search(kept, i); });
      for (std::uint32_t& i : view.points)
        i = static_cast<std::uint32_t>(std::ranges::lower_bound(kept, i) - kept.begin());
    }
    for (std::size_t i = 0; i < kept.size(); ++i) std::swap(saved_.points[i], saved_.points[kept[i]]);
    saved_.points.resize(kept.size());
  }

  /// A view that found so many points of the earlier map needs no more.
  static constexpr std::size_t kAmpleKnown = 150;

  const SolvedScene& scene_;
  const SparseMap& live_;
  std::vector<std::optional<SolvedFrame>> solved_;  ///< For each frame of the tracks.
  std::unordered_map<TrackId, std::vector<LandmarkId>> landmarks_;
  std::unordered_map<TrackId, std::uint32_t> indices_;  ///< Into the points.
  SavedMap saved_;
};

void move_saved_points(const Sim3& new_from_old, SavedMap& map) {
  for (SavedMap::Point& point : map.points) {
    const InverseDepthPoint moved = new_from_old * place_of(point);
    point = {moved.origin,
             normalized(moved.direction),
             moved.across,
             moved.down,
             moved.inverse_depth,
             moved.baseline,
             point.rgba,
             point.patch,
             std::move(point.looks)};
  }
  for (SavedMap::View& view : map.views) {
    view.world_from_camera = new_from_old * view.world_from_camera;
    view.world_from_camera.rotation = orthonormalized(view.world_from_camera.rotation);
  }
}

/// Those that the run did not show. An automatic one gives way to any other.
void inherit_anchors(const SavedMap& old, const Sim3& new_from_old, SavedMap& map) {
  if (old.automatic_anchor) {
    if (!map.anchors.empty()) return;
    map.automatic_anchor = true;
  }
  map.anchors.resize(std::max(map.anchors.size(), old.anchors.size()));
  for (std::size_t i = 0; i < old.anchors.size(); ++i) {
    if (const std::optional<SavedMap::Anchor>& anchor = old.anchors[i]; anchor && !map.anchors[i])
      map.anchors[i] = {new_from_old * anchor->world_from_anchor, new_from_old.scale * anchor->width};
  }
}

}  // namespace

SavedMap save_map(const Solution& solution, const SparseMap& live) {
  constexpr std::size_t kLeastPoints = 60;
  const std::vector<std::size_t> frames = solution.mapped_frames();
  const std::optional<AlignedMap> main = solution.scene ? solution.scene->main() : std::nullopt;
  if (!main || frames.empty())
    throw std::runtime_error(live.saved ? "the saved map's room was never recognised"
                                        : "the camera never moved far enough to make a map");
  const SolvedScene& scene = *solution.scene;
  MapSaver saver(scene, live);
  for (int index = 0; index < std::ssize(scene.maps()); ++index) {
    if (index == main->map || scene.maps()[index].holds_points()) saver.add(index);
  }
  SavedMap saved = saver.finish();
  if (saved.points.size() < kLeastPoints)
    throw std::runtime_error("too few points were measured to find the room again. Move the camera further");
  move_saved_points(main->world_from_map, saved);

  // The world may have gone along with a target since this frame.
  const FrameSolution& frame = solution.frames[frames.back()];
  const Rigid now_from_then =
      (main->world_from_map * scene.links()[frames.back()].solved.value_or(SolvedFrame{}).map_from_camera) *
      inverse(frame.world_from_camera);
  for (const AnchorResult& anchor : frame.anchors) {
    const Rigid pose = now_from_then * anchor.world_from_anchor;
    saved.anchors.emplace_back();
    if (anchor.known) saved.anchors.back() = {{orthonormalized(pose.rotation), pose.translation}, anchor.width};
  }
  saved.automatic_anchor = solution.automatic_anchor && !saved.anchors.empty() && saved.anchors.front();
  if (live.saved) inherit_anchors(*live.saved, main->world_from_map, saved);
  saved.up = normalized(solution.up);
  saved.floor = solution.floor;
  saved.metric =
      solution.scaled || std::ranges::any_of(frames, [&](std::size_t i) { return solution.frames[i].metric; });
  return saved;
}

}  // namespace orrery
