#pragma once

#include <filesystem>
#include <functional>
#include <span>

#include "model/model.hpp"

namespace orrery::render {

/// Reads an image file's bytes, as they are stored, whatever its tags say. Both throw a runtime error if they cannot.
struct ImageDecoder {
  std::function<Size(std::span<const std::byte>)> size;
  std::function<Texture(std::span<const std::byte>)> decode;
};

/// Reads a .gltf or .glb file's bytes; the files that it names must lie in `folder`. It takes the default scene.
/// Throws with the cause, and without the file's name.
Model parse_gltf(std::span<const std::byte> bytes, const std::filesystem::path& folder, const ImageDecoder& images);

}  // namespace orrery::render
