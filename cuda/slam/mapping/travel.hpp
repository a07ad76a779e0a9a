// Whether the camera has gone further than a pan explains.
#pragma once

#include "camera/intrinsics_estimator.hpp"
#include "slam/mapping/mapping_options.hpp"

namespace orrery {

/// A camera that stays near one spot, or is swung round it facing outwards, is better measured by its panorama: in a
/// map, the swing's radius can make up for a wrong focal length.
class TravelJudge {
 public:
  /// `submap` holds the keyframes of the one that has just grown.
  void judge(const SparseMap& map, const std::vector<int>& submap, const TravelOptions& options);

  /// Points of a saved map tell the camera as well as any travel does.
  void note_known_points() { travelled_far_ = travel_.now = travel_.told_focal = true; }

  const CameraTravel& travel() const { return travel_; }

 private:
  CameraTravel travel_;
  bool travelled_far_ = false;  ///< So far that no later pan changes that.
};

}  // namespace orrery
