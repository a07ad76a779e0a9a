#include "panorama/patches.hpp"

namespace orrery {
namespace {

/// The columns and rows of the tile in which the view may lie.
PixelRange within(const PixelRange& tile, const PixelRange& view, int turn_width) {
  int left = tile.left + tile.width;
  int right = tile.left;
  for (const int start : {view.left - turn_width, view.left, view.left + turn_width}) {
    if (start >= tile.left + tile.width || start + view.width <= tile.left) continue;
    left = lesser(left, greater(start, tile.left));
    right = greater(right, lesser(start + view.width, tile.left + tile.width));
  }
  const int top = greater(tile.top, view.top);
  return {left, top, right - left, lesser(tile.top + tile.height, view.top + view.height) - top};
}

Extent grown(const Extent& extent, Vec2 margin) { return {extent.low - margin, extent.high + margin}; }

/// The pixels of an image of this size that the extent touches.
PixelRange pixels_of(const Extent& extent, int width, int height) {
  const auto place = [](float at, int size) { return floor_to_int(clamp(at, 0.0F, static_cast<float>(size))); };
  const int left = place(extent.low.x, width);
  const int top = place(extent.low.y, height);
  return {left, top, place(extent.high.x + 2, width) - left, place(extent.high.y + 2, height) - top};
}

int uses_within(const Image<const std::uint8_t>& uses, const PixelRange& texels) {
  int all = 0;
  for (int y = texels.top; y < texels.top + texels.height; ++y) {
    for (int x = texels.left; x < texels.left + texels.width; ++x) all |= uses(x, y) | kAverages;
  }
  return all;
}

}  // namespace

void find_uses(const ViewSet& set, const Seams& seams, int view, const Image<std::uint8_t>& uses,
               const Image<Vec3>& ceilings) {
  constexpr float kSomeClipped = 0.004F;
  constexpr float kDarker = 0.1F;
  const SeamGrid& grid = seams.grid;
  const Image<const Vec3> levels{seams.ceilings.data(), grid.range.width, grid.range.height};
  for (int y = 0; y < uses.height; ++y) {
    for (int x = 0; x < uses.width; ++x) {
      const Vec3 ray = set.views[view].ray_in_scene(to_vec2(x, y));
      const Vec3 level = interpolate(levels, grid.place_of(ray) - Vec2{0.5F, 0.5F});
      ceilings(x, y) = {std::pow(level.x, kGamma), std::pow(level.y, kGamma), std::pow(level.z, kGamma)};
      const int cell = grid.cell_of(ray);
      const int owner = cell < 0 ? -1 : seams.owners[cell];
      const std::optional<Vec2> place = owner < 0 || owner == view ? std::nullopt : set.views[owner].find(ray);
      uses(x, y) = kOwns;
      if (!place) continue;
      const Image<const Texel> theirs = set.views[owner].thumbnail();
      // The owner's cell may reach past the owner's frame.
      if (theirs.contains(*place, 1)) uses(x, y) = 0;
      if (interpolate(theirs, *place).clipped > kSomeClipped &&
          set.log_gain(view, to_vec2(x, y)).y > set.log_gain(owner, *place).y + kDarker)
        uses(x, y) |= kStandsIn;
    }
  }
}

std::vector<TilePatch> find_patches(const PanoramaPlan& plan, const TileGrid& tiles, int index, const View& view,
                                    const Shrinking& to_picture, const Image<const std::uint8_t>& uses, int wanted) {
  constexpr float kFeather = 2;  // In texels, and the cubic's reach in pixels.
  const PlannedView& planned = plan.views[index];
  const float texel = view.shrinking.factor.x * PixelRange::scale(plan.turn_width) / view.scale;
  const int step = greater(round_to_int(2 * texel), 2);
  std::vector<TilePatch> patches;
  for (int tile = 0; tile < tiles.across * tiles.down; ++tile) {
    const PixelRange range = within(tiles.range_of(tile, plan.range), planned.range, plan.turn_width);
    int all = 0;
    Extent part = Extent::nothing();
    Extent window = Extent::nothing();
    for (int y = 0; y < range.height && range.width > 0; y += step) {
      for (int x = 0; x < range.width; x += step) {
        const Extent cell{to_vec2(x, y), to_vec2(lesser(x + step, range.width), lesser(y + step, range.height))};
        Extent seen = Extent::nothing();
        for (const Vec2 corner : {cell.low, cell.high, Vec2{cell.low.x, cell.high.y}, Vec2{cell.high.x, cell.low.y}}) {
          const Vec2 place = to_vec2(range.left, range.top) + corner;
          if (const auto pixel = planned.pixel_at(plan.projection, plan.turn_width, view.camera, place))
            seen = seen | Extent{*pixel, *pixel};
        }
        if (seen.low.x > seen.high.x) continue;
        seen = grown(seen, 0.25F * (seen.high - seen.low));  // The cell's sides bend.
        const auto shrunk = [&](const Shrinking& to) {
          return pixels_of(grown({to.from_frame(seen.low), to.from_frame(seen.high)}, {kFeather, kFeather}), to.width,
                           to.height);
        };
        const int own = uses_within(uses, shrunk(view.shrinking)) & wanted;
        const PixelRange pixels = shrunk(to_picture);
        if (own == 0 || pixels.empty()) continue;
        all |= own;
        part = part | cell;
        window = window | Extent{to_vec2(pixels.left, pixels.top),
                                 to_vec2(pixels.left + pixels.width, pixels.top + pixels.height)};
      }
    }
    const auto whole = [](const Extent& extent, int left, int top) {
      const Vec2 size = extent.high - extent.low;
      return PixelRange{left + round_to_int(extent.low.x), top + round_to_int(extent.low.y), round_to_int(size.x),
                        round_to_int(size.y)};
    };
    if (all != 0) patches.push_back({tile, index, all, whole(part, range.left, range.top), whole(window, 0, 0)});
  }
  return patches;
}

}  // namespace orrery
