// A grey image with its halvings.
#pragma once

#include <array>

#include "exec/device.hpp"
#include "exec/team.hpp"
#include "math/image.hpp"

namespace orrery {

/// The coarsest of so many halvings whose pixels are no larger than `size`, given in those of level 0.
ORRERY_HD int level_for_size(float size, int levels) {
  int level = 0;
  while (level + 1 < levels && static_cast<float>(2 << level) <= size) ++level;
  return level;
}

struct Pyramid {
  static constexpr int kMaxLevels = 7;

  std::array<GreyImage, kMaxLevels> levels;
  int count;

  /// With every level whose shorter side is at least `min_side`, and always the first.
  static Pyramid allocate(Arena& arena, int width, int height, int min_side) {
    Pyramid pyramid{};
    do {
      GreyImage& level = pyramid.levels.at(pyramid.count++);
      level = {nullptr, width, height};
      level.pixels = arena.make<std::uint8_t>(level.size());
      width /= 2;
      height /= 2;
    } while (pyramid.count < kMaxLevels && lesser(width, height) >= min_side);
    return pyramid;
  }

  /// Pixels of level 0 across one of `level`.
  ORRERY_HD static float scale(int level) { return static_cast<float>(1 << level); }

  ORRERY_HD int level_for(float size) const { return level_for_size(size, count); }
};

/// Copies a rectangle of the image to packed rows. Pixels beyond its edges take the nearest.
template <class Team, class T>
ORRERY_TEAM void copy_window(Team& team, const GreyImage image, int left, int top, int width, int height, T* window) {
  if (left >= 0 && left + width <= image.width) {  // The usual case needs no gather.
    team.for_each(width, height,
                  [&](int x, int y) { window[y * width + x] = image(left + x, clamp(top + y, 0, image.height - 1)); });
  } else {
    team.for_each(width, height, [&](int x, int y) { window[y * width + x] = image.clamped(left + x, top + y); });
  }
}

struct HalveImage {
  static constexpr int kThreads = 256;

  GreyImage from, to;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team) const {
    for_each_pixel(team, to.width, to.height, [&](int x, int y) {
      const int total =
          from(2 * x, 2 * y) + from(2 * x + 1, 2 * y) + from(2 * x, 2 * y + 1) + from(2 * x + 1, 2 * y + 1);
      to(x, y) = static_cast<std::uint8_t>((total + 2) / 4);
    });
  }
};

/// Fills the other levels from the first.
inline void enqueue_pyramid(Device& device, const Pyramid& pyramid) {
  for (int i = 1; i < pyramid.count; ++i) {
    device.launch(teams_for_rows(pyramid.levels[i].height), HalveImage{pyramid.levels[i - 1], pyramid.levels[i]});
  }
}

}  // namespace orrery
