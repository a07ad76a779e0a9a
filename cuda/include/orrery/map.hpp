// One map's keyframes and 3D points, in the world's frame.
#pragma once

#include <cstdint>
#include <vector>

#include "orrery/calibration.hpp"
#include "orrery/geometry.hpp"

namespace orrery {

/// Empty until the camera has moved far enough to give landmarks their depth.
struct Map {
  static constexpr std::size_t kMaxKeyframes = 512;  ///< Of the live map. Beyond that, it is thinned.

  struct Keyframe {
    int id;
    double seconds;
    Rigid world_from_camera;
    float zoom = 1;  ///< Its focal length over the camera's.
  };

  struct Observation {
    std::size_t keyframe;  ///< Into `keyframes`.
    Vec2 pixel;
  };

  /// Only those whose depth is known, and that three keyframes saw.
  struct Landmark {
    Vec3 position;
    std::uint32_t rgba;
    std::vector<Observation> observations;
  };

  Calibration camera;               ///< That they were last adjusted with.
  std::vector<Keyframe> keyframes;  ///< Oldest first.
  std::vector<Landmark> landmarks;
};

}  // namespace orrery
