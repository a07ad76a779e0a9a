// Pictures in memory, and writing them as still images.
#pragma once

#include <cstdint>
#include <filesystem>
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

enum class ImageType { kPng, kJpeg };
enum class Alpha { kDrop, kKeep };

/// By the extension. Throws a UsageError if that is neither.
ImageType image_type_of(const std::filesystem::path& path);

/// Its XMP names Orrery as its maker. Each further attribute starts with a space.
std::string encode_image(const PictureView& picture, ImageType type, Alpha alpha,
                         const std::string& xmp_attributes = "");

/// The same, of 16 bits for each of red, green and blue, or for grey.
std::string encode_deep_png(int width, int height, const std::uint16_t* rgb);
std::string encode_deep_grey_png(int width, int height, const std::uint16_t* grey, const std::string& xmp_attributes);

/// That XMP.
std::string own_xmp(const std::string& attributes);
/// As an iTXt chunk, after the header chunk. `file` may be only its start.
void insert_in_png(std::string& file, const std::string& xmp);
/// A panorama's first further attribute.
constexpr const char* kPanoramaMark = R"( xmp:Nickname="Panorama")";
bool is_own_panorama_xmp(std::string_view bytes);

/// By the start of a file.
bool is_own_image(std::string_view start);

/// Without alpha.
void write_image(const std::filesystem::path& path, const PictureView& picture);

}  // namespace orrery::app
