#pragma once

#include "exec/portable.hpp"
#include "math/image.hpp"

namespace orrery {

/// Red, green and blue by Keys's cubic, which blurs less than `sample` and may overshoot. Its slope at the neighbours is
/// that at which a picture keeps most of its contrast, and not Catmull and Rom's 0.5.
ORRERY_HD Vec3 sample_cubic(const ColourImage& image, Vec2 p) {
  constexpr float kSlope = 0.7F;
  const Bilinear f = Bilinear::at(p, image.width, image.height);
  const auto weights = [](float t) {
    const float s = 1 - t;
    const auto near = [](float d) { return 1 + d * d * ((2 - kSlope) * d - (3 - kSlope)); };
    return std::array{-kSlope * t * s * s, near(t), near(s), -kSlope * s * t * t};
  };
  const std::array<float, 4> across = weights(f.fraction.x);
  const std::array<float, 4> down = weights(f.fraction.y);
  const std::array<int, 4> columns{greater(f.x0 - 1, 0), f.x0, f.x1, lesser(f.x0 + 2, image.width - 1)};
  const std::array<int, 4> rows{greater(f.y0 - 1, 0), f.y0, f.y1, lesser(f.y0 + 2, image.height - 1)};
  // In this form, the CPU takes a row's four pixels at once.
  std::array<float, 4> red{};
  std::array<float, 4> green{};
  std::array<float, 4> blue{};
  ORRERY_UNROLL
  for (int y = 0; y < 4; ++y) {
    const Rgba* row = &image(0, rows[y]);
    const std::array<Rgba, 4> colours{row[columns[0]], row[columns[1]], row[columns[2]], row[columns[3]]};
#if !defined(__CUDACC__)
#pragma GCC unroll 1
#endif
    for (int x = 0; x < 4; ++x) {
      red[x] += down[y] * static_cast<float>(channel(colours[x], 0));
      green[x] += down[y] * static_cast<float>(channel(colours[x], 1));
      blue[x] += down[y] * static_cast<float>(channel(colours[x], 2));
    }
  }
  const auto total = [&](const std::array<float, 4>& own) {
    return (across[0] * own[0] + across[1] * own[1]) + (across[2] * own[2] + across[3] * own[3]);
  };
  return {total(red), total(green), total(blue)};
}

}  // namespace orrery
