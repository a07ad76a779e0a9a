// Decoding still images, with libvips.
#pragma once

#include <optional>
#include <span>

#include "media/image_file.hpp"
#include "media/uprighting.hpp"

namespace orrery::app {

struct PhotoHeader {
  int width = 0, height = 0;  ///< Upright.
  Uprighting turn;            ///< That makes the sensor's picture so, by its tags.
  float focal_px = 0;         ///< By its EXIF tags, or zero.

  /// Were the sensor's picture turned another way.
  std::pair<int, int> size_after(Uprighting other) const {
    return other.transposed == turn.transposed ? std::pair(width, height) : std::pair(height, width);
  }
};

/// Both throw a FileError with that name.
PhotoHeader read_photo_header(const std::string& name, std::span<const std::byte> bytes);
/// The sensor's picture after that `turn`, or else upright. The caller has checked its size.
Picture decode_photo(const std::string& name, std::span<const std::byte> bytes, std::optional<Uprighting> turn = {});

/// The bytes of a file that is small enough to be a photo.
std::string read_photo_file(const std::filesystem::path& path);

/// Upright. A larger one is refused before any memory is taken for it.
Picture read_image(const std::filesystem::path& path, std::int64_t most_pixels = kMaxPixels);

}  // namespace orrery::app
