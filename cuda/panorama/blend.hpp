// The finest band of the panorama: warped straight from the pictures, so that it is resampled only once.
#pragma once

#include "panorama/bands.hpp"

namespace orrery {

/// Weighted sums of linear red, green and blue, and the weight.
using LightSums = Sums<4>;

ORRERY_HD LightSums weighted(Vec3 light, float weight) {
  return {{weight * light.x, weight * light.y, weight * light.z, weight}};
}
ORRERY_HD Vec3 mean_light(const LightSums& sums) { return (1 / sums[3]) * Vec3{sums[0], sums[1], sums[2]}; }

/// Of the clipped light in a pixel's sums: its weight, and that times the gain that it got.
using ClipSums = Sums<2>;

/// A view, and where it lies in a tile of the panorama.
struct WarpedView {
  struct Sample {
    Vec3 light;
    float clipped;
  };

  WarpGrid grid;
  WarpMaps maps;
  ColourImage window;  ///< A part of the frame, or of a smaller copy,
  Vec2 top_left;       ///< from here on.
  Shrinking to_picture, to_thumbnail;
  Image<const Finish> finishes;
  Image<const Vec3> ceilings;
  const LightTables* tables;
  Image<LightSums> sums;
  Image<ClipSums> clips;
  int left, top;  ///< Of the grid in those two.

  ORRERY_HD LightSums& sums_at(int x, int y) const { return sums(left + x, top + y); }
  ORRERY_HD ClipSums& clips_at(int x, int y) const { return clips(left + x, top + y); }

  /// From 0 at the frame's edge and beyond, to 1 a texel inside it.
  ORRERY_HD float fade(Vec2 pixel) const {
    const Vec2 inside = finishes.distance_inside(to_thumbnail.from_frame(pixel));
    return clamp(lesser(inside.x, inside.y), 0.0F, 1.0F);
  }

  /// The feather is kept to about a texel, so that nothing from beyond a seam shows through.
  ORRERY_HD Finish finish(Vec2 pixel) const {
    const Finish smooth = interpolate(finishes, to_thumbnail.from_frame(pixel));
    return {smooth.gain, clamp((smooth.weight - 0.2F) * (1 / 0.6F), 0.0F, 1.0F)};
  }

  ORRERY_HD Sample sample(Vec2 pixel, Vec3 gain) const {
    const Vec3 levels = sample_sharply(window, to_picture.from_frame(pixel) - top_left);
    const Vec3 own = tables->light(levels);
    const Vec3 light{gain.x * own.x, gain.y * own.y, gain.z * own.z};
    const float clipped = clipping(brightest(levels));
    return {clipped > 0 ? unclipped(light, levels, interpolate(ceilings, to_thumbnail.from_frame(pixel))) : light,
            clipped};
  }
};

/// Adds what a view owns, feathered across its seams.
struct AddOwnPart {
  static constexpr int kThreads = 256;

  WarpedView view;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team) const {
    constexpr float kStopgap = 1e-4F;
    for_each_mapped(team, view.grid, view.maps, [&](int x, int y, Vec2 pixel) {
      const float fade = view.fade(pixel);
      if (!(fade > 0)) return;
      LightSums& total = view.sums_at(x, y);
      const Finish finish = view.finish(pixel);
      // The first view to show a pixel fills it faintly, in case its owner's cell reaches past the owner's frame.
      const float weight = finish.weight * fade + (total[3] > 0 ? 0 : kStopgap);
      if (!(weight > 0)) return;
      const WarpedView::Sample own = view.sample(pixel, finish.gain);
      total = total + weighted(own.light, weight);
      const float clipped = weight * own.clipped;
      if (clipped > 0) view.clips_at(x, y) = view.clips_at(x, y) + ClipSums{{clipped, clipped * finish.gain.y}};
    });
  }
};

/// Puts a darker view's pixels in the place of clipped ones. From the brightest view on, that fuses a bracket.
struct ReplaceClipped {
  static constexpr int kThreads = 256;

  WarpedView view;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team) const {
    for_each_mapped(team, view.grid, view.maps, [&](int x, int y, Vec2 pixel) {
      ClipSums& clips = view.clips_at(x, y);
      const float fade = clips[0] > 0 ? view.fade(pixel) : 0;
      if (!(fade > 0)) return;
      const float bound = clips[1] / clips[0];  // The scene is at least about so bright.
      const Vec3 gain = view.finish(pixel).gain;
      const float darker = clamp(10 * (gain.y / bound - 1.05F), 0.0F, 1.0F);
      if (!(darker > 0)) return;
      const WarpedView::Sample own = view.sample(pixel, gain);
      LightSums& total = view.sums_at(x, y);
      // What is far below that is something else, which has moved or is misplaced.
      const float same = clamp(5 * (brightest(own.light) / bound - 0.45F), 0.0F, 1.0F);
      const float weight = clips[0] * fade * darker * same;
      const float kept = 1 - weight / total[3];
      total = weighted(kept * mean_light(total), total[3]) + weighted(own.light, weight);
      total[3] -= weight;
      clips = {{kept * clips[0] + weight * own.clipped, kept * clips[1] + weight * own.clipped * gain.y}};
    });
  }
};

