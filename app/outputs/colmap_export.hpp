// A shot as a COLMAP project, for splat and NeRF trainers.
#pragma once

#include <filesystem>

#include "outputs/shot.hpp"

namespace orrery::app {

std::filesystem::path colmap_images_in(const std::filesystem::path& folder);

/// The files that an export to this folder replaces.
std::vector<std::filesystem::path> colmap_files_in(const std::filesystem::path& folder);

/// Makes the folders, and throws unless they can be written.
void prepare_colmap(const std::filesystem::path& folder);

/// As those of exports.hpp.
std::string export_colmap(const std::string& folder, const Shot& shot);

}  // namespace orrery::app
