#include "model/gltf.hpp"

#include <algorithm>
#include <cstring>

#include "model/gltf_parts.hpp"

namespace orrery::render {
namespace {

bool is_supported(const std::string& extension) {
  return extension == kUnlitExtension || extension == kTransformExtension || extension == kEmissiveExtension ||
         extension == "KHR_mesh_quantization";
}

tinygltf::Model parse_file(std::span<const std::byte> bytes, const std::filesystem::path& folder) {
  if (bytes.size() > std::numeric_limits<unsigned>::max()) throw std::runtime_error("it is larger than 4 GiB");
  tinygltf::TinyGLTF parser;
  tinygltf::Model file;
  std::string error;
  std::string warning;
  const auto size = static_cast<unsigned>(bytes.size());
  const bool parsed =
      size >= 4 && std::memcmp(bytes.data(), "glTF", 4) == 0
          ? parser.LoadBinaryFromMemory(&file, &error, &warning, reinterpret_cast<const unsigned char*>(bytes.data()),
                                        size, folder)
          : parser.LoadASCIIFromString(&file, &error, &warning, reinterpret_cast<const char*>(bytes.data()), size,
                                       folder);
  for (const std::string& extension : file.extensionsRequired) {
    if (!is_supported(extension))
      throw std::runtime_error("it needs the extension " + first_line(extension) + ", which is not supported");
  }
  if (!parsed) throw std::runtime_error("not a readable glTF file: " + first_line(error));
  return file;
}

}  // namespace

Model parse_gltf(std::span<const std::byte> bytes, const std::filesystem::path& folder) {
  const tinygltf::Model file = parse_file(bytes, folder);
  Model model;
  add_meshes(file, model);
  add_scene(file, model);
  if (std::ranges::none_of(model.nodes,
                           [&](const Node& node) { return node.mesh >= 0 && !model.meshes[node.mesh].empty(); })) {
    throw std::runtime_error("its scene has nothing to draw");
  }
  for (const std::string& extension : file.extensionsUsed) {
    if (!is_supported(extension)) model.warnings.push_back("the extension " + first_line(extension) + " is ignored");
  }
  model.warnings.erase(std::unique(model.warnings.begin(), model.warnings.end()), model.warnings.end());
  return model;
}

}  // namespace orrery::render
