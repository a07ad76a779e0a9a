#include "media/exif.hpp"

#include <libexif/exif-data.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <memory>
#include <string>
#include <vector>

namespace orrery::app {
namespace {

using OwnedExif = std::unique_ptr<ExifData, void (*)(ExifData*)>;

OwnedExif parse_exif(std::string_view block) {
  std::string bytes(block);
  if (!bytes.starts_with("Exif")) bytes.insert(0, "Exif\0\0", 6);  // Only a JPEG is sure to have it.
  OwnedExif data(exif_data_new_from_data(reinterpret_cast<const unsigned char*>(bytes.data()),
                                         static_cast<unsigned>(bytes.size())),
                 exif_data_unref);
  if (!data) throw std::bad_alloc();
  return data;
}

/// Zero unless it is there and positive.
double read_tag(ExifData& data, ExifIfd directory, int tag, std::size_t index = 0) {
  const ExifEntry* entry = exif_content_get_entry(data.ifd[directory], static_cast<ExifTag>(tag));
  if (entry == nullptr || entry->size < (index + 1) * exif_format_get_size(entry->format)) return 0;
  const unsigned char* value = entry->data + index * exif_format_get_size(entry->format);
  const ExifByteOrder order = exif_data_get_byte_order(&data);
  if (entry->format == EXIF_FORMAT_BYTE) return *value;
  if (entry->format == EXIF_FORMAT_SHORT) return exif_get_short(value, order);
  if (entry->format == EXIF_FORMAT_LONG) return exif_get_long(value, order);
  if (entry->format != EXIF_FORMAT_RATIONAL) return 0;
  const ExifRational ratio = exif_get_rational(value, order);
  return ratio.denominator == 0 ? 0 : static_cast<double>(ratio.numerator) / ratio.denominator;
}

std::string read_text(ExifData& data, ExifIfd directory, int tag) {
  const ExifEntry* entry = exif_content_get_entry(data.ifd[directory], static_cast<ExifTag>(tag));
  if (entry == nullptr || entry->format != EXIF_FORMAT_ASCII || entry->data == nullptr) return {};
  return {entry->data, std::find(entry->data, entry->data + entry->size, 0)};
}

/// The tag before a coordinate names its hemisphere.
std::optional<double> read_coordinate(ExifData& data, int tag) {
  const std::string side = read_text(data, EXIF_IFD_GPS, tag - 1);
  if (side.empty()) return std::nullopt;
  const auto part = [&](std::size_t i) { return read_tag(data, EXIF_IFD_GPS, tag, i); };
  return (side == "S" || side == "W" ? -1 : 1) * (part(0) + part(1) / 60 + part(2) / 3600);
}

/// A lens without contacts tells no aperture, which then seldom changes.
std::optional<float> tagged_log_exposure(ExifData& data) {
  const auto tag = [&](ExifTag name, double otherwise) {
    const double value = read_tag(data, EXIF_IFD_EXIF, name);
    return value > 0 ? value : otherwise;
  };
  const double exposure =
      tag(EXIF_TAG_EXPOSURE_TIME, 0) * tag(EXIF_TAG_ISO_SPEED_RATINGS, 100) / std::pow(tag(EXIF_TAG_FNUMBER, 1), 2);
  return exposure > 0 ? std::optional(static_cast<float>(std::log(exposure))) : std::nullopt;
}

double tagged_focal_px(ExifData& data, int width, int height) {
  const auto tag = [&](ExifTag name) { return read_tag(data, EXIF_IFD_EXIF, name); };
  if (const double equivalent = tag(EXIF_TAG_FOCAL_LENGTH_IN_35MM_FILM); equivalent > 0)
    return equivalent_focal_px(equivalent, width, height);

  // The sensor's resolution is for the size that the camera wrote, which may have been scaled since.
  const double unit = tag(EXIF_TAG_FOCAL_PLANE_RESOLUTION_UNIT);
  const double unit_mm = unit == 3 ? 10 : (unit == 4 ? 1 : 25.4);
  const double written = std::fmax(tag(EXIF_TAG_PIXEL_X_DIMENSION), tag(EXIF_TAG_PIXEL_Y_DIMENSION));
  const double scale = written > 0 ? std::fmax(width, height) / written : 1;
  return tag(EXIF_TAG_FOCAL_LENGTH) * tag(EXIF_TAG_FOCAL_PLANE_X_RESOLUTION) / unit_mm * scale;
}

}  // namespace

double equivalent_focal_px(double millimetres, int width, int height) {
  return millimetres * std::hypot(width, height) / std::hypot(36, 24);
}

ExifTags read_exif(std::string_view block, int width, int height) {
  const OwnedExif data = parse_exif(block);
  std::optional<double> altitude;
  if (const double metres = read_tag(*data, EXIF_IFD_GPS, EXIF_TAG_GPS_ALTITUDE); metres > 0)
    altitude = read_tag(*data, EXIF_IFD_GPS, EXIF_TAG_GPS_ALTITUDE_REF) == 1 ? -metres : metres;
  return {static_cast<int>(std::fmin(read_tag(*data, EXIF_IFD_0, EXIF_TAG_ORIENTATION), 9)),
          static_cast<float>(tagged_focal_px(*data, width, height)),
          tagged_log_exposure(*data),
          read_text(*data, EXIF_IFD_0, EXIF_TAG_MAKE),
          read_text(*data, EXIF_IFD_0, EXIF_TAG_MODEL),
          read_text(*data, EXIF_IFD_EXIF, EXIF_TAG_LENS_MODEL),
          read_text(*data, EXIF_IFD_EXIF, EXIF_TAG_DATE_TIME_ORIGINAL),
          read_text(*data, EXIF_IFD_EXIF, EXIF_TAG_OFFSET_TIME_ORIGINAL),
          read_coordinate(*data, EXIF_TAG_GPS_LATITUDE),
          read_coordinate(*data, EXIF_TAG_GPS_LONGITUDE),
          altitude};
}

std::string exif_for_panorama(std::string_view block) {
  constexpr std::array kKept{EXIF_TAG_MAKE,
                             EXIF_TAG_MODEL,
                             EXIF_TAG_LENS_MAKE,
                             EXIF_TAG_LENS_MODEL,
                             EXIF_TAG_ARTIST,
                             EXIF_TAG_COPYRIGHT,
                             EXIF_TAG_DATE_TIME_ORIGINAL,
                             EXIF_TAG_DATE_TIME_DIGITIZED,
                             EXIF_TAG_OFFSET_TIME_ORIGINAL,
                             EXIF_TAG_COLOR_SPACE};
  if (block.empty()) return {};
  const OwnedExif photo = parse_exif(block);
  const OwnedExif own(exif_data_new(), exif_data_unref);
  if (!own) throw std::bad_alloc();
  exif_data_set_byte_order(own.get(), exif_data_get_byte_order(photo.get()));
  for (const ExifIfd directory : {EXIF_IFD_0, EXIF_IFD_EXIF, EXIF_IFD_GPS}) {
    ExifContent* from = photo->ifd[directory];
    for (ExifEntry* entry : std::vector(from->entries, from->entries + from->count)) {
      const int tag = entry->tag;
      const bool of_direction = tag == EXIF_TAG_GPS_IMG_DIRECTION || tag == EXIF_TAG_GPS_IMG_DIRECTION_REF;
      if (directory == EXIF_IFD_GPS ? of_direction : std::ranges::count(kKept, entry->tag) == 0) continue;
      exif_entry_ref(entry);
      exif_content_remove_entry(from, entry);
      exif_content_add_entry(own->ifd[directory], entry);
      exif_entry_unref(entry);
    }
  }
  unsigned char* bytes = nullptr;
  unsigned size = 0;
  exif_data_save_data(own.get(), &bytes, &size);
  const std::unique_ptr<unsigned char, void (*)(void*)> saved(bytes, std::free);
  return {bytes, bytes + size};
}

Uprighting from_orientation(int orientation) {
  constexpr std::array<Uprighting, 8> kTurns{{{false, false, false},
                                              {false, true, false},
                                              {false, true, true},
                                              {false, false, true},
                                              {true, false, false},
                                              {true, true, false},
                                              {true, true, true},
                                              {true, false, true}}};
  return orientation >= 1 && orientation <= 8 ? kTurns.at(orientation - 1) : Uprighting{};
}

}  // namespace orrery::app
