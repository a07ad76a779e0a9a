// As many different pictures to track as are wanted.
#pragma once

#include "media/image_file.hpp"

namespace orrery::app {

/// Random rectangles of all sizes, in muted colours.
Picture mosaic(int seed, int width = 480, int height = 360);

}  // namespace orrery::app
