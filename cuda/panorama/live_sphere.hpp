// The live panorama: one sphere in the scene's frame, on which every tracked frame is painted.
#pragma once

#include "panorama/layout.hpp"
#include "tracking/state.hpp"

namespace orrery {

struct Stroke {
  PixelRange range;
  Warp warp;
};

/// One team. Finds the part of the sphere that the frame covers: none, if it was not tracked.
struct PlanStroke {
  static constexpr int kThreads = 256;

  const TrackerState* state;
  int turn_width;
  Stroke* stroke;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team) const {
    const Mat3 scene_from_camera = state->scene.orientation.scene_from_camera;
    PixelRange range{};
    if (state->scene.tracked) {
      range = PixelRange::covering(
          Projection::kSphere, footprint(team, Projection::kSphere, state->camera, scene_from_camera), turn_width, 2);
    }
    team.once([&] { *stroke = {range, {range.grid(Projection::kSphere, turn_width), transpose(scene_from_camera)}}; });
  }
};

/// The newest frame wins, fading in from its edges. Alpha is zero where nothing was seen.
struct PaintStroke {
  static constexpr int kThreads = 256;
  static constexpr float kFeather = 0.15F;  // Of the frame's shorter side.

  const Stroke* stroke;
  WarpMaps maps;
  ColourImage frame;
  ColourImage sphere;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team) const {
    const PixelRange range = stroke->range;
    const int left = wrap_column(range.left + sphere.width / 2, sphere.width);
    const float fade = 256 / (kFeather * static_cast<float>(lesser(frame.width, frame.height)));
    for_each_mapped(team, stroke->warp.grid, maps, [&](int x, int y, Vec2 pixel) {
      const Vec2 inside = frame.distance_inside(pixel);
      const float depth = lesser(inside.x, inside.y);
      if (!(depth > 0)) return;
      Rgba& old = sphere(left + x - (left + x < sphere.width ? 0 : sphere.width), range.top + y);
      const Rgba colour = sample(frame, pixel);
      old = fade * depth >= 256 || old == 0 ? colour : mix(old, colour, static_cast<int>(fade * depth));
    });
  }
};

class LiveSphere {
 public:
  /// It is only ever looked at in the window; what is saved comes from the keyframes.
  static constexpr int kMaxWidth = 4096;

  LiveSphere(Arena& arena, int turn_width)
      : sphere_{nullptr, lesser(turn_width, kMaxWidth), lesser(turn_width, kMaxWidth) / 2} {
    sphere_.pixels = arena.make<Rgba>(sphere_.size());
    maps_ = WarpMaps::allocate(arena, sphere_.size());
    stroke_ = arena.make<Stroke>();
  }

  const ColourImage& image() const { return sphere_; }
  void clear(Device& device) const { device.clear(sphere_.pixels, sphere_.size() * sizeof(Rgba)); }

  template <class Executor>
  void enqueue(Executor& executor, const TrackerState* state, const ColourImage& frame) const {
    executor.launch(1, PlanStroke{state, sphere_.width, stroke_});
    executor.launch(kWarpTeams, BuildWarpMaps<const Warp*, const Camera*>{&stroke_->warp, &state->camera, maps_});
    executor.launch(kWarpTeams, PaintStroke{stroke_, maps_, frame, sphere_});
  }

 private:
  ColourImage sphere_;
  WarpMaps maps_{};
  Stroke* stroke_ = nullptr;
};

}  // namespace orrery
