#pragma once

#include <optional>
#include <string>

namespace orrery::app {

/// Of less than 1.5 GiB.
std::string to_base64(const std::string& bytes);
/// Nothing unless it is base64.
std::optional<std::string> from_base64(const std::string& text);

}  // namespace orrery::app
