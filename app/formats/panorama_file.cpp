#include "formats/panorama_file.hpp"

#include <cstring>
#include <future>
#include <utility>

#include "files/files.hpp"
#include "formats/panorama_tags.hpp"
#include "media/image_file.hpp"
#include "media/vips.hpp"

namespace orrery::app {
namespace {

using vips::VImage;

enum class PanoramaType { kJpeg, kPng, kTiff };

PanoramaType panorama_type_of(const std::filesystem::path& path) {
  const std::string extension = lower_case_extension(path);
  if (extension == ".jpg" || extension == ".jpeg") return PanoramaType::kJpeg;
  if (extension == ".png") return PanoramaType::kPng;
  if (extension == ".tif" || extension == ".tiff") return PanoramaType::kTiff;
  throw UsageError(path.string() + ": the name of a panorama must end in .jpg, .png or .tif");
}

/// An image whose rows are drawn as libvips asks for them, which must be from the top down.
class StripImage {
 public:
  StripImage(const Panorama& panorama, const PanoramaStrips& strips, int bands,
             const std::function<void(float)>& on_progress)
      : strips_(strips), on_progress_(on_progress), width_(panorama.width), height_(panorama.height), bands_(bands) {
    for (std::vector<std::uint32_t>& strip : buffers_) strip.resize(width_ * strips.rows);
    draw_ahead();
  }

  VImage image() {
    constexpr double kPixelsPerMm = 72 / 25.4;
    VImage made(vips_image_new());
    VipsImage* raw = made.get_image();
    vips_image_init_fields(raw, static_cast<int>(width_), height_, bands_, VIPS_FORMAT_UCHAR, VIPS_CODING_NONE,
                           VIPS_INTERPRETATION_sRGB, kPixelsPerMm, kPixelsPerMm);
    if (vips_image_pipelinev(raw, VIPS_DEMAND_STYLE_THINSTRIP, nullptr) != 0 ||
        vips_image_generate(raw, nullptr, generate, nullptr, this, nullptr) != 0)
      throw vips::VError();
    return made;
  }

  void rethrow_failure() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  static int generate(VipsRegion* region, void* /*sequence*/, void* self, void* /*more*/, gboolean* /*stop*/) {
    auto& own = *static_cast<StripImage*>(self);
    try {
      if (!own.failure_) own.fill(*region);
    } catch (...) {
      own.failure_ = std::current_exception();
    }
    return own.failure_ ? -1 : 0;
  }

  void draw_ahead() {
    if (end_ < height_) next_ = std::async(std::launch::async, [this] { strips_.draw_next(buffers_[1].data()); });
  }

  void fill(VipsRegion& region) {
    const VipsRect& wanted = region.valid;
    for (int y = wanted.top; y < wanted.top + wanted.height; ++y) {
      while (y >= end_) {
        next_.get();
        std::swap(buffers_[0], buffers_[1]);
        on_progress_(static_cast<float>(end_) / static_cast<float>(height_));
        end_ += strips_.rows;
        draw_ahead();
      }
      const std::uint32_t* from = &buffers_[0].at((y - end_ + strips_.rows) * width_ + wanted.left);
      VipsPel* to = VIPS_REGION_ADDR(&region, wanted.left, y);
      // With three bands, each pixel's alpha is overwritten by the next one's red.
      const std::size_t last = wanted.width - 1;
      for (std::size_t x = 0; x < last; ++x) std::memcpy(to + x * bands_, from + x, 4);
      std::memcpy(to + last * bands_, from + last, bands_);
    }
  }

  const PanoramaStrips& strips_;
  const std::function<void(float)>& on_progress_;
  std::size_t width_;
  int height_, bands_;
  int end_ = 0;  ///< Of the rows in the first buffer.
  std::array<std::vector<std::uint32_t>, 2> buffers_;
  std::exception_ptr failure_;
  std::future<void> next_;  ///< Last, so that it ends before what it uses.
};

/// A file that libvips encodes into. Its own would not tell why a write failed.
class FileTarget {
 public:
  /// For a PNG it also takes the XMP, which libvips would compress, so that most readers miss it.
  FileTarget(const std::filesystem::path& path, std::string png_xmp) : file_(path), png_xmp_(std::move(png_xmp)) {
    g_signal_connect(target_.get_target(), "write", G_CALLBACK(write), this);
    g_signal_connect(target_.get_target(), "seek", G_CALLBACK(seek), this);
  }

