#pragma once

#include "formats/panorama_file.hpp"
#include "media/vips.hpp"

namespace orrery::app {

/// Gives the image of a panorama its XMP and its colour profile, and if `with_exif` its EXIF.
void tag_panorama(vips::VImage& image, const Panorama& panorama, const Provenance& provenance, bool with_exif);

}  // namespace orrery::app
