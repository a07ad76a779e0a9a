#include "model/gltf.hpp"

#include <algorithm>

#include "model/gltf_files.hpp"
#include "model/gltf_parts.hpp"

namespace orrery::render {
namespace {

bool is_supported(const std::string& extension) {
  return extension == kUnlitExtension || extension == kTransformExtension || extension == kEmissiveExtension ||
         extension == "KHR_mesh_quantization";
}

}  // namespace

Model parse_gltf(std::span<const std::byte> bytes, const std::filesystem::path& folder) {
  const auto [file, failure, files] = read_gltf_file(bytes, folder);
  for (const std::string& extension : file.extensionsRequired) {
    if (!is_supported(extension))
      throw std::runtime_error("it needs the extension " + first_line(extension) + ", which is not supported");
  }
  if (!failure.empty()) throw std::runtime_error(failure);
  check_limits(file);
  Model model{.files = files};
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
