// COLMAP's model, as text and as binary files.
#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "orrery/map.hpp"

namespace orrery::app {

struct ColmapModel {
  std::map<std::string, std::string> files;  ///< By name.
  float error_px = 0;                        ///< The mean over the points, as COLMAP gives it.
};

/// `names` has the image of each keyframe. COLMAP has the centre of the first pixel at (0.5, 0.5), and knows no skew.
ColmapModel format_colmap(const Map& map, const std::vector<std::string>& names);

/// A binary file has no room for a mark, so its text file has its checksum.
bool is_own_colmap_model(const std::filesystem::path& file);

}  // namespace orrery::app
