#pragma once

#include "media/ffmpeg.hpp"

namespace orrery::app {

/// The focal length in the frame's pixels, by the EXIF tags that FFmpeg read with it. Zero if they do not tell.
float tagged_focal_px(const AVFrame& frame);

}  // namespace orrery::app
