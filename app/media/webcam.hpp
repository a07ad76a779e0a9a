#pragma once

#include "media/decoder.hpp"

namespace orrery::app {

/// A V4L2 camera. It is asked for MJPEG at 1280x720 if it has that format, and otherwise for 640x480, which is the most
/// that USB 2 carries uncompressed at 30 frames a second. The driver takes the nearest size that it has.
DecoderInput webcam_input(const std::string& device);

}  // namespace orrery::app
