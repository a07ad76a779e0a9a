// SLAM's back end, and the one class that writes the atlas. It makes keyframes, has the local mapper work on them
// beside the frames, and hands each result to the front end and to the intrinsics estimator.
#pragma once

#include <future>

#include "orrery/tracker_options.hpp"
#include "slam/frontend/frontend_mirror.hpp"
#include "slam/keyframe_selector.hpp"
#include "slam/map/atlas.hpp"
#include "slam/map/map_snapshot.hpp"
#include "slam/mapping/local_mapper.hpp"

namespace orrery {

struct MapperOptions {
  KeyframeOptions keyframes;
  MappingOptions mapping;
  // A file's job is taken so many tracked frames after it began, so that runs repeat.
  int frames_per_job = 4;
  int frames_per_urgent_job = 1;           ///< Without a position, the pose slips further with each frame.
  int frames_per_standby_job = 12;         ///< While a target gives the pose, nothing waits for the result.
  int frames_before_standby = 45;          ///< After the map last gave the pose. A target's return may close a loop.
  int frames_per_search = 8;               ///< For a saved map, while the frames do not rest on it.
  std::size_t max_waiting_keyframes = 16;  ///< For the next job, if a live source outruns the jobs.
};

/// What the other stages made of a frame.
struct FrameSummary {
  double seconds = 0;
  bool skipped = false;  ///< The front end did not see it.
  int world_target = -1;
  std::optional<Rigid> world_from_camera;  ///< Nothing if it has no pose.
  int number = 0;                          ///< Of its frame of reference,
  BundleLens lens;                         ///< and what it holds for.
  bool pose_from_map = false;              ///< Or from a strip of the target, which the map vouches for.
  std::optional<TargetView> target;        ///< The world's, if that gave the pose by itself.
  AnchorSightings anchors{};
  std::vector<MarkerSight> markers;
};

/// Call it only between frames.
class Mapper {
 public:
  /// `state` is the host's copy of the front end's.
  Mapper(Device& device, const FrontendViews& frontend, FrontendState& state, IntrinsicsEstimator& intrinsics,
         const MapperOptions& options, const TrackerOptions& tracker, DecisionLog& log);

  /// Takes a result that is due.
  void before_frame();
  /// Makes the frame a keyframe if it should be one.
  void after_frame(const FrameSummary& frame);
  /// Waits for the job, and takes its result.
  void finish_job();
  /// Takes a result that is ready, and starts no job until `resume`.
  void pause();
  void resume() { paused_ = false; }
  bool busy() const { return job_.valid(); }
  /// Until its result is ready, which it does not take.
  void await_job() const {
    if (busy()) job_.wait();
  }
  /// Forgets the atlas.
  void reset();
  /// In the last frame, which the front end must have tracked.
  void place_anchor(int index, const MovingPoint& chosen, const std::optional<PatchSighting>& patch, bool upright,
                    std::span<const SurfacePoint> dense);
  void remove_anchor(int index) {
    atlas_.anchors.at(index).reset();
    atlas_.saved_anchors.at(index).reset();
  }
  /// The `camera_from_anchor` that one would have at first, in the map's units.
  Sim3 surface_at(const MovingPoint& chosen);
  /// Whether jobs should look for a place for a model.
  void want_spot(bool wanted) { wants_spot_ = wanted; }
  /// In the map, as the last job found it.
  const std::optional<Vec3>& spot() const { return spot_; }

  MapSnapshot snapshot() const;
  std::span<const KeyframePose> keyframe_poses() const { return atlas_.keyframe_poses; }
  /// Null unless the last frame is a keyframe.
  std::shared_ptr<const GreyThumbnail> new_thumbnail() const {
    return status_.new_keyframe ? atlas_.thumbnails.back().second : nullptr;
  }
  MapStatus status() const;
  /// In device memory.
  const Cloud* cloud() const { return cloud_; }
  /// It waits for the job. Its result is in the copy, but is not taken.
  Atlas copy_atlas() const;

 private:
  /// Whether the map is sound, and is only kept for when the target goes.
  bool stands_by() const;
  int add_keyframe(KeyframeCause cause);
  bool wants_search() const { return saved_ && frames_until_search_ == 0; }
  MappingTask next_task() const;
  void start();
  void join();
  void keep_view(const Sim3& world_from_map, const Tracks& before, Vec3 centre);
  void correct_waiting(const MapUpdate& update);
  void take_job();
  void refit_anchors();
  BundleLens lens() const;
  std::optional<Level> level_of(int submap) const;
  std::vector<Anchor::Neighbour> neighbours_of(Vec2 pixel);

  Device& device_;
  Arena arena_{device_};
  FrontendMirror frontend_;
  IntrinsicsEstimator& intrinsics_;
  MapperOptions options_;
  bool live_;
  DecisionLog& log_;

  Atlas atlas_;
  std::uint64_t seed_;
  std::shared_ptr<const SavedMap> saved_;
  std::unique_ptr<LocalMapper> local_mapper_;  ///< The job's, while there is one, and with it `atlas_.sparse`.
  KeyframeSelector selector_;
  FrameSummary frame_;  ///< The last.
  std::vector<NewKeyframe> waiting_;
  std::shared_ptr<const FeatureSet> features_;  ///< As in a MappingTask.
  // Of the sparse map, as the last job left it.
  MapStatus status_;
  float noise_ = 1;
  BundleLens lens_;
  bool zooms_ = false;
  Cloud* pinned_cloud_ = arena_.make_pinned<Cloud>();
  Cloud* cloud_ = arena_.make<Cloud>();

  int nearest_at_start_ = 0;  ///< The keyframe that was nearest the camera when the last job started.
  int frames_waited_ = 0, frames_until_standby_ = 0, frames_until_search_ = 0;
  bool paused_ = false, wants_spot_ = false;
  std::optional<Vec3> spot_;
  std::shared_future<MapUpdate> job_;  ///< Last, so that it ends before what it uses.
};

}  // namespace orrery
