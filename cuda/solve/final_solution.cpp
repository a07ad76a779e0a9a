#include "solve/final_solution.hpp"

#include <algorithm>

#include "camera/calibrations.hpp"
#include "reconstruction/target_map.hpp"
#include "solve/export_map.hpp"
#include "solve/map_path.hpp"
#include "solve/solved_scene.hpp"

namespace orrery {
namespace {

using Entry = Trajectory::Entry;

/// Rotation tracking matches each frame with all keyframes, so it places photos that come in no order.
bool rotations_place_more(const SolveInput& input, const ClipSolution& clip) {
  const std::vector<Entry>& entries = input.trajectory.entries();
  const auto solved = std::ranges::count_if(clip.frames, [](const auto& frame) { return frame && frame->map == 0; });
  return !input.trajectory.half_size() && input.trajectory.saved() == nullptr &&
         2 * solved <= std::ranges::count_if(entries, &Entry::by_scene);
}

FocalSource source_of(const SolveInput& input, const ClipSolution& clip) {
  if (input.prior.unknowns.focal_deviation == 0) return FocalSource::kGiven;
  if (!clip.has_lens) return input.live_source;
  if (!clip.focal_told) return FocalSource::kGuess;
  return clip.target_leads ? FocalSource::kTarget : FocalSource::kMap;
}

/// Builds the solution's frames, in the order of its steps.
class Assembly {
 public:
  Assembly(const SolveInput& input, ClipSolution solved, Frames target_frames)
      : input_(input), clip_(std::move(solved)), target_frames_(target_frames), entries_(input.trajectory.entries()) {
    const Camera& live = input.rotations.camera;
    const ClipSolution& clip = clip_;
    solution_ = {.camera = to_calibration(clip.has_lens ? clip.lens.camera : live),
                 .focal_source = source_of(input, clip),
                 .readout = clip.has_lens ? clip.lens.readout : Vec2{},
                 .contradicting_focal_px = clip.contradicting_focal,
                 .hurried = clip.hurried,
                 .world_target = input.trajectory.world_target()};
    solution_.scaled = input.trajectory.saved() != nullptr && input.trajectory.saved()->metric;
    solution_.world_from_targets.resize(input.trajectory.target_count());
    // The live poses of a target are filtered, and rest on all its patches. They stand unless the lens has changed.
    relocalises_ = clip.target && clip.has_lens && clip.lens.terms() != BundleLens{live}.terms();
    for (const Entry& entry : entries_) measure(entry);
  }

  Solution finish() {
    const MapPath path = find_path();
    for (std::size_t i = 0; i < entries_.size(); ++i) {
      if (const std::optional<PlacedFrame>& placed = path.frames[i]) place(i, *placed);
    }
    std::ranges::stable_sort(solution_.poses, {}, &TimedPose::time);
    if (path.main_map) export_main_map(*path.main_map);
    place_anchors(path);
    return std::move(solution_);
  }

 private:
  MapPath find_path() const {
    const SavedMap* saved = input_.trajectory.saved();
    // As tracked, frames have their live poses in the world.
    if (saved == nullptr || clip_.frames.empty())
      return place_in_world(frames_, input_.trajectory.half_size(), input_.alignment);
    std::vector<bool> in_world;
    in_world.reserve(clip_.maps.size());
    for (const Reconstruction& map : clip_.maps) in_world.push_back(map.holds_points());
    return place_in_saved_world(frames_, in_world, saved->metric);
  }

  void export_main_map(const AlignedMap& main) {
    constexpr std::size_t kLeastViews = 3;
    std::vector<ExportedView> views;
    for (std::size_t i = 0; i < entries_.size(); ++i) {
      const std::optional<SolvedFrame>& solved = frames_[i].solved;
      const std::optional<int>& id = entries_[i].keyframe;
      if (id && solved && solved->map == main.map) views.push_back({*id, entries_[i].tracked, *solved});
    }
    solution_.map =
        export_map(clip_.maps[main.map], input_.trajectory.tracks().frames(), views, main.world_from_map, kLeastViews);
  }

  void place_anchors(const MapPath& path) {
    std::vector<SolvedScene::Link> links;
    for (std::size_t i = 0; i < entries_.size(); ++i) {
      const std::optional<SolvedFrame>& solved = frames_[i].solved;
      links.push_back({entries_[i].tracked, solved, solved ? path.scales.at(solved->map) : 1});
      FrameSolution& own = solution_.frames[i];
      if (solved && solved->has_position) {
        own.inverse_depth = solved->inverse_depth / links.back().unit;
      } else if (own.state == TrackingState::kTarget) {
        own.inverse_depth = 1 / norm(own.world_from_camera.translation);
      }
    }
    const SavedMap* saved = input_.trajectory.saved();
    std::vector<std::optional<Level>> levels(clip_.maps.size());
    for (std::size_t i = 0; i < levels.size(); ++i) {
      if (saved != nullptr && clip_.maps[i].holds_points()) levels[i] = {saved->up, saved->floor};
    }
    const auto scene =
        std::make_shared<const SolvedScene>(std::move(clip_.maps), input_.trajectory.tracks().frames(),
                                            input_.trajectory.thumbnails(), std::move(links), path.main_map, levels);
    solution_.scene = scene;
    scene->find_up(solution_);
    if (saved != nullptr) scene->place_saved(*saved, input_.automatic_anchor, solution_);
    const auto& records = input_.trajectory.anchors();
    for (int i = 0; i < kMaxAnchors; ++i) {
      if (const std::optional<AnchorRecord>& record = records.at(i)) scene->place(i, *record, solution_);
    }
    const bool chosen = std::ranges::any_of(records, [](const auto& record) { return record.has_value(); });
    const bool inherited = saved != nullptr && !saved->anchors.empty();
    if (input_.automatic_anchor && !chosen && !inherited && input_.trajectory.world_target() < 0)
      scene->place_automatically(solution_);
  }

