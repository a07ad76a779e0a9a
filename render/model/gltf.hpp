#pragma once

#include <filesystem>
#include <span>

#include "model/model.hpp"

namespace orrery::render {

/// Reads a .gltf or .glb file's bytes; the files that it names must lie in `folder`. It takes the default scene.
/// Throws with the cause, and without the file's name.
Model parse_gltf(std::span<const std::byte> bytes, const std::filesystem::path& folder);

}  // namespace orrery::render
