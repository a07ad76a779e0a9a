// Rewrites what tinygltf would refuse or misread in a model's JSON.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace orrery::render {

/// Whether the model's folder has a file of this name.
using HoldsFile = std::function<bool(const std::string&)>;

/// Nothing if it needs no change. Throws unless it is a JSON object of a sensible depth.
std::optional<std::string> adapt_gltf_json(std::string_view text, const HoldsFile& holds);

}  // namespace orrery::render
