// Oriented binary descriptors, after ORB (Rublee et al., 2011), with a pattern of our own drawing.
#pragma once

#include <vector>

#include "features/corners.hpp"
#include "math/random.hpp"

namespace orrery {

constexpr int kDescriptorBits = 256;
constexpr int kDescriptorRadius = kCornerMargin - 2;

/// Points in a disc, denser towards its centre. Each two in a row are compared.
inline std::vector<Vec2> descriptor_pattern() {
  Random random(0, 0);
  const auto point = [&] {
    const float radius = kDescriptorRadius * std::pow(random.uniform(), 0.6F);
    const float angle = random.uniform(0, 2 * kPi);
    return radius * Vec2{std::cos(angle), std::sin(angle)};
  };
  std::vector<Vec2> pattern;
  while (std::ssize(pattern) < 2L * kDescriptorBits) {
    const std::array pair{point(), point()};
    // Patches are turned to grow brighter along x, so a pair far apart in x would nearly always give the same answer.
    const Vec2 apart = pair[0] - pair[1];
    if (norm(apart) >= 3 && std::abs(apart.x) <= 5) pattern.insert(pattern.end(), pair.begin(), pair.end());
  }
  return pattern;
}

/// One team for each feature.
struct DescribeCorners {
  static constexpr int kThreads = 32;

  struct Scratch {
    std::array<int, std::size_t{2} * kDescriptorBits> places;  ///< Of the pattern's points, in the image.
  };

  Pyramid smoothed;
  const Vec2* pattern;
  FeatureSet* set;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team, Scratch& s) const {
    if (team.index() >= set->count) return;
    const Feature feature = set->features[team.index()];
    const GreyImage image = smoothed.levels[smoothed.level_for(feature.scale)];
    const Vec2 centre = rescale_pixel(feature.pixel, 1 / feature.scale);
    const Vec2 axis = towards_centroid(team, image, round_to_int(centre.x), round_to_int(centre.y));
    team.for_each(2 * kDescriptorBits, [&](int i) {
      const Vec2 p = pattern[i];
      s.places[i] = static_cast<int>(centre.y + 0.5F + axis.y * p.x + axis.x * p.y) * image.width +
                    static_cast<int>(centre.x + 0.5F + axis.x * p.x - axis.y * p.y);
    });
    auto* bytes = reinterpret_cast<std::uint8_t*>(&set->descriptors[team.index()]);
    team.for_each(kDescriptorBits / 8, [&](int byte) {
      int bits = 0;
      ORRERY_UNROLL
      for (int bit = 0; bit < 8; ++bit) {
        const int first = 2 * (8 * byte + bit);
        bits |= (image.pixels[s.places[first]] < image.pixels[s.places[first + 1]] ? 1 : 0) << bit;
      }
      bytes[byte] = static_cast<std::uint8_t>(bits);
      if (byte == 0) set->axes[team.index()] = axis;
    });
  }

  /// The direction of the centroid of brightness, weighted to fade out at the descriptor's radius.
  template <class Team>
  ORRERY_TEAM static Vec2 towards_centroid(Team& team, const GreyImage& image, int x, int y) {
    constexpr int kRow = 32;  // Whole vectors. The last pixels have no weight, and may be of the next row.
    const auto moment = sum<Vec2>(team, 2 * kDescriptorRadius + 1, [&](int row, Vec2& total) {
      const int dy = row - kDescriptorRadius;
      int mass = 0;
      int along = 0;
      for (int dx = -kDescriptorRadius; dx < kRow - kDescriptorRadius; ++dx) {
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
