// A panorama as JPEG, or as PNG or TIFF with alpha.
#pragma once

#include <filesystem>

#include "orrery/panorama.hpp"

namespace orrery::app {

/// By the extension. Throws a UsageError if that is none of the three.
int max_side_of_panorama(const std::filesystem::path& path);

/// What a panorama keeps of its photos.
struct Provenance {
  std::string photo;    ///< The file whose date, place and camera it gets. Empty for none.
  std::string profile;  ///< ICC, or empty.
};

/// Each strip is drawn while the one before is encoded. A sphere gets GPano tags, which say where its crop lies, so
/// that 360 viewers can show it. What `on_progress` throws ends it, and leaves any earlier file.
void write_panorama(const std::filesystem::path& path, const Panorama& panorama, const PanoramaStrips& strips,
                    const Provenance& provenance, const std::function<void(float)>& on_progress);

bool is_own_panorama(const std::filesystem::path& file);

}  // namespace orrery::app
