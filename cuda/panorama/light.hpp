// Between a picture's levels and linear light.
#pragma once

#include <array>

#include "math/image.hpp"

namespace orrery {

/// A camera's true response is not known. With a pure power, a gain on the levels is also a gain on the light.
constexpr float kGamma = 2.2F;

struct LightTables {
  static constexpr int kStepsPerLevel = 4;
  static constexpr int kRoots = 4096;

  std::array<float, 255 * kStepsPerLevel + 1> lights;
  std::array<std::uint8_t, kRoots + 1> levels;  ///< By the square root of the light.

  static LightTables make() {
    LightTables tables{};
    for (int i = 0; i < std::ssize(tables.lights); ++i)
      tables.lights[i] = std::pow(static_cast<float>(i) / (255 * kStepsPerLevel), kGamma);
    for (int i = 0; i <= kRoots; ++i)
      tables.levels[i] =
          static_cast<std::uint8_t>(round_to_int(255 * std::pow(static_cast<float>(i) / kRoots, 2 / kGamma)));
    return tables;
  }

  ORRERY_HD Vec3 light(Rgba colour) const {
    const auto of = [&](int i) { return lights[kStepsPerLevel * channel(colour, i)]; };
    return {of(0), of(1), of(2)};
  }

  /// Of levels between the whole ones.
  ORRERY_HD Vec3 light(Vec3 colour) const {
    const auto of = [&](float level) {
      return lights[static_cast<int>(kStepsPerLevel * clamp(level, 0.0F, 255.0F) + 0.5F)];
    };
    return {of(colour.x), of(colour.y), of(colour.z)};
  }

  ORRERY_HD Rgba colour(Vec3 light) const {
    const auto of = [&](float part) {
      return levels[static_cast<int>(kRoots * std::sqrt(clamp(part, 0.0F, 1.0F)) + 0.5F)];
    };
    return pack_rgba(of(light.x), of(light.y), of(light.z));
  }
};

ORRERY_HD float brightest(Vec3 v) { return greater(greater(v.x, v.y), v.z); }
ORRERY_HD float darkest(Vec3 v) { return lesser(lesser(v.x, v.y), v.z); }
ORRERY_HD Vec3 exp_of_each(Vec3 v) { return {std::exp(v.x), std::exp(v.y), std::exp(v.z)}; }

/// From 0 for light that the sensor surely measured, to 1 for light that may have been any brighter.
ORRERY_HD float clipping(float light) { return clamp((light - 0.88F) * 10, 0.0F, 1.0F); }
ORRERY_HD float clipping(Vec3 light) { return clipping(brightest(light)); }

}  // namespace orrery
