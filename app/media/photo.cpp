#include "media/photo.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <mutex>
#include <shared_mutex>

#include "files/files.hpp"
#include "math/image.hpp"
#include "media/vips.hpp"

namespace orrery::app {
namespace {

using vips::VImage;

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

/// One for grey or for inks does not describe the RGB that is decoded.
std::string_view profile_of(const VImage& image) {
  constexpr std::size_t kSpaceAt = 16;
  const std::string_view profile = blob_of(image, VIPS_META_ICC_NAME);
  return profile.size() > kSpaceAt && profile.substr(kSpaceAt).starts_with("RGB ") ? profile : "";
}

PhotoHeader header_of(const VImage& image, std::span<const std::byte> bytes) {
  std::string_view exif = exif_of_png(as_text(bytes));
  const bool is_tagged_png = !exif.empty();
  if (const std::string_view block = blob_of(image, VIPS_META_EXIF_NAME); !block.empty()) exif = block;
  const ExifTags tags = exif.empty() ? ExifTags{} : read_exif(exif, image.width(), image.height());
  const bool upright = comes_upright(image);
  PhotoHeader header{
      image.width(),
      image.height(),
      from_orientation(upright || is_tagged_png ? tags.orientation : vips_image_get_orientation(image.get_image())),
      tags,
      std::string(profile_of(image)),
      is_own_panorama_xmp(blob_of(image, VIPS_META_XMP_NAME))};
  if (header.turn.transposed && !upright) std::swap(header.width, header.height);
  return header;
}

/// With three bands, or four. The size is that of the image as it is stored.
VImage to_rgb(VImage image, const PhotoWish& wish, int width, int height) {
  if (image.get_typeof("ppm-max-value") != 0 && image.get_double("ppm-max-value") > 0) {
    const double full = image.format() == VIPS_FORMAT_UCHAR ? 255 : 65535;
    image = image.linear(full / image.get_double("ppm-max-value"), 0.5).cast(image.format());
  }
  if (wish.in_srgb && !profile_of(image).empty())
    image = image.icc_transform("srgb", VImage::option()->set("embedded", true));
  image = image.colourspace(VIPS_INTERPRETATION_sRGB).cast(VIPS_FORMAT_UCHAR);
  if (image.bands() > 4) image = image.extract_band(0, VImage::option()->set("n", 4));
  if (wish.opaque && image.bands() == 4) image = image.flatten();
  if (image.width() == width && image.height() == height) return image;
  const double down = static_cast<double>(height) / image.height();
  return image.resize(static_cast<double>(width) / image.width(), VImage::option()->set("vscale", down));
}

void to_rgba(const VipsPel* from, int bands, std::uint32_t* to, std::size_t count) {
  if (bands == 4) return static_cast<void>(std::memcpy(to, from, 4 * count));
  for (std::size_t x = 0; x + 1 < count; ++x) {
    std::uint32_t with_next = 0;
    std::memcpy(&with_next, from + 3 * x, 4);
    to[x] = with_next | pack_rgba(0, 0, 0);
  }
  const VipsPel* last = from + 3 * (count - 1);
  to[count - 1] = pack_rgba(last[0], last[1], last[2]);
}

/// In bands of its stored rows. False if it fails.
bool give_parts(const VImage& image, Uprighting turn, const TakePixels& take) {
  constexpr int kRows = 128;
  const int width = image.width();
  const std::unique_ptr<VipsRegion, void (*)(gpointer)> region(vips_region_new(image.get_image()), g_object_unref);
  std::vector<std::uint32_t> stored(static_cast<std::size_t>(width) * kRows);
  std::vector<std::uint32_t> turned(turn.needed() ? stored.size() : 0);
  for (int top = 0; top < image.height(); top += kRows) {
    const int rows = std::min(kRows, image.height() - top);
    for (int y = 0; y < rows; ++y) {
      constexpr int kAtOnce = 16;  // As many as libvips's own sinks ask for, which its caches are made for.
      const VipsRect wanted{0, top + y, width, std::min(kAtOnce, rows - y)};
      if (y % kAtOnce == 0 && vips_region_prepare(region.get(), &wanted) != 0) return false;
      to_rgba(VIPS_REGION_ADDR(region.get(), 0, top + y), image.bands(), &stored[static_cast<std::size_t>(y) * width],
              width);
    }
    const int start = (turn.transposed ? turn.mirror_x : turn.mirror_y) ? image.height() - top - rows : top;
    const PixelRect part = turn.transposed ? PixelRect{start, 0, rows, width} : PixelRect{0, start, width, rows};
    if (turn.needed()) {
      turn.copy<4>(reinterpret_cast<const std::uint8_t*>(stored.data()), 4L * width,
                   reinterpret_cast<std::uint8_t*>(turned.data()), 4L * part.width, part.width, part.height);
    }
    take(part, turn.needed() ? turned.data() : stored.data());
  }
  return true;
}

/// The most by which a JPEG's decoder may shrink it. Another would round its sides, and so cut off its last pixels.
int jpeg_shrink_for(const VImage& image, int width, int height) {
  int shrink = std::string_view(image.get_string(VIPS_META_LOADER)).starts_with("jpeg") ? 8 : 1;
  while (shrink > 1 && (image.width() % shrink != 0 || image.height() % shrink != 0 || image.width() / shrink < width ||
                        image.height() / shrink < height))
    shrink /= 2;
  return shrink;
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

void decode_photo(const std::string& name, std::span<const std::byte> bytes, const PhotoWish& wish,
                  const TakePixels& take) {
  const VImage image = open_image(name, bytes, VIPS_FAIL_ON_WARNING);
  if (image.format() != VIPS_FORMAT_UCHAR && image.format() != VIPS_FORMAT_USHORT)
    throw FileError(name,
                    "its pixels are signed, 32-bit or floating-point numbers, so nothing tells which is white; convert "
                    "it to 8 or 16 bits");
  const Uprighting to_sensor = comes_upright(image) ? header_of(image, bytes).turn.inverse() : Uprighting{};
  const Uprighting turn = to_sensor.then(wish.turn);
  const int width = turn.transposed ? wish.height : wish.width;
  const int height = turn.transposed ? wish.width : wish.height;
  const int shrink = jpeg_shrink_for(image, width, height);
  const auto give = [&](const VImage& opened) {
    try {
      return give_parts(to_rgb(opened, wish, width, height), turn, take);
    } catch (const vips::VError&) {
      return false;
    }
  };
  // Photos are decoded on several threads, whose messages mix in libvips's one buffer. So a failure is met again alone.
  static std::shared_mutex decoding;
  if (const std::shared_lock beside_others(decoding);
      give(shrink > 1 ? open_image(name, bytes, VIPS_FAIL_ON_WARNING, shrink) : image))
    return;
  const std::lock_guard alone(decoding);
  vips_error_clear();
  if (give(open_image(name, bytes, VIPS_FAIL_ON_WARNING, shrink))) return;
  const std::string cause = take_vips_error();
  if (is_harmless(cause) && give(open_image(name, bytes, VIPS_FAIL_ON_ERROR, shrink))) return;
  if (cause.find("Premature end of") != std::string::npos) {  // Some cameras leave out just the JPEG's end mark.
    const std::string ended = std::string(as_text(bytes)) + "\xFF\xD9";
    const bool whole = give(open_image(name, std::as_bytes(std::span(ended)), VIPS_FAIL_ON_WARNING, shrink));
    vips_error_clear();
    if (whole) return;
  }
  throw FileError(name, "it is damaged or cut short (" + cause + ")");
}

Picture decode_photo(const std::string& name, std::span<const std::byte> bytes, std::optional<Uprighting> turn,
                     bool opaque) {
  const PhotoHeader header = read_photo_header(name, bytes);
  const auto [width, height] = header.size_after(turn.value_or(header.turn));
  Picture picture{width, height, std::vector<std::uint32_t>(static_cast<std::size_t>(width) * height)};
  const ColourImage whole{picture.rgba.data(), width, height};
  decode_photo(name, bytes, {turn.value_or(header.turn), width, height, false, opaque},
               [&](const PixelRect& part, const Rgba* rgba) {
                 for (int y = 0; y < part.height; ++y)
                   std::copy_n(rgba + std::ptrdiff_t{y} * part.width, part.width, &whole(part.left, part.top + y));
               });
  return picture;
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
