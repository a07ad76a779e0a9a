// For each pixel of a piece of panorama, the pixel of the source that it shows.
#pragma once

#include "exec/device.hpp"
#include "exec/team.hpp"
#include "math/image.hpp"
#include "panorama/projection.hpp"

namespace orrery {

/// A rectangle of a panorama's pixels.
struct WarpGrid {
  Projection projection;
  float scale;  ///< Pixels per unit of a and b.
  Vec2 top_left;
  int width, height;
};

struct Warp {
  WarpGrid grid;
  Mat3 source_from_panorama;
};

/// A whole sphere as an image twice as wide as it is high.
struct SphereSource {
  int width;
};

/// (-1, -1) for a ray that the camera cannot see.
ORRERY_HD Vec2 source_pixel(const Camera& camera, Vec3 ray) {
  const Vec2 pixel = camera.to_pixel(to_plane(ray));
  const bool seen = camera.faces(ray);
  return {seen ? pixel.x : -1.0F, seen ? pixel.y : -1.0F};
}

ORRERY_HD Vec2 source_pixel(const SphereSource& sphere, Vec3 ray) {
  const Vec2 angles = surface_point(Projection::kSphere, ray) + Vec2{kPi, 0};
  return (static_cast<float>(sphere.width) / (2 * kPi)) * angles - Vec2{0.5F, 0.5F};
}

/// Rows as wide as the grid that they were last built for.
struct WarpMaps {
  float *x, *y;

  static WarpMaps allocate(Arena& arena, std::size_t pixels) {
    return {arena.make<float>(pixels), arena.make<float>(pixels)};
  }

  ORRERY_HD Vec2 at(const WarpGrid& grid, int column, int row) const {
    const std::ptrdiff_t i = std::ptrdiff_t{row} * grid.width + column;
    return {x[i], y[i]};
  }
};

/// A grid's size is known only on the device, so a fixed number of teams share its tiles.
constexpr int kWarpTeams = 1024;
constexpr int kWarpTileWidth = 64;
constexpr int kWarpTileHeight = 16;

/// Calls `visit(left, top, width, height)` for this team's share of the tiles.
template <class Team, class Visit>
ORRERY_TEAM void for_each_tile(Team& team, int width, int height, Visit visit) {
  const int across = divide_up(width, kWarpTileWidth);
  for (int tile = team.index(); tile < across * divide_up(height, kWarpTileHeight); tile += team.count()) {
    const int left = tile % across * kWarpTileWidth;
    const int top = tile / across * kWarpTileHeight;
    visit(left, top, lesser(kWarpTileWidth, width - left), lesser(kWarpTileHeight, height - top));
  }
}

/// Calls `visit(column, row, source pixel)` for this team's share of the grid.
template <class Team, class Visit>
ORRERY_TEAM void for_each_mapped(Team& team, const WarpGrid grid, const WarpMaps maps, Visit visit) {
  for_each_tile(team, grid.width, grid.height, [&](int left, int top, int width, int height) {
    team.for_each(width, height, [&](int x, int y) { visit(left + x, top + y, maps.at(grid, left + x, top + y)); });
  });
}

template <class Source>
struct BuildWarpMaps {
  static constexpr int kThreads = 256;
  /// The sines and cosines of a tile's columns and rows, so that none is taken per pixel.
  struct Scratch {
    std::array<Vec2, kWarpTileWidth> columns;
    std::array<Vec2, kWarpTileHeight> rows;
  };

  const Warp* warp;
  const Source* source;
  WarpMaps maps;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team, Scratch& s) const {
    const WarpGrid grid = warp->grid;
    const Mat3 source_from_panorama = warp->source_from_panorama;
    const Source own = *source;
    for_each_tile(team, grid.width, grid.height, [&](int left, int top, int width, int height) {
      team.for_each(width + height, [&](int i) {
        const Vec2 place = (1 / grid.scale) * (grid.top_left + to_vec2(left + i, top + i - width));
        if (i < width) {
          s.columns[i] = column_part(grid.projection, place.x);
        } else {
          s.rows[i - width] = row_part(grid.projection, place.y);
        }
      });
      team.for_each(width, height, [&](int x, int y) {
        const Vec2 pixel = source_pixel(own, source_from_panorama * join_ray(s.columns[x], s.rows[y]));
        const std::ptrdiff_t i = std::ptrdiff_t{top + y} * grid.width + left + x;
        maps.x[i] = pixel.x;
        maps.y[i] = pixel.y;
      });
    });
  }
};

}  // namespace orrery
