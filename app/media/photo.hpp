// Decoding still images, with libvips.
#pragma once

#include <optional>
#include <span>

#include "media/exif.hpp"
#include "media/image_file.hpp"
#include "orrery/photo_set.hpp"

namespace orrery::app {

struct PhotoHeader {
  int width = 0, height = 0;  ///< Upright.
  Uprighting turn;            ///< That makes the sensor's picture so, by its tags.
  ExifTags tags;
  std::string profile;  ///< ICC, or empty.
  bool is_own_panorama = false;

  /// Were the sensor's picture turned another way.
  std::pair<int, int> size_after(Uprighting other) const {
    return other.transposed == turn.transposed ? std::pair(width, height) : std::pair(height, width);
  }
};

struct PhotoWish {
  Uprighting turn;       ///< Of the sensor's picture.
  int width, height;     ///< After that, and no larger than it is.
  bool in_srgb = false;  ///< Otherwise its colours stay in its own profile.
  bool opaque = false;   ///< What is transparent is black, so that what was erased stays so.
};

/// These throw a FileError with that name.
PhotoHeader read_photo_header(const std::string& name, std::span<const std::byte> bytes);
/// As a Photo's `read`, so most formats are never in memory whole.
void decode_photo(const std::string& name, std::span<const std::byte> bytes, const PhotoWish& wish,
                  const TakePixels& take);
/// The sensor's picture after that `turn`, or else upright. The caller has checked its size.
Picture decode_photo(const std::string& name, std::span<const std::byte> bytes, std::optional<Uprighting> turn = {},
                     bool opaque = false);

/// The bytes of a file that is small enough to be a photo.
std::string read_photo_file(const std::filesystem::path& path);

/// Upright. A larger one is refused before any memory is taken for it.
Picture read_image(const std::filesystem::path& path, std::int64_t most_pixels = kMaxPixels);

}  // namespace orrery::app
