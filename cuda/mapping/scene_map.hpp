// The keyframes and the camera, as the host knows them.
#pragma once

#include <vector>

#include "mapping/keyframes.hpp"

namespace orrery {

struct SceneMap {
  Camera camera;
  float widening = 1;  ///< Of `camera`.
  std::vector<Keyframe> keyframes;
  bool closed = false;  ///< A full turn has met its start.

  Mat3 scene_from(int keyframe) const { return keyframes[keyframe].orientation.at(widening); }

  /// Where a view looks, given its keyframe and the camera as they are now.
  Orientation resolve(const Bearing& bearing) const;

  /// Takes up another focal length.
  void widen(float new_widening);
};

}  // namespace orrery
