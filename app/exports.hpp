// What a run hands to other programs: a panorama, a glTF scene and a COLMAP project. Each throws if there is nothing to
// write, and returns a line that says what it wrote.
#pragma once

#include <filesystem>

#include "journal.hpp"

namespace orrery::app {

std::string export_panorama(const std::string& path, const std::optional<Panorama>& panorama);

std::string export_gltf(const std::string& path, const Journal& journal, const SceneMap& map, const Survey& survey);

inline std::filesystem::path colmap_images_in(const std::filesystem::path& folder) { return folder / "images"; }
inline std::filesystem::path colmap_model_in(const std::filesystem::path& folder) { return folder / "sparse" / "0"; }
/// Makes the folders, and warns of what they hold.
void prepare_colmap(const std::filesystem::path& folder);
std::string export_colmap(const std::filesystem::path& folder, const Journal& journal, const SceneMap& map,
                          const Survey& survey);

}  // namespace orrery::app
