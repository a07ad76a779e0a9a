#include "media/photo.hpp"

#include <algorithm>
#include <array>
#include <mutex>
#include <vips/vips8>

#include "files/files.hpp"
#include "media/exif.hpp"
#include "media/subsampled_tiff.hpp"

namespace orrery::app {
namespace {

using vips::VImage;

void start_vips() {
  static std::once_flag started;
  std::call_once(started, [] {
    // Failures are reported once, by us.
    g_log_set_handler(
        "VIPS", G_LOG_LEVEL_WARNING,
        [](const gchar* /*domain*/, GLogLevelFlags /*level*/, const gchar* /*text*/, gpointer /*data*/) {}, nullptr);
    if (VIPS_INIT("orrery") != 0)
      throw std::runtime_error(std::string("libvips could not start: ") + vips_error_buffer());
    vips_cache_set_max(0);
    vips_concurrency_set(1);  // With more workers, libvips 8.14 can miss an error in an image's last rows.
    // A model's textures come from strangers, so loaders that are not fuzzed stay off, but for those of PPM and BMP.
    vips_block_untrusted_set(TRUE);
    for (const char* loader : {"VipsForeignLoadPpm", "VipsForeignLoadMagick"}) vips_operation_block_set(loader, FALSE);
  });
}

/// libvips keeps its errors in one buffer for all threads.
std::string take_vips_error() {
  const std::unique_ptr<char, void (*)(gpointer)> text(vips_error_buffer_copy(), g_free);
  const std::string_view all(text.get());
  return std::string(all.substr(0, all.find('\n')));
}

std::string_view as_text(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

VImage to_image(const StoredPicture& stored) {
  const Picture& picture = stored.picture;
  VImage image(vips_image_new_from_memory_copy(picture.rgba.data(), 4 * picture.rgba.size(), picture.width,
                                               picture.height, 4, VIPS_FORMAT_UCHAR));
  image.get_image()->Type = VIPS_INTERPRETATION_sRGB;
  image.set(VIPS_META_ORIENTATION, stored.orientation);
  image.set(VIPS_META_LOADER, "libtiff");
  return image;
}

/// It reads the header, and the pixels when they are asked for.
VImage open_image(const std::string& name, std::span<const std::byte> bytes, VipsFailOn failing) {
  start_vips();
  try {
    const vips::VSource source = vips::VSource::new_from_memory(bytes.data(), bytes.size());
    // ImageMagick, which libvips turns to last, would also run scripts.
    const bool is_bmp = as_text(bytes).starts_with("BM");
    vips::VOption* options = VImage::option()->set("access", VIPS_ACCESS_SEQUENTIAL)->set("fail_on", failing);
    return is_bmp ? VImage::new_from_buffer(bytes.data(), bytes.size(), "", options)
                  : VImage::new_from_source(source, "", options);
  } catch (const vips::VError&) {
    const std::string cause = take_vips_error();
    if (cause.find("subsampled") != std::string::npos) return to_image(decode_subsampled_tiff(name, bytes));
    throw FileError(name, cause.find("not in a known format") != std::string::npos
                              ? "not an image"
                              : "not a readable image (" + cause + ")");
  }
}

/// Unlike the other formats, HEIF is made upright by its decoder.
bool comes_upright(const VImage& image) {
  return std::string_view(image.get_string(VIPS_META_LOADER)).starts_with("heif");
}

/// Empty if it has none. ImageMagick puts the chunk after the pixels, where libvips does not look.
std::string_view exif_of_png(std::string_view file) {
  constexpr std::size_t kFraming = 12;
  for (std::size_t at = 8; file.starts_with("\x89PNG") && at + kFraming <= file.size();) {
    std::size_t length = 0;
    for (const unsigned char byte : file.substr(at, 4)) length = length << 8 | byte;
    if (file.substr(at + 4, 4) == "eXIf") return file.substr(at + 8, length);
    at += length + kFraming;
  }
  return {};
}

PhotoHeader header_of(const VImage& image, std::span<const std::byte> bytes) {
  std::string_view exif = exif_of_png(as_text(bytes));
  const bool is_tagged_png = !exif.empty();
  if (image.get_typeof(VIPS_META_EXIF_NAME) != 0) {
    std::size_t size = 0;
    const void* block = image.get_blob(VIPS_META_EXIF_NAME, &size);
    exif = {static_cast<const char*>(block), size};
  }
  const ExifTags tags = exif.empty() ? ExifTags{} : read_exif(exif, image.width(), image.height());
  const bool upright = comes_upright(image);
  PhotoHeader header{
      image.width(), image.height(),
      from_orientation(upright || is_tagged_png ? tags.orientation : vips_image_get_orientation(image.get_image())),
      tags.focal_px};
  if (header.turn.transposed && !upright) std::swap(header.width, header.height);
  return header;
}

/// Nothing if it fails.
std::optional<Picture> to_picture(VImage image) {
  try {
    if (image.get_typeof("ppm-max-value") != 0 && image.get_double("ppm-max-value") > 0) {
      const double full = image.format() == VIPS_FORMAT_UCHAR ? 255 : 65535;
      image = image.linear(full / image.get_double("ppm-max-value"), 0.5).cast(image.format());
    }
    image = image.colourspace(VIPS_INTERPRETATION_sRGB).cast(VIPS_FORMAT_UCHAR);
    image = image.bands() < 4 ? image.bandjoin(255) : image.extract_band(0, VImage::option()->set("n", 4));
    Picture picture{image.width(), image.height(),
                    std::vector<std::uint32_t>(static_cast<std::size_t>(image.width()) * image.height())};
    image.write(VImage::new_from_memory(picture.rgba.data(), 4 * picture.rgba.size(), picture.width, picture.height, 4,
                                        VIPS_FORMAT_UCHAR));
    return picture;
  } catch (const vips::VError&) {
    return std::nullopt;
  }
}

Picture turned(Picture stored, Uprighting turn) {
  if (!turn.needed()) return stored;
  Picture picture{stored.width, stored.height, std::vector<std::uint32_t>(stored.rgba.size())};
  if (turn.transposed) std::swap(picture.width, picture.height);
  turn.copy<4>(reinterpret_cast<const std::uint8_t*>(stored.rgba.data()), 4L * stored.width,
               reinterpret_cast<std::uint8_t*>(picture.rgba.data()), 4L * picture.width, picture.width, picture.height);
  return picture;
}

/// libjpeg only warns, both of pixels that are lost and of the harmless habits of some cameras.
bool is_harmless(const std::string& warning) {
  constexpr std::array kHabits{"extraneous bytes before marker", "Invalid SOS parameters", "unknown JFIF revision",
                               "Unknown Adobe color transform"};
  return std::ranges::any_of(kHabits, [&](const char* habit) { return warning.find(habit) != std::string::npos; });
}

}  // namespace

PhotoHeader read_photo_header(const std::string& name, std::span<const std::byte> bytes) {
  return header_of(open_image(name, bytes, VIPS_FAIL_ON_ERROR), bytes);
}

Picture decode_photo(const std::string& name, std::span<const std::byte> bytes, std::optional<Uprighting> turn) {
  const VImage image = open_image(name, bytes, VIPS_FAIL_ON_WARNING);
  if (image.format() != VIPS_FORMAT_UCHAR && image.format() != VIPS_FORMAT_USHORT)
    throw FileError(name,
                    "its pixels are signed, 32-bit or floating-point numbers, so nothing tells which is white; convert "
                    "it to 8 or 16 bits");
  const Uprighting tagged = header_of(image, bytes).turn;
  std::optional<Picture> picture = to_picture(image);
  if (!picture) {
    const std::string cause = take_vips_error();
    if (is_harmless(cause)) picture = to_picture(open_image(name, bytes, VIPS_FAIL_ON_ERROR));
    if (cause.find("Premature end of") != std::string::npos) {  // Some cameras leave out just the JPEG's end mark.
      const std::string ended = std::string(as_text(bytes)) + "\xFF\xD9";
      picture = to_picture(open_image(name, std::as_bytes(std::span(ended)), VIPS_FAIL_ON_WARNING));
      vips_error_clear();
    }
    if (!picture) throw FileError(name, "it is damaged or cut short (" + cause + ")");
  }
  const Uprighting to_sensor = comes_upright(image) ? tagged.inverse() : Uprighting{};
  return turned(std::move(*picture), to_sensor.then(turn.value_or(tagged)));
}

std::string read_photo_file(const std::filesystem::path& path) { return read_file(path, std::size_t{1} << 30); }

Picture read_image(const std::filesystem::path& path, std::int64_t most_pixels) {
  const std::string file = read_photo_file(path);
  const std::span bytes = std::as_bytes(std::span(file));
  const PhotoHeader header = read_photo_header(path, bytes);
  if (std::int64_t{header.width} * header.height > most_pixels) require_size(path, header.width, header.height);
  return decode_photo(path, bytes);
}

}  // namespace orrery::app
