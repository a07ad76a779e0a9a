// Shi-Tomasi corners, spread over the image and its scales.
#pragma once

#include "features/feature.hpp"
#include "features/mask.hpp"
#include "features/pyramid.hpp"

namespace orrery {

constexpr int kTileSide = 32;
constexpr int kCornersPerTile = 8;
constexpr int kPriorities = 256;
/// Corners keep this far from the edge of their level, so that a descriptor fits around them.
constexpr int kCornerMargin = 15;

/// The strongest corners of one tile, best first.
struct TileCorners {
  std::array<Feature, kCornersPerTile> corners;
  std::array<std::uint8_t, kCornersPerTile> priorities;  ///< Zero where there is no corner.
};

/// One team for each tile of each level. It also writes the smoothed images that descriptors read.
struct DetectCorners {
  static constexpr int kThreads = 128;
  static constexpr int kHalo = 4;  // Gradient 1, window 2, comparison with the neighbours 1.
  static constexpr int kSide = kTileSide + 2 * kHalo;
  static constexpr int kArea = kSide * kSide;
  static constexpr int kCellSide = 8;
  static constexpr int kCellsAcross = kTileSide / kCellSide;
  static constexpr int kCells = kCellsAcross * kCellsAcross;
  static constexpr float kMinResponse = 1.5F;  // Grey levels per pixel, squared: just above a camera's noise.

  // Every plane has rows of kSide, so each filter is one flat loop. A filter's result is stored at the top left of its
  // window; the entries that straddle two rows are never used.
  using Plane = std::array<float, kArea>;
  struct Scratch {
    Plane grey;
    std::array<Plane, 3> products;
    std::array<Plane, 3> rows;
    std::array<int, kCells> keys;
  };

  Pyramid pyramid;
  Pyramid smoothed;
  std::array<int, Pyramid::kMaxLevels + 1> first_tile;  ///< Of each level. A level that is skipped has no tiles.
  TileCorners* tiles;
  Mask mask;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team, Scratch& s) const {
    int level = 0;
    while (team.index() >= first_tile[level + 1]) ++level;
    const GreyImage image = pyramid.levels[level];
    const int across = divide_up(image.width, kTileSide);
    const int left = (team.index() - first_tile[level]) % across * kTileSide;
    const int top = (team.index() - first_tile[level]) / across * kTileSide;

    copy_window(team, image, left - kHalo, top - kHalo, kSide, kSide, s.grey.data());
    smooth(team, s, smoothed.levels[level], left, top);
    const Plane& response = respond(team, s);
    pick_in_cells(team, s, response, image, left, top);

    team.for_each(kCells, [&](int cell) {
      int rank = 0;
      for (int other = 0; other < kCells; ++other)
        rank += s.keys[other] > s.keys[cell] - (other < cell ? 1 : 0) ? 1 : 0;
      if (rank >= kCornersPerTile) return;
      TileCorners& tile = tiles[team.index()];
      tile.priorities[rank] = 0;
      if (s.keys[cell] == 0) return;
      const int x = cell % kCellsAcross * kCellSide + s.keys[cell] % kCellSide;
      const int y = cell / kCellsAcross * kCellSide + s.keys[cell] / kCellSide % kCellSide;
      const float* peak = &response[(y + 1) * kSide + x + 1];
      const Vec2 pixel = to_vec2(left + x, top + y) + Vec2{vertex(peak, 1), vertex(peak, kSide)};
      tile.corners[rank] = {rescale_pixel(pixel, Pyramid::scale(level)), Pyramid::scale(level)};
      if (!mask.allows(tile.corners[rank].pixel, Pyramid::scale(level))) return;
      // Each further corner of a tile must be much stronger, so that faint parts of the image get some too.
      const float priority = std::log2(*peak / static_cast<float>(square(rank + 1)));
      tile.priorities[rank] = static_cast<std::uint8_t>(clamp(round_to_int(12 * (priority + 6)), 1, kPriorities - 1));
    });
  }

  ORRERY_HD static float binomial(const float* first, std::ptrdiff_t step) {
    return (first[0] + first[4 * step] + 4 * (first[step] + first[3 * step]) + 6 * first[2 * step]) * (1.0F / 16);
  }

  /// The offset of the top of the parabola through a peak and its two neighbours.
  ORRERY_HD static float vertex(const float* peak, std::ptrdiff_t step) {
    return 0.5F * (peak[step] - peak[-step]) / (2 * peak[0] - peak[step] - peak[-step]);
  }

  template <class Team>
  ORRERY_TEAM static void smooth(Team& team, Scratch& s, const GreyImage out, int left, int top) {
    team.for_each(kArea - 4, [&](int i) { s.rows[0][i] = binomial(&s.grey[i], 1); });
    team.for_each(lesser(kTileSide, out.width - left), lesser(kTileSide, out.height - top), [&](int x, int y) {
      const float value = binomial(&s.rows[0][(y + kHalo - 2) * kSide + x + kHalo - 2], kSide);
      out(left + x, top + y) = static_cast<std::uint8_t>(static_cast<int>(value + 0.5F));
    });
  }

