// Finds the picture around each anchor in the frame. It is no landmark, so it has no say in the pose.
#pragma once

#include "slam/frontend/align_patch.hpp"
#include "slam/frontend/frontend_views.hpp"

namespace orrery {

/// One team, between frames.
struct CutAnchorPatch {
  static constexpr int kThreads = 64;

  Pyramid pyramid;
  int level;
  Vec2 centre;
  LandmarkPatch* patch;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team) const {
    cut_patch(team, pyramid, level, centre, *patch);
  }
};

/// One team for each anchor, once the frame has its pose.
struct FollowAnchors {
  static constexpr int kThreads = 32;

  using Scratch = PatchScratch;

  FrontendViews views;
  const LandmarkPatch* patches;
  AnchorSightings* sightings;  ///< In pinned memory. It holds the last frame's.

  template <class Team>
  ORRERY_TEAM void operator()(Team& team, Scratch& s) const {
    const MappedAnchor& anchor = views.map->anchors[team.index()];
    if (!anchor.has_patch) return;
    const FrontendState& state = *views.state;
    const std::optional<PatchSighting> last = (*sightings)[team.index()];
    const Rigid camera_from_map = inverse(state.map_from_camera);
    const Vec3 centre = camera_from_map * anchor.patch_centre;
    const Vec2 velocity = state.pixel_velocity_of(centre);
    const Vec2 expected = rolled_pixel(state.lens, project_or(state.lens.camera, centre, kNoPixel), velocity);
    const PixelGradients d = d_pixel_d_point(state.lens.camera, centre);
    const Vec2 across = d * (camera_from_map.rotation * anchor.patch_across);
    const Vec2 down = d * (camera_from_map.rotation * anchor.patch_down);
    const bool in_view = state.tracked && state.submap == anchor.submap && state.lens.camera.shows(expected);
    PatchMatch match{};
    // Until its depth and its surface are known, the last frame may tell better where it is.
    for (int attempt = last ? 0 : 1; attempt < 2 && in_view && !match.found; ++attempt) {
      const Vec2 start = attempt == 0 ? last->centre.pixel + views.memory->step * velocity : expected;
      const Mat2 shape = attempt == 0 ? last->shape : Mat2{{across.x, down.x}, {across.y, down.y}};
      match = align_patch(team, s, patches[team.index()], views.pyramid, start, shape, views.options);
    }
    team.once([&] {
      const PatchSighting found{{{0, match.pixel, match.noise_px}, velocity}, match.d_pixel_d_patch};
      (*sightings)[team.index()] = match.found ? std::optional(found) : std::nullopt;
    });
  }
};

}  // namespace orrery
