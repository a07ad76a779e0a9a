#pragma once

#include <optional>
#include <vector>

#include "mapping/scene_map.hpp"

namespace orrery {

struct TimedPose {
  double time;
  Rigid world_from_camera;
};

/// Gathers the frames of a run on the host, and gives their poses as they are known at its end.
class Trajectory {
 public:
  void add(double time, const TrackerState& state);

  /// All in the last world, and corrected to the map's keyframes and camera. Frames from before the first target
  /// are left out if the scene and that target were never seen together, since nothing then relates the two.
  std::vector<TimedPose> poses(const SceneMap& map) const;

 private:
  /// A pose against the world's target, and the focal length that it was measured with.
  struct Fix {
    Rigid world_from_camera{Mat3::identity(), {}};
    float widening = 1;

    Rigid at(float other_widening) const;
  };

  struct Entry {
    Fix last_fix;
    double time;
    bool on_target;
    bool before_target;
    Bearing bearing;
    Bearing link;  ///< Of the camera of the `WorldLink`.
    Mat3 world_from_link;
  };

  std::vector<Entry> entries_;
  std::optional<Entry> first_link_;  ///< The first frame that showed both the target and the scene.
  Fix last_fix_;
  bool target_seen_ = false;
  bool restarted_ = false;
  double contender_time_ = 0;
};

}  // namespace orrery