  /// The smaller eigenvalue of the structure tensor, for the tile and one pixel around it.
  template <class Team>
  ORRERY_TEAM static const Plane& respond(Team& team, Scratch& s) {
    constexpr int kGradients = kArea - 2 * kSide - 2;
    team.for_each(kGradients, [&](int i) {
      const float* g = &s.grey[i + kSide + 1];
      const float falling = g[kSide + 1] - g[-kSide - 1];
      const float rising = g[-kSide + 1] - g[kSide - 1];
      const float x = 0.125F * (falling + rising + 2 * (g[1] - g[-1]));
      const float y = 0.125F * (falling - rising + 2 * (g[kSide] - g[-kSide]));
      s.products[0][i] = x * x;
      s.products[1][i] = x * y;
      s.products[2][i] = y * y;
    });
    team.for_each(kGradients - 4, [&](int i) {
      for (int k = 0; k < 3; ++k) s.rows[k][i] = binomial(&s.products[k][i], 1);
    });
    team.for_each(kGradients - 4 - 4 * kSide, [&](int i) {
      s.grey[i] = least_eigenvalue(binomial(&s.rows[0][i], kSide), binomial(&s.rows[1][i], kSide),
                                   binomial(&s.rows[2][i], kSide));
    });
    return s.grey;
  }

  /// Gives each cell the key of its strongest peak: the response's upper bits, then the place in the cell.
  template <class Team>
  ORRERY_TEAM static void pick_in_cells(Team& team, Scratch& s, const Plane& response, const GreyImage image, int left,
                                        int top) {
    Plane& peaks = s.rows[0];
    team.for_each(kTileSide, kTileSide, [&](int x, int y) {
      const float* r = &response[(y + 1) * kSide + x + 1];
      const float above = greater(greater(r[-kSide - 1], r[-kSide]), greater(r[-kSide + 1], r[-1]));
      const float below = greater(greater(r[kSide - 1], r[kSide]), greater(r[kSide + 1], r[1]));
      const int room =
          lesser(lesser(left + x, image.width - 1 - left - x), lesser(top + y, image.height - 1 - top - y));
      const float peak = r[0] > greater(greater(above, below), kMinResponse) ? r[0] : 0.0F;
      peaks[y * kTileSide + x] = room >= kCornerMargin ? peak : 0.0F;
    });
    team.for_each(kCells, [&](int cell) {
      constexpr int kPlaces = kCellSide * kCellSide;
      const float* corner = &peaks[cell / kCellsAcross * kCellSide * kTileSide + cell % kCellsAcross * kCellSide];
      int best = 0;
      for (int y = 0; y < kCellSide; ++y) {
        for (int x = 0; x < kCellSide; ++x) {
          best = greater(best, (float_bits(corner[y * kTileSide + x]) & -kPlaces) | (y * kCellSide + x));
        }
      }
      s.keys[cell] = best < kPlaces ? 0 : best;
    });
  }
};

/// One team. Keeps the corners of highest priority, at most `limit`, in the order of the tiles.
struct SelectCorners {
  static constexpr int kThreads = 1024;
  struct Scratch {
    std::array<int, kPriorities> histogram;
  };

  const TileCorners* tiles;
  int tile_count;
  int limit;
  FeatureSet* selected;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team, Scratch& s) const {
    team.for_each(kPriorities, [&](int i) { s.histogram[i] = 0; });
    team.for_each(tile_count, [&](int tile) {
      for (const int priority : tiles[tile].priorities) {
        if (priority > 0) atomic_add(s.histogram[priority], 1);
      }
    });
    // The lowest priority that still gets a place. It may not get all that it wants.
    const int threshold = least(team, kPriorities - 1, kPriorities - 1, [&](int i) {
      int above = 0;
      for (int priority = i + 2; priority < kPriorities; ++priority) above += s.histogram[priority];
      return above < limit ? i + 1 : kPriorities;
    });
    const int sure = append(team, 0, threshold + 1, kPriorities);
    const int total = append(team, sure, threshold, threshold);
    team.once([&] { selected->count = total; });
  }

  /// Adds the corners with a priority from `low` to `high` to the `count` already there, and returns the new count.
  template <class Team>
  ORRERY_TEAM int append(Team& team, int count, int low, int high) const {
    const auto wanted = [&](int tile, int i) {
      return tiles[tile].priorities[i] >= low && tiles[tile].priorities[i] <= high;
    };
    const int added = team.scan(
        tile_count,
        [&](int tile) {
          int own = 0;
          for (int i = 0; i < kCornersPerTile; ++i) own += wanted(tile, i) ? 1 : 0;
          return own;
        },
        [&](int tile, int offset) {
          for (int i = 0, place = count + offset; i < kCornersPerTile && place < limit; ++i) {
            if (!wanted(tile, i)) continue;
            selected->priorities[place] = tiles[tile].priorities[i];
            selected->features[place++] = tiles[tile].corners[i];
          }
        });
    return lesser(count + added, limit);
  }
};

}  // namespace orrery
