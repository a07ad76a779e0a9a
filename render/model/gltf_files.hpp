// Parses a glTF file, and reads the files that it names.
#pragma once

#include <tiny_gltf.h>

#include "model/gltf.hpp"

namespace orrery::render {

struct GltfFile {
  tinygltf::Model content;  ///< Its images are still encoded, and only their sizes are known.
  std::string failure;      ///< If not empty, the content is incomplete.
  std::vector<std::string> files;
};

/// Throws if it names a file outside `folder`, or is too large or too deeply nested.
GltfFile read_gltf_file(std::span<const std::byte> bytes, const std::filesystem::path& folder,
                        const ImageDecoder& images);

}  // namespace orrery::render
