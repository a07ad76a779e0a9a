// A setup's parts as a scene states them, and back.
#pragma once

#include "formats/scene_file.hpp"
#include "session/inputs.hpp"

namespace orrery::app {

/// With absolute paths, and without the map and the solve. It warns of a source that it cannot hold as it is.
SceneFile describe_setup(const Setup& setup);

/// Likewise. It reads the targets and the models.
Setup read_described(const SceneFile& scene);

}  // namespace orrery::app
