// Still images in and out.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "media/sizes.hpp"

namespace orrery::app {

/// Tightly packed RGBA8.
struct PictureView {
  int width = 0, height = 0;
  const std::uint32_t* rgba = nullptr;
};

struct Picture {
  int width = 0, height = 0;
  std::vector<std::uint32_t> rgba;

  static Picture copy_of(const PictureView& view) {
    return {view.width, view.height, {view.rgba, view.rgba + std::ptrdiff_t{view.width} * view.height}};
  }

  PictureView view() const { return {width, height, rgba.data()}; }
};

/// Upright, in any format that FFmpeg reads.
Picture read_image(const std::filesystem::path& path, std::int64_t most_pixels = kMaxPixels);
Picture decode_image(const std::string& name, std::span<const std::byte> bytes);

enum class ImageType { kPng, kJpeg };
enum class Alpha { kDrop, kKeep };

/// By the extension. Throws a UsageError if that is neither.
ImageType image_type_of(const std::filesystem::path& path);

std::string encode_image(const PictureView& picture, ImageType type, Alpha alpha);

/// Without alpha.
void write_image(const std::filesystem::path& path, const PictureView& picture);

}  // namespace orrery::app
