// A shot as a script for Blender, with a folder of the files that it needs.
#pragma once

#include <filesystem>

#include "outputs/shot.hpp"

namespace orrery::app {

std::filesystem::path blender_folder_of(const std::filesystem::path& script);

/// The files that an export to this script replaces.
std::vector<std::filesystem::path> blender_files_of(const std::filesystem::path& script);

/// Throws unless it can be written there.
void prepare_blender(const std::string& script);

/// As those of exports.hpp.
std::string export_blender(const std::string& script, const Shot& shot);

}  // namespace orrery::app
