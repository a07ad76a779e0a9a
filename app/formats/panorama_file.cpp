#include "formats/panorama_file.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include "files/files.hpp"
#include "media/image_file.hpp"

namespace orrery::app {
namespace {

using namespace std::string_literals;

std::string gpano_packet(const Panorama& panorama) {
  return fmt::format(
      "<?xpacket begin=\"\xEF\xBB\xBF\" id=\"W5M0MpCehiHzreSzNTczkc9d\"?>"
      R"(<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">)"
      R"(<rdf:Description rdf:about="" xmlns:GPano="http://ns.google.com/photos/1.0/panorama/")"
      R"( GPano:ProjectionType="equirectangular" GPano:UsePanoramaViewer="True" GPano:StitchingSoftware="Orrery")"
      R"( GPano:FullPanoWidthPixels="{}" GPano:FullPanoHeightPixels="{}")"
      R"( GPano:CroppedAreaLeftPixels="{}" GPano:CroppedAreaTopPixels="{}")"
      R"( GPano:CroppedAreaImageWidthPixels="{}" GPano:CroppedAreaImageHeightPixels="{}"/>)"
      R"(</rdf:RDF></x:xmpmeta><?xpacket end="r"?>)",
      panorama.turn_width, panorama.turn_width / 2, panorama.left, panorama.top, panorama.width, panorama.height);
}

std::string big_endian(std::size_t value, int bytes) {
  std::string text;
  for (int i = bytes - 1; i >= 0; --i) text += static_cast<char>(value >> (8 * i) & 255);
  return text;
}

/// As an APP1 segment, after the JFIF segment if there is one.
void insert_in_jpeg(std::string& file, const std::string& xmp) {
  const auto byte = [&](std::size_t i) { return static_cast<std::size_t>(static_cast<unsigned char>(file.at(i))); };
  const std::string body = "http://ns.adobe.com/xap/1.0/\0"s + xmp;
  file.insert(byte(3) == 0xE0 ? 4 + (byte(4) << 8 | byte(5)) : 2, "\xFF\xE1" + big_endian(body.size() + 2, 2) + body);
}

/// As an iTXt chunk, after the header chunk.
void insert_in_png(std::string& file, const std::string& xmp) {
  constexpr std::size_t kAfterHeader = 8 + 25;
  const std::string chunk = "iTXtXML:com.adobe.xmp\0\0\0\0\0"s + xmp;
  const uLong check = crc32_z(0, reinterpret_cast<const Bytef*>(chunk.data()), chunk.size());
  file.insert(kAfterHeader, big_endian(chunk.size() - 4, 4) + chunk + big_endian(check, 4));
}

}  // namespace

void write_panorama(const std::filesystem::path& path, const Panorama& panorama) {
  const ImageType type = image_type_of(path);
  std::string file = encode_image({panorama.width, panorama.height, panorama.rgba.data()}, type, Alpha::kKeep);
  if (panorama.projection == Projection::kSphere)
    (type == ImageType::kPng ? insert_in_png : insert_in_jpeg)(file, gpano_packet(panorama));
  write_file(path, file);
}

}  // namespace orrery::app
