// Chooses the map's keyframes, has the map extended beside the frame loop, and hands the results to the tracker.
#pragma once

#include <future>

#include "tracking/config.hpp"
#include "world/cartographer.hpp"
#include "world/moorings.hpp"
#include "world/track_memory.hpp"

namespace orrery {

/// Call it only between frames. `state` is always the host's copy of the tracker's; both are changed alike.
class WorldMapper {
 public:
  /// `config` must outlive it. A live source takes results when they are ready. For others they join at fixed frames,
  /// so that runs repeat.
  WorldMapper(Device& device, Arena& arena, const TrackViews& views, const PipelineConfig& config);

  /// Joins work that is due.
  void before_frame(TrackerState& state);
  /// Gives the frame its foothold, and keeps it if it is a new view.
  void after_frame(TrackerState& state, double seconds);
  /// Does all that is left, as thoroughly as it can.
  void settle(TrackerState& state);
  /// The same, but only if it would change the camera.
  void settle_camera(TrackerState& state);
  /// As the Pipeline's, as far as they concern this map.
  bool come_to_rest(TrackerState& state);
  std::function<OwnedSurvey()> copy_map(const TrackerState& state);
  void resume() { resting_ = false; }
  void reset();
  /// Stands the content on the surface at this pixel of the last frame, if it finds one.
  bool place_content(const TrackerState& state, Vec2 pixel);

  MapFacts facts() const;
  const Cloud* cloud() const { return cloud_; }
  /// Of every keyframe that there ever was.
  const std::vector<Station>& stations() const { return stations_; }
  /// Only after `settle`.
  const WorldMap& map() const { return cartographer_.map(); }

 private:
  struct Stand {
    int keyframe;
    Similarity keyframe_from_stand;
  };

  /// In pinned memory.
  struct Mirror {
    Tracks tracks;
    Looks looks;
    FeatureSet features;
    Cloud cloud;
  };

  CameraFreedom camera_freedom(const TrackerState& state) const;
  std::optional<TargetFix> target_in_view(const TrackerState& state) const;
  /// Whether the map is sound, and is only kept for when the target goes.
  bool stands_by(const TrackerState& state) const;
  bool wants_keyframe(const TrackerState& state);
  void capture(const TrackerState& state);
  void fetch_tracks();
  MapTask next_task(const TrackerState& state) const;
  void start(const TrackerState& state, bool thorough);
  void join(TrackerState& state);
  void take_stations(const MapNews& news);
  void take_camera(TrackerState& state) const;
  bool stand_at(const TrackerState& state, std::optional<Vec2> pixel);

  Device& device_;
  TrackViews views_;
  const PipelineConfig& config_;
  Mirror* mirror_;
  Cloud* cloud_;
  Cartographer cartographer_;  ///< The job's, while there is one.
  std::vector<Station> stations_;
  std::vector<NewKeyframe> waiting_;
  std::shared_ptr<const FeatureSet> features_;  ///< Of the last that waits.
  Moorings moorings_;
  std::optional<Stand> stand_;
  int oldest_ = 0;                       ///< Of the keyframes that the map holds.
  int nearest_ = 0, recalled_near_ = 0;  ///< The keyframe nearest the camera, now and when the last job started.
  int gauge_ = -1;                       ///< Of the map's newest keyframe with depth.
  float noise_ = 1;
  double seconds_ = 0;       ///< Of the last frame.
  float flow_px_ = 0;        ///< Since the last keyframe,
  bool was_placed_ = false;  ///< and whether that was.
  bool keyframe_due_ = false;
  int frames_waited_ = 0, hurry_ = 0;
  bool settled_ = true, resting_ = false;
  std::future<MapNews> job_;  ///< Last, so that it ends before what it uses.
};

}  // namespace orrery
