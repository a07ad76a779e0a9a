// Oriented binary descriptors, after ORB (Rublee et al., 2011), with a pattern of our own drawing.
#pragma once

#include <vector>

#include "features/corners.hpp"
#include "math/random.hpp"

namespace orrery {

constexpr int kDescriptorBits = 256;
constexpr int kDescriptorRadius = kCornerMargin - 2;

struct Comparison {
  Vec2 a, b;
};

/// Pairs of points in a disc, denser towards its centre.
inline std::vector<Comparison> descriptor_pattern() {
  Random random(0, 0);
  const auto point = [&] {
    const float radius = kDescriptorRadius * std::pow(random.uniform(), 0.6F);
    const float angle = random.uniform(0, 2 * kPi);
    return radius * Vec2{std::cos(angle), std::sin(angle)};
  };
  std::vector<Comparison> pattern;
  while (pattern.size() < kDescriptorBits) {
    const Comparison pair{point(), point()};
    // Patches are turned to grow brighter along x, so a pair far apart in x would nearly always give the same answer.
    const Vec2 apart = pair.a - pair.b;
    if (norm(apart) >= 3 && std::abs(apart.x) <= 5) pattern.push_back(pair);
  }
  return pattern;
}

/// One team for each feature.
struct DescribeCorners {
  static constexpr int kThreads = 32;

  Pyramid smoothed;
  const Comparison* pattern;
  FeatureSet* set;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team) const {
    if (team.index() >= set->count) return;
    const Feature feature = set->features[team.index()];
    const GreyImage image = smoothed.levels[smoothed.level_for(feature.scale)];
    const Vec2 centre = rescale_pixel(feature.pixel, 1 / feature.scale);
    const Vec2 axis = towards_centroid(team, image, round_to_int(centre.x), round_to_int(centre.y));
    const auto brightness = [&](Vec2 p) {
      return image(static_cast<int>(centre.x + 0.5F + axis.x * p.x - axis.y * p.y),
                   static_cast<int>(centre.y + 0.5F + axis.y * p.x + axis.x * p.y));
    };
    auto* bytes = reinterpret_cast<std::uint8_t*>(&set->descriptors[team.index()]);
    team.for_each(kDescriptorBits / 8, [&](int byte) {
      int bits = 0;
      for (int bit = 0; bit < 8; ++bit) {
        const Comparison pair = pattern[8 * byte + bit];
        bits |= (brightness(pair.a) < brightness(pair.b) ? 1 : 0) << bit;
      }
      bytes[byte] = static_cast<std::uint8_t>(bits);
      if (byte == 0) set->axes[team.index()] = axis;
    });
  }

  /// The direction of the centroid of brightness, weighted to fade out at the descriptor's radius.
  template <class Team>
  ORRERY_TEAM static Vec2 towards_centroid(Team& team, const GreyImage& image, int x, int y) {
    const auto moment = sum<Vec2>(team, 2 * kDescriptorRadius + 1, [&](int row, Vec2& total) {
      const int dy = row - kDescriptorRadius;
      int mass = 0;
      int along = 0;
      for (int dx = -kDescriptorRadius; dx <= kDescriptorRadius; ++dx) {
        const int value = greater(0, square(kDescriptorRadius + 1) - dx * dx - dy * dy) * image(x + dx, y + dy);
        mass += value;
        along += dx * value;
      }
      total = total + to_vec2(along, dy * mass);
    });
    return squared_norm(moment) > 0 ? (1 / norm(moment)) * moment : Vec2{1, 0};
  }
};

}  // namespace orrery
