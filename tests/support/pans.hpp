// A camera that turns on the spot, and the panoramas that it gives.
#pragma once

#include <doctest/doctest.h>

#include "support/rig.hpp"

namespace orrery::test {

inline Rigid on_the_spot(float yaw, float pitch = 0, float roll = 0) { return {turned(yaw, pitch, roll), {}}; }

inline Panorama blend(Rig& rig, Projection projection = Projection::kSphere) {
  Panorama panorama = rig.tracker().stitch(projection, rig.panorama_width).value_or(Panorama{});
  REQUIRE(panorama.width > 0);
  return panorama;
}

inline Blob find_colour(const Panorama& panorama, Rgba colour) {
  return find_colour({panorama.width, panorama.height, panorama.rgba.data()}, colour);
}

inline Vec2 place_of(const Panorama& panorama, Rgba colour) {
  const Blob blob = find_colour(panorama, colour);
  REQUIRE(blob.area > 20);
  return blob.centre;
}

/// Multiplies the levels by `gain`, and by `corner` more in the corners.
inline app::Picture exposed(app::Picture picture, Vec3 gain, float corner = 1) {
  const Vec2 half = 0.5F * to_vec2(picture.width, picture.height);
  for (int i = 0; i < std::ssize(picture.rgba); ++i) {
    const float r2 = squared_norm(to_vec2(i % picture.width, i / picture.width) - half) / squared_norm(half);
    const auto level = [&](int k) {
      return lesser(round_to_int(static_cast<float>(channel(picture.rgba[i], k)) * gain[k] * (1 + (corner - 1) * r2)),
                    255);
    };
    picture.rgba[i] = pack_rgba(level(0), level(1), level(2));
  }
  return picture;
}

inline Rgba pixel(const Panorama& panorama, int x, int y) { return panorama.rgba.at(y * panorama.width + x); }

/// Of each colour, in a block.
inline Vec3 mean_levels(const Panorama& panorama, int left, int top, int width, int height) {
  Vec3 total{};
  for (int i = 0; i < width * height; ++i) {
    const Rgba c = pixel(panorama, left + i % width, top + i / width);
    total = total + cast<float>(Vector3<int>{channel(c, 0), channel(c, 1), channel(c, 2)});
  }
  return (1 / static_cast<float>(width * height)) * total;
}

}  // namespace orrery::test
