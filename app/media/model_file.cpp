#include "media/model_file.hpp"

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

}  // namespace orrery::app
