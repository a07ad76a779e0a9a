#pragma once

#include "exec/team.hpp"
#include "math/image.hpp"
#include "orrery/pixels.hpp"

namespace orrery {

struct GatherRgba {
  static constexpr int kThreads = 256;

  StridedImage image;
  ColourImage colour;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team) const {
    for_each_pixel(team, image.width, image.height, [&](int x, int y) {
      const std::uint8_t* pixel = image.data + y * image.row_step + x * image.pixel_step;
      colour(x, y) = pack_rgba(pixel[image.colours[0]], pixel[image.colours[1]], pixel[image.colours[2]]);
    });
  }
};

}  // namespace orrery
