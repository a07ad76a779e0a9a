// The local mapper: what is done to the sparse map when keyframes arrive. It runs as a job,
// on a thread of its own, and speaks to the rest only by a MappingTask and a MapUpdate.
#pragma once

#include "slam/loop/place_recogniser.hpp"
#include "slam/loop/saved_map_finder.hpp"
#include "slam/map/map_update.hpp"
#include "slam/mapping/revise.hpp"
#include "slam/mapping/travel.hpp"

namespace orrery {

struct MappingTask {
  std::vector<NewKeyframe> keyframes;  ///< May be none.
  std::shared_ptr<const FeatureSet>
      features;   ///< Of the last of them. With none, the last frame's if it `seeks_saved`.
  Camera camera;  ///< The intrinsics estimator's.
  MapCalibrationRequest request;
  float scale = 0;                   ///< Metres per unit of the newest keyframe's scale group, if that was measured.
  std::vector<LandmarkId> followed;  ///< In the last frame,
  Rigid map_from_camera;             ///< and its pose.
  bool wants_spot = false;           ///< For a model to stand on.
  bool seeks_saved = false;          ///< The frame does not rest on the saved map.
  bool logs = false;
};

class LocalMapper {
 public:
  LocalMapper(SparseMap& map, const MappingOptions& options, std::uint64_t seed);

  MapUpdate run(const MappingTask& task);

 private:
  void map_newest(const MappingTask& task, MapUpdate& update);
  /// `map_from_camera` is that of the task's features.
  void seek_saved(const MappingTask& task, const Rigid& map_from_camera, MapUpdate& update);
  // These return whether the map has changed its shape.
  bool initialise(const MappingTask& task, const Reviser& reviser);
  bool adjust_window(const Reviser* reviser, bool zoom_allowed);
  bool review(const MappingTask& task, const Reviser& reviser);
  /// Fits all points of these views, and gives the map the result.
  void take(Reconstruction part, const std::vector<int>& views);
  /// What of the lens a fit of so many keyframes may change.
  CameraModel model_for(const MappingTask& task, std::size_t keyframes) const;

  SparseMap& map_;
  MappingOptions options_;
  PlaceRecogniser recogniser_;
  std::optional<SavedMapFinder> finder_;
  TravelJudge travel_;
  CpuExecutor host_{host_pool()};  ///< The job runs beside the frames, which have the card.
  DecisionLog unheard_;
  Workshop workshop_{{}, options_.reconstruction, host_, unheard_, nullptr};

  bool has_depth_ = false;  ///< Any submap has had.
  bool has_found_saved_ = false, just_found_saved_ = false;
  std::size_t calibrated_at_ = 0;      ///< The most keyframes that the lens was fitted with.
  int reviewed_group_ = -1;            ///< The scale group that was last reviewed,
  std::size_t reviewed_at_ = 0;        ///< and its keyframes then.
  std::optional<float> usual_misfit_;  ///< Of the last few keyframes.
};

}  // namespace orrery
