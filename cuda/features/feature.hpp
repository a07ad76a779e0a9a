#pragma once

#include <array>

#include "math/vector.hpp"

namespace orrery {

constexpr int kMaxFeatures = 2048;

struct Feature {
  Vec2 pixel;   ///< In the full-size image.
  float scale;  ///< Full-size pixels across one pixel of the image in which it was found.
};

/// 256 brightness comparisons around a feature.
struct alignas(16) Descriptor {
  std::array<std::uint64_t, 4> words;
};

ORRERY_HD int hamming_distance(const Descriptor& a, const Descriptor& b) {
  return count_bits(a.words[0] ^ b.words[0]) + count_bits(a.words[1] ^ b.words[1]) +
         count_bits(a.words[2] ^ b.words[2]) + count_bits(a.words[3] ^ b.words[3]);
}

/// The features of one frame.
struct FeatureSet {
  int count;
  std::array<Feature, kMaxFeatures> features;
  std::array<Descriptor, kMaxFeatures> descriptors;
  std::array<Vec2, kMaxFeatures> axes;                ///< The direction of each descriptor's x.
  std::array<std::uint8_t, kMaxFeatures> priorities;  ///< 12 more for a corner that is twice as strong.

  /// In full-size pixels.
  ORRERY_HD Mat2 d_pixel_d_descriptor(int i) const {
    const Vec2 axis = features[i].scale * axes[i];
    return {{axis.x, -axis.y}, {axis.y, axis.x}};
  }
};

}  // namespace orrery
