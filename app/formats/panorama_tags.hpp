#pragma once

#include "formats/panorama_file.hpp"

namespace orrery::app {

struct PanoramaTags {
  std::string xmp;
  std::string exif;  ///< Empty if its photo has none.
};

PanoramaTags tags_of(const Panorama& panorama, const Provenance& provenance);

}  // namespace orrery::app
