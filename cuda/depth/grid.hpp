// The small image that depth is found in, and the part of it that a frame works on.
#pragma once

#include "exec/device.hpp"
#include "exec/team.hpp"
#include "math/image.hpp"

namespace orrery {

/// The right and the bottom are past its last pixel.
struct Region {
  int left, top, right, bottom;

  ORRERY_HD int width() const { return right - left; }
  ORRERY_HD int height() const { return bottom - top; }
  /// Without a branch, so that loops vectorise.
  ORRERY_HD bool holds(int x, int y) const {
    return lesser(lesser(x - left, right - 1 - x), lesser(y - top, bottom - 1 - y)) >= 0;
  }
};

/// Calls `visit(x, y)` for one row, in a launch with a team for each row that the region may have.
template <class Team, class Visit>
ORRERY_TEAM void for_each_in(Team& team, const Region region, Visit visit) {
  const int y = region.top + team.index();
  if (y < region.bottom) team.for_each(region.width(), [=](int i) { visit(region.left + i, y); });
}

struct DepthGrid {
  static constexpr int kLongestSide = 480;
  static constexpr int kReach = 8;  ///< Kernels may read so far beyond an image's edges, if they ignore what is there.
  static constexpr int kCell = 4;   ///< Pixels along a cell.
  static constexpr int kNodeStep = 8;  ///< What varies slowly is worked out only at nodes that are so far apart.

  int width, height;
  int factor;  ///< The frame's pixels along one of its own.

  static DepthGrid of(int frame_width, int frame_height) {
    const int factor = divide_up(greater(frame_width, frame_height), kLongestSide);
    return {divide_up(frame_width, factor), divide_up(frame_height, factor), factor};
  }

  ORRERY_HD Region whole() const { return {0, 0, width, height}; }
  ORRERY_HD Vec2 to_frame(Vec2 pixel) const { return rescale_pixel(pixel, static_cast<float>(factor)); }
  ORRERY_HD Vec2 from_frame(Vec2 pixel) const { return rescale_pixel(pixel, 1 / static_cast<float>(factor)); }

  template <class T>
  Image<T> make_image(Arena& arena) const {
    const std::size_t margin = static_cast<std::size_t>(kReach) * (width + 1);
    Image<T> image{nullptr, width, height};
    image.pixels = arena.make<T>(image.size() + 2 * margin) + margin;
    return image;
  }

  template <class T>
  Image<T> make_cells(Arena& arena) const {
    Image<T> cells{nullptr, divide_up(width, kCell), divide_up(height, kCell)};
    cells.pixels = arena.make<T>(cells.size());
    return cells;
  }

  template <class T>
  Image<T> make_nodes(Arena& arena) const {
    Image<T> nodes{nullptr, width / kNodeStep + 2, height / kNodeStep + 2};
    nodes.pixels = arena.make<T>(nodes.size());
    return nodes;
  }
};

template <class T>
ORRERY_HD std::remove_const_t<T> between_nodes(const Image<T>& nodes, Vec2 pixel) {
  return interpolate(nodes, (1.0F / DepthGrid::kNodeStep) * pixel);
}

/// 0 up to `from`, and 1 from `to` on. They may be in either order.
ORRERY_HD float ramp(float value, float from, float to) { return clamp((value - from) / (to - from), 0.0F, 1.0F); }

ORRERY_HD Vec3 to_rgb(Rgba colour) {
  return cast<float>(Vector3<int>{channel(colour, 0), channel(colour, 1), channel(colour, 2)});
}

/// The sum of the differences of so many channels.
template <int kChannels>
ORRERY_HD int colour_distance(Rgba a, Rgba b) {
#ifdef __CUDA_ARCH__
  constexpr Rgba kUsed = ~Rgba{0} >> (32 - 8 * kChannels);
  return static_cast<int>(__vsadu4(a & kUsed, b & kUsed));
#else
  int total = 0;
  for (int i = 0; i < kChannels; ++i) total += std::abs(channel(a, i) - channel(b, i));
  return total;
#endif
}

/// How far two pixels are likely to show one surface, from 0 to 1.
ORRERY_HD float likeness(Rgba a, Rgba b) {
  constexpr float kAlike = 36;  // Levels, in all three channels together.
  return square(quick_inverse(1 + square(static_cast<float>(colour_distance<3>(a, b)) * (1 / kAlike))));
}

}  // namespace orrery
