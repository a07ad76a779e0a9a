#include "formats/map_file.hpp"

#include "cli/report.hpp"
#include "exec/byte_archive.hpp"
#include "files/files.hpp"
#include "formats/sealed.hpp"
#include "orrery/anchor.hpp"

namespace orrery::app {
namespace {

constexpr Seal kMapSeal{"Orrery map\r\n", 1, "map"};         // A transfer that changes line endings breaks it.
constexpr std::size_t kMaxMapBytes = std::size_t{64} << 20;  // A full map has about 45 MiB.

/// The one statement of the body's layout, for both directions.
template <class Archive, class Stored>
void visit_map(Archive& archive, Stored& map) {
  const auto plain = [&](auto& value) { archive.numbers(value); };
  archive.flags(map.metric);
  archive.numbers(map.up);
  archive.optional(map.floor, plain);
  archive.flags(map.automatic_anchor);
  archive.list(map.anchors, kMaxAnchors, [&](auto& slot) {
    archive.optional(slot, [&](auto& anchor) { archive.numbers(anchor.world_from_anchor, anchor.width); });
  });
  archive.list(map.points, SavedMap::kMaxPoints, [&](auto& point) {
    archive.numbers(point.origin, point.direction, point.across, point.down, point.inverse_depth, point.baseline,
                    point.rgba, point.patch);
    archive.list(point.looks, SavedMap::kMaxLooks, plain);
  });
  archive.list(map.views, SavedMap::kMaxViews, [&](auto& view) {
    archive.numbers(view.world_from_camera);
    archive.list(view.points, SavedMap::kMaxPoints, plain);
  });
}

}  // namespace

std::string map_with_body(std::string_view body) { return kMapSeal.around(body); }

std::string format_map(const SavedMap& map) {
  map.validate();
  ByteWriter body;
  visit_map(body, map);
  return map_with_body(body.bytes);
}

bool is_own_map(std::string_view start) { return start.starts_with(kMapSeal.magic); }

SavedMap parse_map(std::string_view bytes, const std::string& name) {
  ByteReader reader{kMapSeal.body_of(bytes, name)};
  SavedMap map;
  try {
    visit_map(reader, map);
    reader.require_end();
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
