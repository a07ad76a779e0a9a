// Smaller copies of a frame, averaged in linear light.
#pragma once

#include "exec/team.hpp"
#include "panorama/light.hpp"

namespace orrery {

/// A smaller image of the same field of view.
struct Shrinking {
  int width, height;
  Vec2 factor;   ///< The frame's pixels across one of its own,
  Vec2 inverse;  ///< and one over that, since a drawing's time goes into such steps.

  static Shrinking to(int width, int height, int frame_width, int frame_height) {
    const Vec2 from = to_vec2(frame_width, frame_height);
    const Vec2 own = to_vec2(width, height);
    return {width, height, {from.x / own.x, from.y / own.y}, {own.x / from.x, own.y / from.y}};
  }

  static Shrinking by(float factor, int frame_width, int frame_height) {
    const auto side = [&](int whole) { return clamp(round_to_int(static_cast<float>(whole) / factor), 2, whole); };
    return to(side(frame_width), side(frame_height), frame_width, frame_height);
  }

  ORRERY_HD int area() const { return width * height; }
  ORRERY_HD Vec2 to_frame(Vec2 p) const { return {(p.x + 0.5F) * factor.x - 0.5F, (p.y + 0.5F) * factor.y - 0.5F}; }
  ORRERY_HD Vec2 from_frame(Vec2 p) const { return {(p.x + 0.5F) * inverse.x - 0.5F, (p.y + 0.5F) * inverse.y - 0.5F}; }

  /// Calls `visit(column, row, share)` for the frame's pixels under one of its own. The shares add up to one.
  template <class Visit>
  ORRERY_HD void for_each_under(int x, int y, const ColourImage& frame, Visit visit) const {
    const Vec2 low{static_cast<float>(x) * factor.x, static_cast<float>(y) * factor.y};
    const Vec2 high = low + factor;
    const auto share = [](int i, float from, float to) {
      return (lesser(static_cast<float>(i + 1), to) - greater(static_cast<float>(i), from)) / (to - from);
    };
    for (int row = static_cast<int>(low.y); static_cast<float>(row) < high.y && row < frame.height; ++row) {
      const float down = share(row, low.y, high.y);
      for (int column = static_cast<int>(low.x); static_cast<float>(column) < high.x && column < frame.width; ++column)
        visit(column, row, down * share(column, low.x, high.x));
    }
  }
};

struct ShrinkPicture {
  static constexpr int kThreads = 256;

  ColourImage frame;
  Shrinking shrinking;
  const LightTables* tables;
  ColourImage small;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team) const {
    for_each_pixel(team, small.width, small.height, [&](int x, int y) {
      Vec3 light{};
      shrinking.for_each_under(x, y, frame,
                               [&](int u, int v, float share) { light = light + share * tables->light(frame(u, v)); });
      small(x, y) = tables->colour(light);
    });
  }
};

/// A pixel of a thumbnail, on which exposure, seams and the coarse bands are worked out.
struct Texel {
  Vec3 log_light;    ///< By the pure power.
  float log_detail;  ///< Of the finest contrast within it. Blur in either direction lowers it.
  float clipped;     ///< The mean `clipping`.

  friend ORRERY_HD Texel operator+(const Texel& a, const Texel& b) {
    return {a.log_light + b.log_light, a.log_detail + b.log_detail, a.clipped + b.clipped};
  }
  friend ORRERY_HD Texel operator*(float s, const Texel& a) {
    return {s * a.log_light, s * a.log_detail, s * a.clipped};
  }

  /// From 0 to 1: how well it can be compared with another view's. The darkest levels are mostly noise and flare.
  ORRERY_HD float trust() const {
    return greater(1 - 5 * clipped, 0.0F) * clamp(0.4F * (darkest(log_light) + 6.5F), 0.0F, 1.0F);
  }
};

/// How far the light changes within a texel of a place. There a texel is a mixture, and a small misalignment would pass
/// for exposure.
inline float slope_at(const Image<const Texel>& thumbnail, Vec2 place) {
  const auto green = [&](int u, int v) {
    return thumbnail.clamped(round_to_int(place.x) + u, round_to_int(place.y) + v).log_light.y;
  };
  return norm(Vec2{green(1, 0) - green(-1, 0), green(0, 1) - green(0, -1)});
}

constexpr int kThumbnailArea = 10'000;

inline Shrinking thumbnail_size(int width, int height) {
  const Vec2 size = to_vec2(width, height);
  return Shrinking::by(greater(std::sqrt(size.x * size.y / kThumbnailArea), 2.0F), width, height);
}

struct MakeThumbnail {
  static constexpr int kThreads = 128;

  ColourImage frame;
  Shrinking shrinking;
  const LightTables* tables;
  Texel* texels;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team) const {
    const int step = greater(static_cast<int>(shrinking.factor.x) / 8, 1);
    for_each_pixel(team, shrinking.width, shrinking.height, [&](int x, int y) {
      Vec3 light{};
      Vec2 contrast2{};
      float clipped = 0;
      shrinking.for_each_under(x, y, frame, [&](int u, int v, float share) {
        const Vec3 own = tables->light(frame(u, v));
        light = light + share * own;
        const Rgba colour = frame(u, v);
        clipped +=
            share *
            clipping(static_cast<float>(greater(greater(channel(colour, 0), channel(colour, 1)), channel(colour, 2))));
        const auto rise = [&](Rgba other) { return square(channel(other, 1) - channel(frame(u, v), 1)); };
        contrast2 = contrast2 + share * to_vec2(rise(frame.clamped(u + step, v)), rise(frame.clamped(u, v + step)));
      });
      const auto log_of = [](float part) { return std::log(part + 2e-4F); };
      texels[y * shrinking.width + x] = {{log_of(light.x), log_of(light.y), log_of(light.z)},
                                         0.5F * std::log((contrast2.x + 1) * (contrast2.y + 1)),
                                         clipped};
    });
  }
};

}  // namespace orrery
