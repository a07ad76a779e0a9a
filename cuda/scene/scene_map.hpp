// The keyframes and the camera, as the host knows them.
#pragma once

#include <vector>

#include "scene/keyframes.hpp"
#include "scene/sweep.hpp"

namespace orrery {

struct SceneMap {
  Camera camera;
  float widening = 1;  ///< Of `camera`.
  std::vector<Keyframe> keyframes;
  bool closed = false;        ///< A full turn has met its start.
  std::vector<Sweep> sweeps;  ///< By keyframe.

  Mat3 scene_from(int keyframe) const { return keyframes[keyframe].orientation.at(widening); }

  /// Where a view looks, given its keyframe and the camera as they are now.
  Orientation resolve(const Bearing& bearing) const;

  /// The same for a frame between keyframes. It also takes its share of the correction that the next keyframe got, so
  /// that the path has no step there.
  Mat3 resolve_smoothly(const Bearing& bearing) const;

  /// Takes up another focal length.
  void widen(float new_widening);
};

}  // namespace orrery
