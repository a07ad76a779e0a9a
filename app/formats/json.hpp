// The little of JSON that needs its library, which is slow to compile.
#pragma once

#include <optional>
#include <string>

namespace orrery::app {

/// With its quotes. Bytes that are not UTF-8 are replaced.
std::string json_string(const std::string& text);

/// A member of a JSON object, if it is there and is a number.
std::optional<double> json_number(const std::string& object, const char* key);

}  // namespace orrery::app
