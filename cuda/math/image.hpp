// Views of images, and sampling between their pixels.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "math/vector.hpp"

namespace orrery {

/// Red in the lowest byte, so that memory holds R, G, B, A.
using Rgba = std::uint32_t;

ORRERY_HD Rgba pack_rgba(int r, int g, int b, int a = 255) {
  return static_cast<Rgba>(r) | static_cast<Rgba>(g) << 8 | static_cast<Rgba>(b) << 16 | static_cast<Rgba>(a) << 24;
}

ORRERY_HD int channel(Rgba colour, int index) { return static_cast<int>(colour >> (8 * index) & 255); }

/// BT.601 luma.
ORRERY_HD std::uint8_t luma(Rgba c) {
  return static_cast<std::uint8_t>((77 * channel(c, 0) + 150 * channel(c, 1) + 29 * channel(c, 2) + 128) >> 8);
}

/// From `a` at share 0 to `b` at share 256, two channels at a time.
ORRERY_HD Rgba mix(Rgba a, Rgba b, int share) {
  constexpr Rgba kEven = 0x00FF00FF;
  const auto of_b = static_cast<Rgba>(share);
  const auto pair = [&](Rgba x, Rgba y) { return (x & kEven) * (256 - of_b) + (y & kEven) * of_b + 0x00800080; };
  return (pair(a, b) >> 8 & kEven) | (pair(a >> 8, b >> 8) & ~kEven);
}

/// Tightly packed rows.
template <class T>
struct Image {
  T* pixels;
  int width, height;

  ORRERY_HD T& operator()(int x, int y) const { return pixels[static_cast<std::ptrdiff_t>(y) * width + x]; }
  ORRERY_HD T clamped(int x, int y) const { return (*this)(clamp(x, 0, width - 1), clamp(y, 0, height - 1)); }
  ORRERY_HD std::size_t size() const { return static_cast<std::size_t>(width) * static_cast<std::size_t>(height); }
  /// How far `p` is from the nearer side and from the nearer of top and bottom. Negative outside.
  ORRERY_HD Vec2 distance_inside(Vec2 p) const {
    const Vec2 end = to_vec2(width, height) - Vec2{0.5F, 0.5F};
    return {lesser(p.x + 0.5F, end.x - p.x), lesser(p.y + 0.5F, end.y - p.y)};
  }
  /// Whether `p` is at least `margin` inside the image's edges.
  ORRERY_HD bool contains(Vec2 p, float margin) const {
    const Vec2 inside = distance_inside(p);
    return inside.x >= margin && inside.y >= margin;
  }
};

using GreyImage = Image<std::uint8_t>;
using ColourImage = Image<Rgba>;

/// The four pixels around a point, and its place between them. Points outside take the nearest edge.
struct Bilinear {
  int x0, y0, x1, y1;
  Vec2 fraction;

  ORRERY_HD static Bilinear at(Vec2 p, int width, int height) {
    const Vec2 last = to_vec2(width - 1, height - 1);
    // In this order, what is not a number becomes zero, and so stays in the image.
    const Vec2 q{lesser(greater(0.0F, p.x), last.x), lesser(greater(0.0F, p.y), last.y)};
    const int x = static_cast<int>(q.x);
    const int y = static_cast<int>(q.y);
    return {x, y, lesser(x + 1, width - 1), lesser(y + 1, height - 1), q - to_vec2(x, y)};
  }
};

ORRERY_HD float bilinear(float top_left, float top_right, float bottom_left, float bottom_right, Vec2 fraction) {
  const float top = top_left + fraction.x * (top_right - top_left);
  return top + fraction.y * (bottom_left + fraction.x * (bottom_right - bottom_left) - top);
}

ORRERY_HD float sample(const GreyImage& image, Vec2 p) {
  const Bilinear f = Bilinear::at(p, image.width, image.height);
  return bilinear(image(f.x0, f.y0), image(f.x1, f.y0), image(f.x0, f.y1), image(f.x1, f.y1), f.fraction);
}

/// `image(x, y)` gives an Rgba.
template <class Colours>
ORRERY_HD Rgba sample(const Colours& image, const Bilinear& f) {
  const int across = static_cast<int>(256 * f.fraction.x + 0.5F);
  const int down = static_cast<int>(256 * f.fraction.y + 0.5F);
  return mix(mix(image(f.x0, f.y0), image(f.x1, f.y0), across), mix(image(f.x0, f.y1), image(f.x1, f.y1), across),
             down);
}

ORRERY_HD Rgba sample(const ColourImage& image, Vec2 p) {
  return sample(image, Bilinear::at(p, image.width, image.height));
}

/// Bilinear, for any pixel that can be added and scaled.
template <class T>
ORRERY_HD std::remove_const_t<T> interpolate(const Image<T>& image, Vec2 p) {
  const Bilinear f = Bilinear::at(p, image.width, image.height);
  const auto row = [&](int y) { return (1 - f.fraction.x) * image(f.x0, y) + f.fraction.x * image(f.x1, y); };
  return (1 - f.fraction.y) * row(f.y0) + f.fraction.y * row(f.y1);
}

/// Red, green and blue by Keys's cubic, which blurs less than `sample` and may overshoot. Its slope at the neighbours
/// is that at which a picture keeps most of its contrast, and not Catmull and Rom's 0.5.
ORRERY_HD Vec3 sample_sharply(const ColourImage& image, Vec2 p) {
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

/// Where a pixel lies in an image `factor` times as large.
ORRERY_HD Vec2 rescale_pixel(Vec2 p, float factor) { return factor * (p + Vec2{0.5F, 0.5F}) - Vec2{0.5F, 0.5F}; }

}  // namespace orrery
