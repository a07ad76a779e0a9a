// The coarse bands of a multi-band blend (Burt and Adelson, 1983), as a smooth gain on each view.
//
// Each band of the panorama is the views' own, weighted by their masks blurred to that band's width. Against one view,
// that is the same weighted sum of the bands of every other view's ratio to it. So it can be worked out in the view's
// own picture, which has no pole and no edge at 180 degrees; it is exactly one where the views agree; and a ratio that
// only something moving explains can be left out, so that it leaves no shadow.
#pragma once

#include "optim/least_squares.hpp"
#include "panorama/seams.hpp"

namespace orrery {

/// How a texel of a view goes into the panorama.
struct Finish {
  Vec3 gain;     ///< On its light.
  float weight;  ///< In the finest band.

  friend ORRERY_HD Finish operator+(const Finish& a, const Finish& b) { return {a.gain + b.gain, a.weight + b.weight}; }
  friend ORRERY_HD Finish operator*(float s, const Finish& a) { return {s * a.gain, s * a.weight}; }
};

/// Another view, as a texel of this one meets it.
struct Overlap {
  Vec3 log_ratio;  ///< Times `trust`.
  float trust;
  float mask;  ///< One where the other view is the owner.

  friend ORRERY_HD Overlap operator+(const Overlap& a, const Overlap& b) {
    return {a.log_ratio + b.log_ratio, a.trust + b.trust, a.mask + b.mask};
  }
  friend ORRERY_HD Overlap operator*(float s, const Overlap& a) { return {s * a.log_ratio, s * a.trust, s * a.mask}; }
};

/// `kTeams` teams share the views.
struct BlendBands {
  static constexpr int kThreads = 512;
  static constexpr int kTeams = 32;
  static constexpr int kBands = 5;
  static constexpr int kMaxViews = 1024;
  struct Scratch {
    std::array<int, kMaxViews> owned;  ///< The texels of this view that each view owns.
  };

  /// With `area` texels for each team, and for the overlaps `kBands + 1` times that.
  struct Memory {
    std::ptrdiff_t area;  ///< Of the largest thumbnail.
    Vec3* rays;
    Owner* owners;
    Overlap* overlaps;
  };

  ViewSet set;
  SeamGrid grid;
  const Owner* owners;
  Memory memory;
  // For each texel of all views.
  const Vec3* ceilings;  ///< The light that stands for what is clipped.
  Vec3* finished_ceilings;
  Finish* finishes;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team, Scratch& s) const {
    for (int view = team.index(); view < set.count; view += team.count()) {
      const Image<Finish> finish = set.views[view].part_of(finishes);
      const int width = finish.width;
      const int height = finish.height;
      const Image<Vec3> rays{memory.rays + team.index() * memory.area, width, height};
      const Image<Owner> owner_of{memory.owners + team.index() * memory.area, width, height};
      team.for_each(set.count, [&](int i) { s.owned[i] = 0; });
      team.for_each(width * height, [&](int i) {
        const Vec2 texel = to_vec2(i % width, i / width);
        rays.pixels[i] = set.views[view].ray_in_scene(texel);
        const int cell = grid.cell_of(rays.pixels[i]);
        const int owner = cell < 0 || owners[cell] < 0 ? view : owners[cell];
        owner_of.pixels[i] = static_cast<Owner>(owner);
        atomic_add(s.owned[owner], 1);
        finish.pixels[i].gain = {};
      });
      for (int other = 0; other < set.count && set.views[view].shown; ++other) {
        if (other != view && s.owned[other] > 0) add_bands(team, view, other, rays, owner_of, finish);
      }
      team.for_each(width, height, [&](int x, int y) {
        int own = 0;
        for (int v = -1; v <= 1; ++v) {
          for (int u = -1; u <= 1; ++u) own += owner_of.clamped(x + u, y + v) == view ? (2 - u * u) * (2 - v * v) : 0;
        }
        const Vec3 bands = exp_of_each(finish(x, y).gain);
        const Vec3 ceiling = set.views[view].part_of(ceilings)(x, y);
        set.views[view].part_of(finished_ceilings)(x, y) = {bands.x * ceiling.x, bands.y * ceiling.y,
                                                            bands.z * ceiling.z};
        finish(x, y) = {exp_of_each(finish(x, y).gain + set.log_gain(view, to_vec2(x, y))),
                        static_cast<float>(own) / 16};
      });
    }
  }

