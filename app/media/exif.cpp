#include "media/exif.hpp"

#include <cmath>
#include <cstdlib>
#include <string_view>

namespace orrery::app {
namespace {

/// A number, or a ratio such as `50:1`. Zero unless it is there and positive.
double read_tag(const AVFrame& frame, std::string_view name) {
  const AVDictionaryEntry* entry = nullptr;
  while ((entry = av_dict_get(frame.metadata, "", entry, AV_DICT_IGNORE_SUFFIX)) != nullptr) {
    const std::string_view key = entry->key;
    if (key.substr(key.rfind('/') + 1) != name) continue;  // Newer versions put the directory first.
    char* end = nullptr;
    double value = std::strtod(entry->value, &end);
    if (*end == ':') value /= std::strtod(end + 1, nullptr);
    return std::isfinite(value) && value > 0 ? value : 0;
  }
  return 0;
}

}  // namespace

float tagged_focal_px(const AVFrame& frame) {
  const double film_diagonal_mm = std::hypot(36, 24);
  if (const double equivalent = read_tag(frame, "FocalLengthIn35mmFilm"); equivalent > 0)
    return static_cast<float>(equivalent * std::hypot(frame.width, frame.height) / film_diagonal_mm);

  // The sensor's resolution is for the size that the camera wrote, which may have been scaled since.
  const double unit = read_tag(frame, "FocalPlaneResolutionUnit");
  const double unit_mm = unit == 3 ? 10 : (unit == 4 ? 1 : 25.4);
  const double written = std::fmax(read_tag(frame, "PixelXDimension"), read_tag(frame, "PixelYDimension"));
  const double scale = written > 0 ? std::fmax(frame.width, frame.height) / written : 1;
  return static_cast<float>(read_tag(frame, "FocalLength") * read_tag(frame, "FocalPlaneXResolution") / unit_mm *
                            scale);
}

}  // namespace orrery::app
