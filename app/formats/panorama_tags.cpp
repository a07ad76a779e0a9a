#include "formats/panorama_tags.hpp"

#include <fmt/format.h>

#include <regex>

#include "media/photo.hpp"
#include "media/vips.hpp"

namespace orrery::app {
namespace {

std::string gpano_attributes(const Panorama& panorama) {
  return fmt::format(
      R"( xmlns:GPano="http://ns.google.com/photos/1.0/panorama/")"
      R"( GPano:ProjectionType="equirectangular" GPano:UsePanoramaViewer="True" GPano:StitchingSoftware="Orrery")"
      R"( GPano:FullPanoWidthPixels="{}" GPano:FullPanoHeightPixels="{}")"
      R"( GPano:CroppedAreaLeftPixels="{}" GPano:CroppedAreaTopPixels="{}")"
      R"( GPano:CroppedAreaImageWidthPixels="{}" GPano:CroppedAreaImageHeightPixels="{}")",
      panorama.turn_width, panorama.turn_width / 2, panorama.left, panorama.top, panorama.width, panorama.height);
}

std::string attribute(const char* name, const std::string& text) {
  constexpr std::size_t kLongest = 256;
  if (text.empty()) return "";
  using Text = std::unique_ptr<char, void (*)(gpointer)>;
  const Text valid(g_utf8_make_valid(one_line(text.substr(0, kLongest)).c_str(), -1), g_free);
  return fmt::format(R"( {}="{}")", name, Text(g_markup_escape_text(valid.get(), -1), g_free).get());
}

std::string coordinate(std::optional<double> degrees, char positive, char negative) {
  if (!degrees) return "";
  const double whole = std::floor(std::abs(*degrees));
  return fmt::format("{:.0f},{:.6f}{}", whole, 60 * (std::abs(*degrees) - whole), *degrees < 0 ? negative : positive);
}

/// They repeat the EXIF tags, which only a JPEG gets.
std::string photo_attributes(const ExifTags& tags) {
  std::string date;
  if (std::smatch parts; std::regex_match(tags.date, parts, std::regex(R"((\d{4}):(\d\d):(\d\d) (\d\d:\d\d:\d\d))")))
    date = parts.format("$1-$2-$3T$4") +
           (std::regex_match(tags.time_zone, std::regex(R"([+-]\d\d:\d\d)")) ? tags.time_zone : "");
  std::string text = attribute("tiff:Make", tags.make) + attribute("tiff:Model", tags.model) +
                     attribute("exifEX:LensModel", tags.lens) + attribute("exif:DateTimeOriginal", date) +
                     attribute("exif:GPSLatitude", coordinate(tags.latitude, 'N', 'S')) +
                     attribute("exif:GPSLongitude", coordinate(tags.longitude, 'E', 'W'));
  if (tags.altitude) {
    text += attribute("exif:GPSAltitude", fmt::format("{:.0f}/100", 100 * std::abs(*tags.altitude))) +
            attribute("exif:GPSAltitudeRef", *tags.altitude < 0 ? "1" : "0");
  }
  return text.empty() ? ""
                      : R"( xmlns:tiff="http://ns.adobe.com/tiff/1.0/" xmlns:exif="http://ns.adobe.com/exif/1.0/")"
                        R"( xmlns:exifEX="http://cipa.jp/exif/1.0/")" +
                            text;
}

}  // namespace

PanoramaTags tags_of(const Panorama& panorama, const Provenance& provenance) {
  const std::string attributes =
      kPanoramaMark + (panorama.projection == Projection::kSphere ? gpano_attributes(panorama) : "");
  if (provenance.photo.empty()) return {own_xmp(attributes), ""};
  const std::string file = read_photo_file(provenance.photo);
  const std::span bytes = std::as_bytes(std::span(file));
  return {own_xmp(attributes + photo_attributes(read_photo_header(provenance.photo, bytes).tags)),
          exif_for_panorama(blob_of(open_image(provenance.photo, bytes, VIPS_FAIL_ON_ERROR), VIPS_META_EXIF_NAME))};
}

}  // namespace orrery::app
