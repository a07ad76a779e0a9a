#pragma once

#include <optional>
#include <vector>

#include "tracking/state.hpp"

namespace orrery {

struct TimedPose {
  double time;
  Rigid world_from_camera;
};

/// Gathers the frames of a run on the host, and gives their poses as they are known at its end.
class Trajectory {
 public:
  void add(double time, const TrackerState& state);

  /// All in the last world, and corrected to the last focal length. Frames from before the first target
  /// are left out if the scene and that target were never seen together, since nothing then relates the two.
  std::vector<TimedPose> poses() const;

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
    Orientation in_scene;
    WorldLink link;
  };

  std::vector<Entry> entries_;
  std::optional<Entry> first_link_;  ///< The first frame that showed both the target and the scene.
  Fix last_fix_;
  bool target_seen_ = false;
  float widening_ = 1;
  int restarts_ = 0;
};

}  // namespace orrery