/// Averages the rest of a view in, to lessen noise, in the tiles where it matches what is there to a fraction of a
/// pixel. Elsewhere it would blur. Each tile is first scaled to the mean that is there, so the coarser bands stay.
struct MergeMatchingTiles {
  static constexpr int kThreads = 256;
  static constexpr int kSide = 16;
  using Tiles = Tiling<kSide, kSide>;

  /// On the square root of the light, which is about the levels' scale, from 0 to 1.
  static constexpr float kNoise = 0.012F;
  static constexpr float kMoved = 0.15F;
  static constexpr float kMisplacedPx = 0.55F;

  struct Scratch {
    std::array<Vec3, std::size_t{kSide} * kSide> own, there;  ///< As light, and as levels.
    std::array<float, std::size_t{kSide} * kSide> weights, misses;
  };

  WarpedView view;
  float magnification;  ///< The panorama's pixels across one of the picture, if more than one.

  ORRERY_HD static Vec3 levels(Vec3 light) { return {std::sqrt(light.x), std::sqrt(light.y), std::sqrt(light.z)}; }
  ORRERY_HD static float mean_square(Vec3 difference) { return (1.0F / 3) * squared_norm(difference); }

  template <class Team>
  ORRERY_TEAM void operator()(Team& team, Scratch& s) const {
    Tiles::for_each(team, view.grid, [&](int left, int top, int width, int height) {
      const int area = width * height;
      const auto lights = sum<Sums<7>>(team, area, [&](int i, Sums<7>& total) {
        const int x = left + i % width;
        const int y = top + i / width;
        const Vec2 pixel = view.maps.at(view.grid, x, y);
        const float fade = view.fade(pixel);
        const LightSums there = view.sums_at(x, y);
        s.weights[i] = 0;
        if (!(fade > 0 && there[3] > 0)) return;
        const Finish finish = view.finish(pixel);
        s.weights[i] = fade * (1 - finish.weight);
        if (!(s.weights[i] > 0)) return;
        const WarpedView::Sample own = view.sample(pixel, finish.gain);
        s.weights[i] *= 1 - own.clipped;
        if (!(s.weights[i] > 0)) return;
        s.own[i] = own.light;
        const Vec3 known = mean_light(there);
        s.there[i] = levels(known);
        total = total + Sums<7>{{s.own[i].x, s.own[i].y, s.own[i].z, known.x, known.y, known.z, 1}};
      });
      if (lights[6] < kSide) return;
      const auto gain = [&](int k) { return (lights[3 + k] + 1e-3F) / (lights[k] + 1e-3F); };
      const Vec3 gains{gain(0), gain(1), gain(2)};
      const auto matched = [&](int i) {
        return Vec3{gains.x * s.own[i].x, gains.y * s.own[i].y, gains.z * s.own[i].z};
      };
      const auto squares = sum<Sums<2>>(team, area, [&](int i, Sums<2>& total) {
        if (!(s.weights[i] > 0)) return;
        const Vec3 there = s.there[i];
        total[0] += s.misses[i] = mean_square(levels(matched(i)) - there);
        if (i % width > 0 && s.weights[i - 1] > 0) total[1] += mean_square(s.there[i - 1] - there);
        if (i >= width && s.weights[i - width] > 0) total[1] += mean_square(s.there[i - width] - there);
      });
      const float allowed = lights[6] * square(kNoise) + 0.5F * square(kMisplacedPx * magnification) * squares[1];
      const float agreement = clamp(2 - squares[0] / allowed, 0.0F, 1.0F);
      if (!(agreement > 0)) return;
      team.for_each(area, [&](int i) {
        if (!(s.weights[i] > 0)) return;
        const float alike = square(greater(1 - s.misses[i] / square(kMoved), 0.0F));
        LightSums& total = view.sums_at(left + i % width, top + i / width);
        total = total + weighted(matched(i), agreement * alike * s.weights[i]);
      });
    });
  }
};

/// Takes the light from zero to `white` to that from zero to one: as log(1 + a x) / a, which leaves the shadows as they
/// are. It goes by the brightest colour, so that hues stay.
struct ToneCurve {
  float white, a;

  static ToneCurve up_to(float white) {
    float a = white > 1 ? 20 : 0;
    for (int i = 0; i < 200; ++i) a = std::log1p(a * white);
    return {white, a};
  }

  ORRERY_HD Vec3 operator()(Vec3 light) const {
    const Vec3 own{lesser(light.x, white), lesser(light.y, white), lesser(light.z, white)};
    const float most = a * brightest(own);
    return most > 1e-3F ? (std::log(1 + most) / most) * own : own;
  }
};

/// Divides by the weights, and leaves the sums at zero.
struct ResolveSums {
  static constexpr int kThreads = 256;

  Image<LightSums> sums;
  Image<ClipSums> clips;
  ToneCurve curve;
  const LightTables* tables;
  ColourImage result;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team) const {
    for_each_pixel(team, sums.width, sums.height, [&](int x, int y) {
      result(x, y) = 0;
      if (!(sums(x, y)[3] > 0)) return;
      result(x, y) = tables->colour(curve(mean_light(sums(x, y))));
      sums(x, y) = {};
      clips(x, y) = {};
    });
  }
};

}  // namespace orrery
