#include "formats/panorama_file.hpp"

#include <fmt/format.h>

#include "files/files.hpp"
#include "media/image_file.hpp"

namespace orrery::app {
namespace {

constexpr const char* kPanoramaMark = R"( xmp:Nickname="Panorama")";

std::string gpano_attributes(const Panorama& panorama) {
  return fmt::format(
      R"( xmlns:GPano="http://ns.google.com/photos/1.0/panorama/")"
      R"( GPano:ProjectionType="equirectangular" GPano:UsePanoramaViewer="True" GPano:StitchingSoftware="Orrery")"
      R"( GPano:FullPanoWidthPixels="{}" GPano:FullPanoHeightPixels="{}")"
      R"( GPano:CroppedAreaLeftPixels="{}" GPano:CroppedAreaTopPixels="{}")"
      R"( GPano:CroppedAreaImageWidthPixels="{}" GPano:CroppedAreaImageHeightPixels="{}")",
      panorama.turn_width, panorama.turn_width / 2, panorama.left, panorama.top, panorama.width, panorama.height);
}

}  // namespace

void write_panorama(const std::filesystem::path& path, const Panorama& panorama) {
  write_file(path, encode_image(
                       {panorama.width, panorama.height, panorama.rgba.data()}, image_type_of(path), Alpha::kKeep,
                       kPanoramaMark + (panorama.projection == Projection::kSphere ? gpano_attributes(panorama) : "")));
}

bool is_own_panorama(std::string_view start) {
  return is_own_image(start) && start.find(kPanoramaMark) != std::string_view::npos;
}

}  // namespace orrery::app
