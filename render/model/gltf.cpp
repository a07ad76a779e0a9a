#include "model/gltf.hpp"

#include <algorithm>

#include "model/gltf_files.hpp"
#include "model/gltf_parts.hpp"

namespace orrery::render {
namespace {

bool is_supported(const std::string& extension) {
  constexpr std::array kSupported{kUnlitExtension, kTransformExtension, kEmissiveExtension,     kGlossinessExtension,
                                  kDracoExtension, kWebpExtension,      "KHR_mesh_quantization"};
  return std::ranges::count(kSupported, extension) > 0;
}

/// A model is lit as the picture is, so its own lights are never needed.
constexpr const char* kLightsExtension = "KHR_lights_punctual";

}  // namespace

Model parse_gltf(std::span<const std::byte> bytes, const std::filesystem::path& folder, const ImageDecoder& images) {
  auto [file, failure, files] = read_gltf_file(bytes, folder, images);
  for (const std::string& extension : file.extensionsRequired) {
    if (!is_supported(extension) && extension != kLightsExtension)
      throw std::runtime_error("it needs the extension " + first_line(extension) + ", which is not supported");
  }
  if (!failure.empty()) throw std::runtime_error(failure);
  check_limits(file);
  decompress_meshes(file);
  Model model{.files = files};
  add_meshes(file, images, model);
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
