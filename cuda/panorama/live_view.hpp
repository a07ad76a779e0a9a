// What the window shows of the live panorama: the sphere, levelled and warped to a projection, fitted to the view.
#pragma once

#include "interop/pixel_sink.hpp"
#include "mapping/keyframes.hpp"
#include "panorama/layout.hpp"

namespace orrery {

/// One team.
struct PlanView {
  static constexpr int kThreads = 256;
  static constexpr int kBorderPoints = 16;
  struct Scratch {
    std::array<Mat3, Keyframes::kMost + 1> scene_from_cameras;
  };

  const TrackerState* state;
  const Orientation* keyframes;
  const Projection* projection;
  int width, height;
  Warp* warp;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team, Scratch& s) const {
    const int count = state->scene.keyframes;
    Warp planned{};
    if (count > 0) {
      team.for_each(count + 1, [&](int i) {
        s.scene_from_cameras[i] = (i < count ? keyframes[i] : state->scene.orientation).at(state->focal.widening);
      });
      // The current view widens the picture, but does not level it: that would rock it with every frame.
      const Mat3 panorama_from_scene =
          find_panorama_from_scene(team, state->camera, s.scene_from_cameras.data(), count);
      const Extent extent = coverage(team, *projection, state->camera, panorama_from_scene, s.scene_from_cameras.data(),
                                     count + 1, kBorderPoints);
      const Vec2 size = extent.high - extent.low;
      const float scale = lesser(static_cast<float>(width) / size.x, static_cast<float>(height) / size.y);
      if (!extent.empty()) {
        planned = {{{*projection, scale},
                    scale * extent.low + Vec2{0.5F, 0.5F},
                    lesser(round_to_int(scale * size.x), width),
                    lesser(round_to_int(scale * size.y), height)},
                   transpose(panorama_from_scene)};
      }
    }
    team.once([&] { *warp = planned; });
  }
};

/// Fills the view: the warped sphere in its middle, with alpha premultiplied, and nothing around it.
struct DrawView {
  static constexpr int kThreads = 256;

  const Warp* warp;
  WarpMaps maps;
  ColourImage sphere;
  PixelSink view;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team) const {
    const WarpGrid grid = warp->grid;
    const int left = (view.image.width - grid.width) / 2;
    const int top = (view.image.height - grid.height) / 2;
    for_each_pixel(team, view.image.width, view.image.height, [&](int x, int y) {
      const bool inside = x >= left && y >= top && x < left + grid.width && y < top + grid.height;
      view.store(x, y, inside ? sample(sphere, maps.at(grid, x - left, y - top)) : 0);
    });
  }
};

class LiveView {
 public:
  LiveView(Arena& arena, const ColourImage& sphere, int width, int height)
      : sphere_(sphere),

        warp_(arena.make<Warp>()),
        maps_(WarpMaps::allocate(arena, ColourImage{nullptr, width, height}.size())) {}

  template <class Executor>
  void enqueue(Executor& executor, const TrackerState* state, const Keyframes& keyframes, const Projection* projection,
               const PixelSink& view) const {
    executor.launch(1, PlanView{state, keyframes.orientations, projection, view.image.width, view.image.height, warp_});
    executor.launch(kWarpTeams, BuildWarpMaps<const Warp*, ByValue<SphereSource>>{warp_, {{sphere_.width}}, maps_});
    executor.launch(teams_for_rows(view.image.height), DrawView{warp_, maps_, sphere_, view});
  }

 private:
  ColourImage sphere_;
  Warp* warp_;
  WarpMaps maps_;
};

}  // namespace orrery
