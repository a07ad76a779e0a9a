#include "media/vips.hpp"

#include <mutex>

#include "cli/report.hpp"
#include "media/subsampled_tiff.hpp"

namespace orrery::app {
namespace {

using vips::VImage;

VImage to_image(const StoredPicture& stored) {
  const Picture& picture = stored.picture;
  VImage image(vips_image_new_from_memory_copy(picture.rgba.data(), 4 * picture.rgba.size(), picture.width,
                                               picture.height, 4, VIPS_FORMAT_UCHAR));
  image.get_image()->Type = VIPS_INTERPRETATION_sRGB;
  image.set(VIPS_META_ORIENTATION, stored.orientation);
  image.set(VIPS_META_LOADER, "libtiff");
  return image;
}

}  // namespace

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

std::string take_vips_error() {
  const std::unique_ptr<char, void (*)(gpointer)> text(vips_error_buffer_copy(), g_free);
  const std::string_view all(text.get());
  return std::string(all.substr(0, all.find('\n')));
}

VImage open_image(const std::string& name, std::span<const std::byte> bytes, VipsFailOn failing, int jpeg_shrink) {
  start_vips();
  try {
    const vips::VSource source = vips::VSource::new_from_memory(bytes.data(), bytes.size());
    // ImageMagick, which libvips turns to last, would also run scripts.
    const bool is_bmp = as_text(bytes).starts_with("BM");
    vips::VOption* options = VImage::option()->set("access", VIPS_ACCESS_SEQUENTIAL)->set("fail_on", failing);
    if (jpeg_shrink > 1) options->set("shrink", jpeg_shrink);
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

std::string_view blob_of(const VImage& image, const char* name) {
  if (image.get_typeof(name) != VIPS_TYPE_BLOB) return {};
  std::size_t size = 0;
  const void* data = image.get_blob(name, &size);
  return {static_cast<const char*>(data), size};
}

}  // namespace orrery::app