  struct Shown {
    Vec3 log_light;
    float trust;
  };

  /// As it would be drawn without the bands. That is known where a texel is clipped throughout, but not where some of
  /// its pixels are.
  ORRERY_HD Shown shown(int view, Vec2 place) const {
    Texel texel = interpolate(set.views[view].thumbnail(), place);
    const Vec3 evened = set.evened(view, place, texel);
    if (!(texel.clipped > 0)) return {evened, texel.trust()};
    const Vec3 levels = 255.0F * exp_of_each((1 / kGamma) * texel.log_light);
    const Vec3 light = unclipped(exp_of_each(evened), levels, interpolate(set.views[view].part_of(ceilings), place));
    texel.clipped = greater(texel.clipped - clipping(brightest(levels)) - 0.1F, 0.0F);
    return {{std::log(light.x), std::log(light.y), std::log(light.z)}, texel.trust()};
  }

  /// Adds to the logarithm of the gain.
  template <class Team>
  ORRERY_TEAM void add_bands(Team& team, int view, int other, const Image<Vec3> rays, const Image<Owner> owner_of,
                             const Image<Finish> finish) const {
    constexpr float kMoved = 0.6F;  // A larger log ratio is hardly the light's.
    const auto level = [&](int i) {
      const std::ptrdiff_t place = team.index() * (kBands + 1) + i;
      return Image<Overlap>{memory.overlaps + place * memory.area, rays.width, rays.height};
    };
    const Image<Overlap> spare = level(kBands);
    team.for_each(rays.width, rays.height, [&](int x, int y) {
      Overlap overlap{{}, 0, owner_of(x, y) == other ? 1.0F : 0.0F};
      if (const std::optional<Vec2> place = set.views[other].find(rays(x, y))) {
        const Shown own = shown(view, to_vec2(x, y));
        const Shown theirs = shown(other, *place);
        const Vec3 ratio = theirs.log_light - own.log_light;
        overlap.trust =
            lesser(own.trust, theirs.trust) * robust_weight(square(squared_norm(ratio) / (3 * square(kMoved))));
        overlap.log_ratio = overlap.trust * ratio;
      }
      level(0)(x, y) = overlap;
    });
    for (int i = 0; i < kBands; ++i) {
      blur(team, level(greater(i - 1, 0)), spare, 1 << i, 0);
      blur(team, spare, level(i), 0, 1 << i);
    }
    // Where a level has too little to go by, the next coarser one stands in, so its own band is zero.
    team.for_each(rays.width, rays.height, [&](int x, int y) {
      constexpr float kLittle = 0.05F;
      Vec3 coarser{};
      Vec3 total{};
      for (int i = kBands - 1; i >= 0; --i) {
        const Overlap own = level(i)(x, y);
        const Vec3 ratio = (1 / (own.trust + kLittle)) * (own.log_ratio + kLittle * coarser);
        total = total + level(lesser(i + 1, kBands - 1))(x, y).mask * (ratio - coarser);
        coarser = ratio;
      }
      finish(x, y).gain = finish(x, y).gain + total;
    });
  }

  /// A binomial filter with holes between its five taps.
  template <class Team>
  ORRERY_TEAM static void blur(Team& team, const Image<Overlap> from, const Image<Overlap> to, int across, int down) {
    team.for_each(to.width, to.height, [&](int x, int y) {
      const auto tap = [&](int i) { return from.clamped(x + i * across, y + i * down); };
      to(x, y) = 0.0625F * (tap(-2) + tap(2)) + 0.25F * (tap(-1) + tap(1)) + 0.375F * tap(0);
    });
  }
};

}  // namespace orrery
