// What a run hands to other programs. Each throws if there is nothing to write, and returns a line that says what it
// wrote.
#pragma once

#include <filesystem>

#include "formats/shot_scene.hpp"
#include "outputs/blender_export.hpp"
#include "outputs/colmap_export.hpp"

namespace orrery::app {

/// A result that `tells_nothing`, for that `cause`, replaces no other.
void write_result(const std::string& path, const std::string& text, bool tells_nothing, const std::string& cause);

std::string export_gltf(const std::string& path, const Shot& shot);

/// The files that `--frames` replaces in this folder.
std::vector<std::filesystem::path> frame_files_in(const std::filesystem::path& folder);

/// Neither glTF nor the Blender script plays a video. `path` is the export's.
void warn_of_stills(const std::string& path, const ShotScene& scene);

}  // namespace orrery::app
