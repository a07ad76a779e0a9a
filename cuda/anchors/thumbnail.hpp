// A keyframe's picture, small and grey, as the host keeps it to measure blank surfaces.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "math/vector.hpp"

namespace orrery {

struct GreyThumbnail {
  static constexpr int kLongestSide = 400;

  int width = 0, height = 0;
  float scale = 1;  ///< The frame's pixels across one of its own.
  Vec2 flow{};      ///< At its centre, in the frame's pixels a second. A rolling shutter shears it by that.
  std::vector<std::uint8_t> grey;
};

/// By the number of a frame or a keyframe, in rising order.
using Thumbnails = std::vector<std::pair<std::size_t, std::shared_ptr<const GreyThumbnail>>>;

}  // namespace orrery
