// What reading and writing images with libvips have in common.
#pragma once

#include <span>
#include <string>
#include <vips/vips8>

namespace orrery::app {

void start_vips();

/// libvips keeps its errors in one buffer for all threads. This is its first line.
std::string take_vips_error();

inline std::string_view as_text(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

/// It reads the header, and the pixels when they are asked for, from the top down. A JPEG is read smaller by
/// `jpeg_shrink`. Throws a FileError with that name.
vips::VImage open_image(const std::string& name, std::span<const std::byte> bytes, VipsFailOn failing,
                        int jpeg_shrink = 1);

/// Empty if it has none.
std::string_view blob_of(const vips::VImage& image, const char* name);

}  // namespace orrery::app
