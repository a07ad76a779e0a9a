// Opens a setup from a scene's file, and saves it as one.
#pragma once

#include "formats/scene_file.hpp"
#include "session/inputs.hpp"

namespace orrery::app {

/// Its paths are made absolute. None of its files is opened.
SceneFile read_scene(const std::string& path);

/// Reads the files of the scene at `path`, but not its source. Every failure names the scene.
Setup open_scene(const SceneFile& scene, const std::string& path);

/// The scene that is the options' source, with what they replace in it. A stream needs their leave.
Setup open_scene(const RunOptions& options);

/// It differs for setups that a user would tell apart. What is in the map, and the solve, do not count.
std::string outline_of(const Setup& setup);

/// Whole or not at all. Returns a line that describes it.
std::string write_scene(const std::string& path, const Setup& setup);

}  // namespace orrery::app
