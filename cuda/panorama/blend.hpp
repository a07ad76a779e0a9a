// The finest band of the panorama: warped straight from the keyframes, so that it is resampled only once.
#pragma once

#include "panorama/bands.hpp"

namespace orrery {

/// Adds one view to the weighted sums of linear red, green and blue, and of weight.
struct AccumulateView {
  static constexpr int kThreads = 256;

  WarpGrid grid;
  WarpMaps maps;
  ColourImage picture;  ///< The frame, or a smaller copy.
  Shrinking to_picture, to_thumbnail;
  Image<const Finish> finish;
  const LightTables* tables;
  Image<Sums<4>> sums;
  int left, top;  ///< Of the grid in `sums`, where columns wrap at `turn_width`.
  int turn_width;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team) const {
    constexpr float kStopgap = 1e-4F;
    for_each_mapped(team, grid, maps, [&](int x, int y, Vec2 pixel) {
      const Vec2 place = to_thumbnail.from_frame(pixel);
      const Vec2 inside = finish.distance_inside(place);
      const int column = wrap_column(left + x, turn_width);
      if (!(inside.x > 0 && inside.y > 0) || column >= sums.width) return;
      Sums<4>& total = sums(column, top + y);
      const Finish own = interpolate(finish, place);
      // The first view to show a pixel fills it faintly, in case its owner's cell reaches past the owner's frame.
      const float weight = own.weight * lesser(lesser(inside.x, inside.y), 1.0F) + (total[3] > 0 ? 0 : kStopgap);
      if (!(weight > 0)) return;
      const Vec3 light = tables->light(sample_sharply(picture, to_picture.from_frame(pixel)));
      // What is clipped was at least that bright, so it is not dimmed to grey.
      const float clipped = clipping(light);
      const auto part = [&](int i) {
        return weight * light[i] * (own.gain[i] + clipped * greater(1 - own.gain[i], 0.0F));
      };
      total = total + Sums<4>{{part(0), part(1), part(2), weight}};
    });
  }
};

/// Divides by the weights, and leaves the sums at zero.
struct ResolveSums {
  static constexpr int kThreads = 256;

  Image<Sums<4>> sums;
  const LightTables* tables;
  ColourImage result;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team) const {
    for_each_pixel(team, sums.width, sums.height, [&](int x, int y) {
      const Sums<4> total = sums(x, y);
      result(x, y) = total[3] > 0 ? tables->colour((1 / total[3]) * Vec3{total[0], total[1], total[2]}) : 0;
      sums(x, y) = {};
    });
  }
};

}  // namespace orrery
