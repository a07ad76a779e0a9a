// The picture of `--mask`.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "orrery/frame.hpp"

namespace orrery::app {

/// As `TrackerOptions::mask`: what is dark or transparent in the file is left out. It may be of another size than the
/// frames, but not of another shape.
std::vector<std::uint8_t> read_mask(const std::string& path, const FrameFormat& format);

}  // namespace orrery::app
