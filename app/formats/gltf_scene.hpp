// A run as a glTF 2.0 scene: the animated camera, the targets, the anchors, their models and the map's points.
#pragma once

#include "formats/shot_scene.hpp"

namespace orrery::app {

/// A frame's focal length, as a factor on the camera's.
struct TimedZoom {
  double time;
  float zoom;
};

/// One file, with its buffer and images in it: a GLB if `binary`. The `path` is in the world, and not empty.
/// The `zooms` are in order, and empty for a fixed lens.
std::string format_gltf(const ShotScene& scene, const Calibration& camera, const std::vector<TimedPose>& path,
                        const std::vector<TimedZoom>& zooms, bool binary);

/// A GLB of that one's model, as it stands there.
std::string format_stand_model(const Stand& stand);

/// By the start of a file.
bool is_own_gltf(std::string_view start);

}  // namespace orrery::app
