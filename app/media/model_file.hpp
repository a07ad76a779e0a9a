#pragma once

#include "model/gltf.hpp"

namespace orrery::app {

/// `render::parse_gltf`, with the decoder that all our images go through.
render::Model parse_model(std::span<const std::byte> bytes, const std::filesystem::path& folder);

/// Whether it is to be read as glTF, and not as an image or a video: by its name, or else by its start.
bool is_gltf_file(const std::filesystem::path& path);

}  // namespace orrery::app
