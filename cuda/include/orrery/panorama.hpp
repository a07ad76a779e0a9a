#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "orrery/warp.hpp"

namespace orrery {

/// Of a full turn, in pixels. Beyond the second, floats no longer tell a tenth of a pixel.
constexpr int kMinTurnWidth = 64;
constexpr int kMaxTurnWidth = 4'000'000;
/// Of what is drawn of it.
constexpr int kMaxPanoramaSide = 262'144;

struct PanoramaOptions {
  Projection projection = Projection::kSphere;
  /// Pixels in a full turn, an even number; or across a mosaic. With zero it is as detailed as the median view.
  int width = 0;
  bool crop = false;  ///< To the largest rectangle that has no gap.
  /// With a `width`, a larger panorama throws std::runtime_error. Without one it is `reduced`.
  int max_side = kMaxPanoramaSide;
};

/// A finished panorama, cropped to what was seen.
struct Panorama {
  Projection projection = Projection::kSphere;
  int turn_width = 0;  ///< Pixels in a full turn.
  /// Of the crop. For a sphere, in the whole image of `turn_width` by half of that.
  int left = 0, top = 0;
  int width = 0, height = 0;
  bool cut = false;                 ///< Some of what was seen lies beyond the edge of the plane or the cylinder.
  int views_left_out = 0;           ///< For their parallax.
  std::vector<std::uint32_t> rgba;  ///< All zero where nothing was seen.
  float reduced = 1;                ///< The share of the views' detail that `max_side` left it.
};

/// Draws a panorama from its top down, so that it need never be in memory whole.
struct PanoramaStrips {
  int rows;  ///< Of each strip but the last.
  /// Writes the next strip, with no gaps between its rows. From one thread at a time.
  std::function<void(std::uint32_t* rgba)> draw_next;
};

/// Takes a panorama that has no `rgba`. The strips can be drawn until it returns.
using WritePanorama = std::function<void(const Panorama&, const PanoramaStrips&)>;

/// One that sets `whole`, with its pixels.
WritePanorama keep_in(Panorama& whole);

/// How much a panorama shows.
struct Coverage {
  float degrees = 0;  ///< Of longitude.
  float share = 0;    ///< Of the whole sphere.
};

}  // namespace orrery
