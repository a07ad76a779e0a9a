// Depth as 16-bit grey PNGs, and the file beside them that gives their scale.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "orrery/display.hpp"

namespace orrery::app {

/// The world's units in one level: the power of ten that puts a typical depth at 400 to 4,000. Nothing if none is
/// known.
std::optional<double> choose_depth_scale(const DepthMap& map);

/// Level 0 is unknown, and 65,535 is that far or farther.
std::string encode_depth(const DepthMap& map, double scale);
std::string format_depth_scale(double scale, bool metric);

std::filesystem::path depth_scale_in(const std::filesystem::path& folder);
/// Those that an export to this folder replaces.
std::vector<std::filesystem::path> depth_files_in(const std::filesystem::path& folder);
/// By the start of either kind of file.
bool is_own_depth(std::string_view start);

}  // namespace orrery::app
