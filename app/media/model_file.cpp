#include "media/model_file.hpp"

#include "files/files.hpp"
#include "media/photo.hpp"

namespace orrery::app {

render::Model parse_model(std::span<const std::byte> bytes, const std::filesystem::path& folder) {
  const auto size = [](std::span<const std::byte> image) {
    const auto [width, height] = read_photo_header("", image).size_after({});
    return render::Size{width, height};
  };
  const auto decode = [](std::span<const std::byte> image) {
    Picture picture = decode_photo("", image, Uprighting{});
    return render::Texture{{picture.width, picture.height}, std::move(picture.rgba)};
  };
  return render::parse_gltf(bytes, folder, {size, decode});
}

bool is_gltf_file(const std::filesystem::path& path) {
  const std::string extension = lower_case_extension(path);
  // A pipe's start cannot be read twice.
  if (std::error_code ignored;
      extension.empty() || extension == ".glb" || extension == ".gltf" || !is_regular_file(path, ignored))
    return true;
  const std::string start = read_start(path);
  const std::size_t first = start.find_first_not_of(" \t\r\n\xEF\xBB\xBF");
  return start.starts_with("glTF") || (first != std::string::npos && start[first] == '{');
}

}  // namespace orrery::app