  void measure(const Entry& entry) {
    PathFrame& frame = frames_.emplace_back(
        PathFrame{{}, input_.trajectory.pose_without_map(input_.rotations, entry), entry.on_target(), entry.patches});
    if (entry.tracked >= 0 && !clip_.frames.empty()) frame.solved = clip_.frames[entry.tracked];
    if (frame.solved && clip_.maps[frame.solved->map].model.zooms) scene_zoom_ = frame.solved->zoom;
    const bool was_lost = entry.state == TrackingState::kLost && entry.reason != LostReason::kUnknownView;
    FrameSolution& own =
        solution_.frames.emplace_back(FrameSolution{.time = entry.time,
                                                    .reason = was_lost ? entry.reason : LostReason::kNoFit,
                                                    .focal_px = solution_.camera.fx,
                                                    .targets = entry.targets,
                                                    .markers = entry.markers});
    const float ratio = solution_.camera.fx * entry.focal_scale / input_.prior.camera.fx;
    const auto refocus = [&](TargetResult& target) {
      if (target.seen && std::abs(ratio - 1) > 1e-6F)
        target.camera_from_target = refocused(target.camera_from_target, ratio);
    };
    std::ranges::for_each(own.targets, refocus);
    std::ranges::for_each(own.markers, refocus);
    frame.markers = sights_of(own.markers);
    if (!entry.on_target() || target_frames_.empty()) return;
    if (relocalises_ && clip_.target) {
      const TargetFit fit =
          localise_on_target(*clip_.target, target_frames_, entry.sampled, input_.rotations.camera, scene_zoom_);
      frame.world_from_camera = fit.view.world_from_camera;
      TargetResult& world = own.targets[input_.trajectory.world_target()];
      world.camera_from_target = inverse(fit.view.world_from_camera);
      for (MarkerResult& marker : own.markers) {
        if (marker.target == input_.trajectory.world_target() && marker.marker == world.marker)
          marker.camera_from_target = world.camera_from_target;
      }
      own.focal_px *= fit.view.zoom;
      own.error_px = fit.error_px;
    } else {
      own.error_px = target_error_px({input_.trajectory.half_size().value_or(Vec2{})}, target_frames_[entry.sampled],
                                     input_.rotations.camera);
    }
  }

  void place(std::size_t i, const PlacedFrame& placed) {
    const Entry& entry = entries_[i];
    FrameSolution& own = solution_.frames[i];
    own.state = entry.state == TrackingState::kLost ? TrackingState::kRotation : entry.state;
    own.reason = LostReason::kNone;
    own.map = placed.map;
    own.world_from_camera = placed.world_from_camera;
    own.metric = placed.metric;
    own.inliers = entry.inliers;
    if (const std::optional<SolvedFrame>& solved = frames_[i].solved; solved && placed.by_map) {
      if (!entry.on_target()) own.state = solved->has_position ? TrackingState::kWorld : TrackingState::kRotation;
      own.focal_px = solution_.camera.fx * solved->zoom;
      own.inliers = solved->inliers;
      own.error_px = solved->error_px;
    }
    if (placed.map != 0) return;
    solution_.poses.push_back({entry.time, placed.world_from_camera});
    for (int k = 0; k < std::ssize(own.targets) && own.state != TrackingState::kRotation; ++k) {
      if (!own.targets[k].seen) continue;
      solution_.world_from_targets[k] = k == input_.trajectory.world_target()
                                            ? Rigid{Mat3::identity(), {}}
                                            : placed.world_from_camera * own.targets[k].camera_from_target;
    }
  }

  const SolveInput& input_;
  ClipSolution clip_;
  Frames target_frames_;
  const std::vector<Entry>& entries_;
  bool relocalises_ = false;
  std::optional<float> scene_zoom_;  ///< The last that a map measured.
  std::vector<PathFrame> frames_;
  Solution solution_;
};

}  // namespace

Solution solve_all(const SolveInput& input, Device& device, DecisionLog& log, const SolveProgress& progress) {
  const Trajectory& trajectory = input.trajectory;
  const std::vector<TrackStore::Frame> target_frames = trajectory.target_tracks(input.rotations.focal_scale);
  std::optional<Reconstruction> target;
  if (const std::optional<Vec2> half_size = trajectory.half_size()) {
    ReconstructionOptions options = input.options;
    options.models = options.target_models;
    Workshop workshop(target_frames, options, device, log, nullptr);
    target = solve_target({*half_size}, input.prior.model(), input.prior.live, workshop);
    if (target->views.empty()) target.reset();
  }
  Workshop workshop(trajectory.tracks().frames(), input.options, device, log, progress);
  ClipSolution clip = solve_clip(input.prior, std::move(target), workshop);
  if (rotations_place_more(input, clip)) {
    if (!clip.frames.empty()) log.add("solve", "kept the poses of rotation tracking, which places many more frames");
    clip = {};
  }
  return Assembly(input, std::move(clip), target_frames).finish();
}

Solution solution_as_tracked(const SolveInput& input) { return Assembly(input, {}, {}).finish(); }

}  // namespace orrery
