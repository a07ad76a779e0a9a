#pragma once

#include "model/gltf.hpp"

namespace orrery::app {

/// `render::parse_gltf`, with the decoder that all our images go through.
render::Model parse_model(std::span<const std::byte> bytes, const std::filesystem::path& folder);

}  // namespace orrery::app
