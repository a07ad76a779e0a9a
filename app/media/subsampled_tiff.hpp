// TIFF with subsampled YCbCr and no JPEG compression. FFmpeg writes a video's frames so, and libvips refuses them.
#pragma once

#include <span>

#include "media/image_file.hpp"

namespace orrery::app {

struct StoredPicture {
  Picture picture;
  int orientation = 1;  ///< Its tag, which has not been applied.
};

/// Throws a FileError with that name.
StoredPicture decode_subsampled_tiff(const std::string& name, std::span<const std::byte> bytes);

}  // namespace orrery::app
