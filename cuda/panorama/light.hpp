// Between a picture's levels and linear light.
#pragma once

#include <array>

#include "math/image.hpp"

namespace orrery {

/// With a pure power, a gain on the levels is also a gain on the light.
constexpr float kGamma = 2.2F;

/// How far a camera's curve is from that power, as a function of the logarithm of the light that the power gives. Most
/// have a shoulder and a toe. It is linear between knots, and white stays white.
struct Response {
  static constexpr int kBends = 4;
  using Terms = std::array<float, kBends>;

  Terms bends{};  ///< The slope less one: below level 65, and from 148, 194 and 228 on.

  /// How far that logarithm reaches from white into each stretch.
  ORRERY_HD static Terms terms(float log_light) {
    const auto within = [&](float low, float high) { return clamp(log_light, low, high) - high; };
    return {within(-20, -3), within(-1.2F, -0.6F), within(-0.6F, -0.25F), within(-0.25F, 0)};
  }

  ORRERY_HD float of(float log_light) const {
    const Terms own = terms(log_light);
    for (int i = 0; i < kBends; ++i) log_light += bends[i] * own[i];
    return log_light;
  }
  ORRERY_HD Vec3 of(Vec3 log_light) const { return {of(log_light.x), of(log_light.y), of(log_light.z)}; }
};

struct LightTables {
  static constexpr int kStepsPerLevel = 4;
  static constexpr int kRoots = 4096;

  std::array<float, 255 * kStepsPerLevel + 1> lights;
  std::array<std::uint8_t, kRoots + 1> levels;  ///< By the square root of the light.

  static LightTables make(const Response& response = {}) {
    const auto light_of = [&](float level) { return std::exp(response.of(kGamma * std::log(level / 255))); };
    LightTables tables{};
    for (int i = 1; i < std::ssize(tables.lights); ++i)
      tables.lights[i] = light_of(static_cast<float>(i) / kStepsPerLevel);
    for (int i = 0, level = 0; i <= kRoots; ++i) {
      while (level < 255 && light_of(static_cast<float>(level) + 0.5F) <= square(static_cast<float>(i) / kRoots))
        ++level;
      tables.levels[i] = static_cast<std::uint8_t>(level);
    }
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

/// From 0 for a level that the sensor surely measured, to 1 for one whose light may have been any brighter.
ORRERY_HD float clipping(float level) { return clamp((level - 241) * (1.0F / 11), 0.0F, 1.0F); }

/// Raises the colours whose levels are clipped to what stands for them.
ORRERY_HD Vec3 unclipped(Vec3 light, Vec3 levels, Vec3 ceiling) {
  const auto part = [&](int i) { return light[i] + clipping(levels[i]) * greater(ceiling[i] - light[i], 0.0F); };
  return {part(0), part(1), part(2)};
}

}  // namespace orrery
