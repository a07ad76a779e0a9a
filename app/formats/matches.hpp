// Tables of matches, with the columns x, y, z, u and v.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "orrery/geometry.hpp"

namespace orrery::app {

struct MatchList {
  std::vector<Vec3d> points;
  std::vector<Vec2> pixels;
};

/// A missing value becomes NaN. Throws a FileError that names the line and the cause.
MatchList read_matches(const std::filesystem::path& path);

/// The same, from a file's bytes.
MatchList parse_matches(std::string_view text, const std::string& path);

/// CSV with a header, which reads back exactly.
std::string format_matches(const MatchList& matches);

}  // namespace orrery::app
