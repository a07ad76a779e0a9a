// The file of `--save-map` and `--map`. docs/scenes.md has its layout.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "orrery/saved_map.hpp"

namespace orrery::app {

std::string format_map(const SavedMap& map);

/// Throws a FileError for that name, unless the map is whole and valid.
SavedMap parse_map(std::string_view bytes, const std::string& name);
std::shared_ptr<const SavedMap> read_map(const std::string& path);

bool is_own_map(std::string_view start);

/// With the header that suits it.
std::string map_with_body(std::string_view body);

}  // namespace orrery::app
