#pragma once

#include "features/descriptors.hpp"

namespace orrery {

/// Finds and describes the features of a pyramid.
class FeatureExtractor {
 public:
  FeatureExtractor(Arena& arena, const Pyramid& pyramid, int limit = kMaxFeatures, Mask mask = {})
      : detect_{pyramid, pyramid, {}, nullptr, mask},
        limit_(limit),
        pattern_(arena.upload(descriptor_pattern())),
        features_(arena.make<FeatureSet>()) {
    for (int i = 0; i < pyramid.count; ++i) {
      GreyImage& level = detect_.smoothed.levels[i];
      if (level.size() <= kMaxLevelPixels) {
        level.pixels = arena.make<std::uint8_t>(level.size());
        tile_count_ += divide_up(level.width, kTileSide) * divide_up(level.height, kTileSide);
      } else {
        pixel_size_ *= 2;
      }
      detect_.first_tile[i + 1] = tile_count_;
    }
    detect_.tiles = arena.make<TileCorners>(tile_count_);
  }

  /// In device memory.
  const FeatureSet* features() const { return features_; }
  /// The least `scale` that a feature can have.
  float pixel_size() const { return pixel_size_; }

  void enqueue(Device& device) const {
    device.launch(tile_count_, detect_);
    device.launch(1, SelectCorners{detect_.tiles, tile_count_, limit_, features_});
    device.launch(limit_, DescribeCorners{detect_.smoothed, pattern_, features_});
  }

 private:
  /// Levels larger than 1080p are skipped: their finest detail is mostly noise and blur.
  static constexpr std::size_t kMaxLevelPixels = 2'400'000;

  DetectCorners detect_;
  int tile_count_ = 0;
  float pixel_size_ = 1;
  int limit_;
  const Vec2* pattern_;
  FeatureSet* features_;
};

}  // namespace orrery
