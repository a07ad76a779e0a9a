#include "formats/map_file.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <bit>
#include <cstring>

#include "cli/report.hpp"
#include "files/files.hpp"

namespace orrery::app {
namespace {

static_assert(std::endian::native == std::endian::little, "numbers are stored as they lie in memory");

/// A transfer that changes line endings breaks it.
constexpr std::string_view kMapMagic = "Orrery map\r\n";
constexpr std::uint32_t kMapVersion = 1;
constexpr std::size_t kMaxMapBytes = std::size_t{64} << 20;  // A full map has about 45 MiB.

struct MapHeader {
  std::uint32_t version, body_bytes, checksum;
};

std::uint32_t checksum_of(std::string_view bytes) {
  return static_cast<std::uint32_t>(crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

struct MapWriter {
  template <class... T>
  void numbers(const T&... values) {
    (bytes.append(reinterpret_cast<const char*>(&values), sizeof(T)), ...);
  }
  void flag(bool value) { numbers(static_cast<std::uint8_t>(value ? 1 : 0)); }

  template <class T, class Visit>
  void list(const std::vector<T>& values, Visit visit) {
    numbers(static_cast<std::uint32_t>(values.size()));
    for (const T& value : values) visit(value);
  }

  template <class T, class Visit>
  void optional(const std::optional<T>& value, Visit visit) {
    flag(value.has_value());
    if (value) visit(*value);
  }

  std::string bytes;
};

/// It throws std::invalid_argument.
struct MapReader {
  template <class T, class... More>
  void numbers(T& value, More&... more) {
    if (rest.size() < sizeof(T)) throw std::invalid_argument("it ends within a list");
    std::memcpy(&value, rest.data(), sizeof(T));
    rest.remove_prefix(sizeof(T));
    if constexpr (sizeof...(More) > 0) numbers(more...);
  }
  void flag(bool& value) {
    std::uint8_t byte = 0;
    numbers(byte);
    value = byte != 0;
  }

  /// It grows as it is read, so a wrong count takes no memory.
  template <class T, class Visit>
  void list(std::vector<T>& values, Visit visit) {
    std::uint32_t count = 0;
    numbers(count);
    if (count > SavedMap::kMaxPoints) throw std::invalid_argument("a list is longer than any can be");
    while (values.size() < count) visit(values.emplace_back());
  }

  template <class T, class Visit>
  void optional(std::optional<T>& value, Visit visit) {
    bool present = false;
    flag(present);
    if (present) visit(value.emplace());
  }

  std::string_view rest;
};

/// The one statement of the body's layout, for both directions.
template <class Archive, class Stored>
void visit_map(Archive& archive, Stored& map) {
  const auto plain = [&](auto& value) { archive.numbers(value); };
  archive.flag(map.metric);
  archive.numbers(map.up);
  archive.optional(map.floor, plain);
  archive.flag(map.automatic_anchor);
  archive.list(map.anchors, [&](auto& slot) {
    archive.optional(slot, [&](auto& anchor) { archive.numbers(anchor.world_from_anchor, anchor.width); });
  });
  archive.list(map.points, [&](auto& point) {
    archive.numbers(point.origin, point.direction, point.across, point.down, point.inverse_depth, point.baseline,
                    point.rgba, point.patch);
    archive.list(point.looks, plain);
  });
  archive.list(map.views, [&](auto& view) {
    archive.numbers(view.world_from_camera);
    archive.list(view.points, plain);
  });
}

}  // namespace

std::string map_with_body(std::string_view body) {
  MapWriter file{std::string(kMapMagic)};
  file.numbers(MapHeader{kMapVersion, static_cast<std::uint32_t>(body.size()), checksum_of(body)});
  return file.bytes.append(body);
}

std::string format_map(const SavedMap& map) {
  map.validate();
  MapWriter body;
  visit_map(body, map);
  return map_with_body(body.bytes);
}

bool is_own_map(std::string_view start) { return start.starts_with(kMapMagic); }

SavedMap parse_map(std::string_view bytes, const std::string& name) {
  if (!kMapMagic.starts_with(bytes.substr(0, kMapMagic.size())))
    throw FileError(name, "it is not a map that --save-map wrote");
  if (bytes.size() < kMapMagic.size() + sizeof(MapHeader)) throw FileError(name, "the map is cut off in its header");
  MapReader reader{bytes.substr(kMapMagic.size())};
  MapHeader header{};
  reader.numbers(header);
  if (header.version != kMapVersion) {
    throw FileError(name, fmt::format("the map has version {}, and this Orrery reads only version {}", header.version,
                                      kMapVersion));
  }
  if (reader.rest.size() < header.body_bytes) {
    throw FileError(name,
                    fmt::format("the map is cut off: {} bytes are missing", header.body_bytes - reader.rest.size()));
  }
  if (reader.rest.size() > header.body_bytes || checksum_of(reader.rest) != header.checksum)
    throw FileError(name, "the map has been altered: its checksum does not fit");
  SavedMap map;
  try {
    visit_map(reader, map);
    if (!reader.rest.empty()) throw std::invalid_argument("there is more after its end");
    map.validate();
  } catch (const std::invalid_argument& error) {
    throw FileError(name, std::string("the map is damaged: ") + error.what());
  }
  return map;
}

std::shared_ptr<const SavedMap> read_map(const std::string& path) {
  return std::make_shared<const SavedMap>(parse_map(read_file(path, kMaxMapBytes), path));
}

}  // namespace orrery::app
