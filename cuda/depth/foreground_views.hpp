// What the kernels share that find the pixels that do not show what is known to be there: a target's picture, or the
// remembered background.
#pragma once

#include "depth/depth_views.hpp"

namespace orrery {

/// A target's picture in colour, with its halvings.
struct KnownPicture {
  static constexpr int kLevels = 6;

  std::array<ColourImage, kLevels> levels;
  Vec2 half_size;
};

/// How the camera shows an expected colour.
struct ColourMap {
  static constexpr int kTerms = 5;

  std::array<std::array<float, kTerms>, 3> rows;
  float miss;  ///< Typical, in levels. Zero if too little fits for it to be of use.

  ORRERY_HD static std::array<float, kTerms> terms(Rgba colour) {
    const Vec3 own = (1.0F / 128) * to_rgb(colour) - Vec3{1, 1, 1};
    return {own.x, own.y, own.z, 1, square((own.x + own.y + own.z) * (1.0F / 3))};
  }

  ORRERY_HD Vec3 operator()(Rgba colour) const {
    const std::array<float, kTerms> own = terms(colour);
    Vec3 shown = to_rgb(colour);
    for (int i = 0; i < kTerms; ++i) shown = shown + own[i] * Vec3{rows[0][i], rows[1][i], rows[2][i]};
    return shown;
  }
};

/// The pointers are to device memory.
struct ForegroundViews {
  // The alpha of an expected colour says where it is from: nowhere, the background, or a target by its index.
  static constexpr int kUnknown = 0, kBackground = 1, kFirstPicture = 2;
  static constexpr int kSources = kFirstPicture + kMaxAllTargets;
  // The alpha of the background: how often a pixel was carried on under something; or that it shows a target; or that
  // it has changed since the background before, and may show something that moves.
  static constexpr int kMostCarries = 50, kOfTarget = 254, kUnsettled = 255;

  const KnownPicture* pictures;
  std::array<ColourImage, 2> backgrounds;
  ColourImage expected;
  Image<float> picture_planes;  ///< The inverse distance, where a picture is expected.
  Image<float> smears;          ///< The levels by which more motion blur could change that.
  ColourMap* maps;              ///< For each source.
  EvidenceImage covered;        ///< That something is in front of what is expected.

  ORRERY_HD int source(int x, int y) const { return channel(expected(x, y), 3); }
  ORRERY_HD bool is_covered(int x, int y) const { return covered(x, y).x > covered(x, y).y + 0.02F; }
  ORRERY_HD bool shows_picture(int x, int y) const {
    return source(x, y) >= kFirstPicture && covered(x, y).y > 4 * covered(x, y).x + 0.3F;
  }
};

ORRERY_HD Rgba with_alpha(Rgba colour, int alpha) { return (colour & 0xFFFFFF) | pack_rgba(0, 0, 0, alpha); }

}  // namespace orrery