  const vips::VTarget& target() const { return target_; }

  void rethrow_failure() const {
    if (failure_) std::rethrow_exception(failure_);
  }

  void commit() {
    rethrow_failure();
    file_.commit();
  }

 private:
  static gint64 write(VipsTargetCustom* /*target*/, const char* bytes, gint64 length, FileTarget* self) {
    try {
      std::string block(bytes, static_cast<std::size_t>(length));
      if (!self->png_xmp_.empty()) insert_in_png(block, std::exchange(self->png_xmp_, {}));
      self->file_.write(block);
    } catch (...) {
      self->failure_ = std::current_exception();
    }
    return self->failure_ ? -1 : length;
  }

  static gint64 seek(VipsTargetCustom* /*target*/, gint64 offset, int whence, FileTarget* self) {
    return self->file_.seek(offset, whence);
  }

  NewStream file_;
  std::string png_xmp_;  ///< Until it is written.
  std::exception_ptr failure_;
  vips::VTarget target_{VIPS_TARGET(vips_target_custom_new())};
};

void save(const VImage& image, PanoramaType type, const vips::VTarget& target) {
  constexpr double kMostPlainTiffPixels = 7e8;  // Its offsets have 32 bits.
  vips::VOption* options = VImage::option();
  if (type == PanoramaType::kJpeg) {
    image.jpegsave_target(target, options->set("Q", 95));
  } else if (type == PanoramaType::kPng) {
    image.pngsave_target(target, options->set("compression", 1)->set("filter", VIPS_FOREIGN_PNG_FILTER_UP));
  } else {
    const bool big = static_cast<double>(image.width()) * image.height() > kMostPlainTiffPixels;
    image.tiffsave_target(target, options->set("compression", VIPS_FOREIGN_TIFF_COMPRESSION_LZW)->set("bigtiff", big));
  }
}

}  // namespace

int max_side_of_panorama(const std::filesystem::path& path) {
  constexpr int kMaxJpegSide = 65'500;
  return panorama_type_of(path) == PanoramaType::kJpeg ? kMaxJpegSide : kMaxPanoramaSide;
}

void write_panorama(const std::filesystem::path& path, const Panorama& panorama, const PanoramaStrips& strips,
                    const Provenance& provenance, const std::function<void(float)>& on_progress) {
  start_vips();
  const PanoramaType type = panorama_type_of(path);
  const PanoramaTags tags = tags_of(panorama, provenance);
  FileTarget file(path, type == PanoramaType::kPng ? tags.xmp : "");
  StripImage rows(panorama, strips, type == PanoramaType::kJpeg ? 3 : 4, on_progress);
  try {
    const VImage image = rows.image();
    const auto tag = [&](const char* name, const std::string& bytes) {
      if (!bytes.empty()) vips_image_set_blob_copy(image.get_image(), name, bytes.data(), bytes.size());
    };
    tag(VIPS_META_ICC_NAME, provenance.profile);
    if (type != PanoramaType::kPng) tag(VIPS_META_XMP_NAME, tags.xmp);
    // libvips writes no EXIF to a TIFF, and to a PNG twice, which ExifTool then refuses to edit.
    if (type == PanoramaType::kJpeg) tag(VIPS_META_EXIF_NAME, tags.exif);
    vips_error_clear();
    save(image, type, file.target());
  } catch (const vips::VError&) {
    const std::string cause = take_vips_error();
    rows.rethrow_failure();
    file.rethrow_failure();
    throw FileError(path, "cannot be written (" + cause + ")");
  }
  rows.rethrow_failure();
  file.commit();
}

bool is_own_panorama(const std::filesystem::path& file) {
  start_vips();
  try {
    const VImage image = VImage::new_from_source(vips::VSource::new_from_file(file.c_str()), "");
    return is_own_panorama_xmp(blob_of(image, VIPS_META_XMP_NAME));
  } catch (const vips::VError&) {
    vips_error_clear();
    return false;
  }
}

}  // namespace orrery::app
