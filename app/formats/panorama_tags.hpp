#pragma once

#include "formats/panorama_file.hpp"
#include "media/vips.hpp"

namespace orrery::app {

/// Gives the image of a panorama its XMP, its EXIF and its colour profile.
void tag_panorama(vips::VImage& image, const Panorama& panorama, const Provenance& provenance);

}  // namespace orrery::app
