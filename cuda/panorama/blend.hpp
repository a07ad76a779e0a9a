// The panorama that is saved: warped straight from the keyframes, so that it is resampled only once.
#pragma once

#include "features/colour.hpp"
#include "math/least_squares.hpp"
#include "panorama/panorama.hpp"
#include "panorama/plan.hpp"

namespace orrery {

/// Adds one view to the weighted sums of red, green, blue and weight.
struct AccumulateView {
  static constexpr int kThreads = 256;

  WarpGrid grid;
  WarpMaps maps;
  ColourImage frame;
  Image<Sums<4>> sums;
  int left, top;  ///< Of the grid in `sums`, where columns wrap at `turn_width`.
  int turn_width;
  /// The last pass's result. A view counts less the more it differs from that, so the majority outvotes a passer-by.
  ColourImage consensus;
  float inverse_tolerance2;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team) const {
    const Vec2 size = to_vec2(frame.width, frame.height);
    for_each_mapped(team, grid, maps, [&](int x, int y, Vec2 pixel) {
      const Vec2 inside = frame.distance_inside(pixel);
      const int column = wrap_column(left + x, turn_width);
      if (!(inside.x > 0 && inside.y > 0) || column >= sums.width) return;
      const Rgba colour = sample(frame, pixel);
      int difference2 = 0;
      for (int i = 0; i < 3; ++i) difference2 += square(channel(colour, i) - channel(consensus(column, top + y), i));
      const auto fade = [](float share) { return lesser(4 * share, 1.0F); };
      const float weight = fade(inside.x / size.x) * fade(inside.y / size.y) *
                           square(robust_weight(static_cast<float>(difference2) * inverse_tolerance2));
      const auto part = [&](int i) { return weight * static_cast<float>(channel(colour, i)); };
      sums(column, top + y) = sums(column, top + y) + Sums<4>{{part(0), part(1), part(2), weight}};
    });
  }
};

/// Divides by the weights, and leaves the sums at zero.
struct ResolveSums {
  static constexpr int kThreads = 256;

  Image<Sums<4>> sums;
  ColourImage result;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team) const {
    for_each_pixel(team, sums.width, sums.height, [&](int x, int y) {
      const Sums<4> total = sums(x, y);
      const auto mean = [&](int i) { return lesser(round_to_int(total[i] / total[3]), 255); };
      result(x, y) = total[3] > 0 ? pack_rgba(mean(0), mean(1), mean(2)) : 0;
      sums(x, y) = {};
    });
  }
};

struct BlendSource {
  const std::uint8_t* picture;  ///< As decoded, in device memory.
  Mat3 scene_from_camera;
};

/// Works in strips, so that its device memory does not grow with the panorama. `sources` is not empty.
template <class Executor>
Panorama blend_panorama(Executor& executor, Projection projection, int turn_width, const Camera& camera,
                        const FrameFormat& format, const std::vector<BlendSource>& sources) {
  constexpr int kStripPixels = 4 << 20;
  constexpr std::array<float, 4> kTolerances{1e9F, 60, 40, 30};  // Of colour, for each pass.
  std::vector<Mat3> scene_from_cameras;
  scene_from_cameras.reserve(sources.size());
  for (const BlendSource& source : sources) scene_from_cameras.push_back(source.scene_from_camera);
  const PanoramaPlan plan = plan_panorama(projection, turn_width, camera, scene_from_cameras);
  const PixelRange& whole = plan.range;
  Panorama panorama{
      projection, turn_width, whole.left + turn_width / 2, whole.top, greater(whole.width, 1), greater(whole.height, 1),
      plan.cut,   {}};
  panorama.rgba.resize(ColourImage{nullptr, panorama.width, panorama.height}.size());

  Arena arena(executor);
  const int rows = lesser(kStripPixels / turn_width, panorama.height);
  const std::size_t capacity = ColourImage{nullptr, turn_width, rows}.size();
  const WarpMaps maps = WarpMaps::allocate(arena, capacity);
  Image<Sums<4>> sums{arena.make<Sums<4>>(capacity), panorama.width, rows};
  ColourImage strip{arena.make<Rgba>(capacity), panorama.width, rows};
  ColourImage frame{nullptr, format.width, format.height};
  frame.pixels = arena.make<Rgba>(frame.size());

  for (int done = 0; done < panorama.height; done += rows) {
    sums.height = strip.height = lesser(rows, panorama.height - done);
    const int top = whole.top + done;
    for (const float tolerance : kTolerances) {
      for (std::size_t i = 0; i < sources.size(); ++i) {
        PixelRange part = plan.views[i].range;
        const int bottom = lesser(part.top + part.height, top + strip.height);
        part.top = greater(part.top, top);
        part.height = bottom - part.top;
        if (part.height <= 0) continue;
        const WarpGrid grid = part.grid(projection, turn_width);
        enqueue_colour(executor, format, sources[i].picture, frame);
        enqueue_warp_maps(executor, {grid, plan.views[i].camera_from_panorama}, camera, maps);
        executor.launch(kWarpTeams, AccumulateView{grid, maps, frame, sums, part.left - whole.left, part.top - top,
                                                   turn_width, strip, 1 / square(tolerance)});
      }
      executor.launch(teams_for_rows(strip.height), ResolveSums{sums, strip});
    }
    executor.copy(&ColourImage{panorama.rgba.data(), panorama.width, panorama.height}(0, done), strip.pixels,
                  strip.size() * sizeof(Rgba));
    executor.wait();
  }
  return panorama;
}

}  // namespace orrery
