// The local mapper: what is done to the sparse map when keyframes arrive. It runs as a job,
// on a thread of its own, and speaks to the rest only by a MappingTask and a MapUpdate.
#pragma once

#include "slam/loop/place_recogniser.hpp"
#include "slam/map/map_update.hpp"
#include "slam/mapping/two_views.hpp"

namespace orrery {

struct MappingTask {
  std::vector<NewKeyframe> keyframes;          ///< May be none.
  std::shared_ptr<const FeatureSet> features;  ///< Of the last of them.
  Camera camera;
  MapCalibrationRequest request;
  float scale = 0;                   ///< Metres per unit of the newest keyframe's scale group, if that was measured.
  std::vector<LandmarkId> followed;  ///< In the last frame,
  Rigid map_from_camera;             ///< and its pose.
  bool logs = false;
};

class LocalMapper {
 public:
  LocalMapper(SparseMap& map, const MappingOptions& options, std::uint64_t seed);

  MapUpdate run(const MappingTask& task);

 private:
  /// What goes with a map, and is taken back with it.
  struct Progress {
    std::size_t calibrated_at = 0;  ///< Keyframes.
    CameraTravel travel;
    bool travelled_far = false;  ///< So far that no later pan changes that.
  };

  void map_newest(const MappingTask& task, MapUpdate& update);
  bool grow(const MappingTask& task, const std::optional<TwoViews>& views);
  bool try_rival(const MappingTask& task, SparseMap other, DecisionLog& log);
  void adjust(const BundleOptions& options);
  void adjust_window(int iterations);
  std::vector<int> window() const;
  void judge_travel(const std::vector<int>& submap);

  SparseMap& map_;
  MappingOptions options_;
  PlaceRecogniser recogniser_;
  Progress progress_;
  /// The same keyframes without depth, from the map's start until its first calibration: see `MappingOptions`.
  std::optional<SparseMap> rival_;
  int rival_until_ = 0;  ///< A keyframe.
};

}  // namespace orrery
