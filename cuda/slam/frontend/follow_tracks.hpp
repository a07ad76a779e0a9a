// Finds each track in the frame: roughly by the last frame's pyramid, and then exactly by its own patch.
#pragma once

#include "slam/frontend/align_patch.hpp"
#include "slam/frontend/bridge.hpp"

namespace orrery {

/// One team for each track.
struct FollowTracks {
  static constexpr int kThreads = 32;
  static constexpr int kEagerMisses = 2;  // After so many, a track is looked for only in every fourth frame.

  using Scratch = PatchScratch;

  enum class Pass {
    kPredicted,  ///< The tracks of the last frame are followed from a predicted pose, or by their own flow.
    kBridged,    ///< If many were not found, they are followed again from where the features about them went.
    kLocated,    ///< All that are not found yet get a try at the place where the pose puts them.
  };

  /// Where a track is looked for, and on how many levels above its own Lucas-Kanade first finds it roughly.
  struct Guess {
    Vec2 pixel;
    Mat2 shape;
    int levels_above;
  };

  FrontendViews views;
  Pass pass;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team, Scratch& s) const {
    Track& own = views.tracks[team.index()];
    const Track track = own;
    const FrontendMemory& memory = *views.memory;
    if (track.id == 0 || !takes(track)) return;
    const Camera& camera = *views.camera;
    const Mat2 facing = d_pixel_d_patch(camera, track.point, memory.map_from_camera);
    Guess guess{};
    if (pass == Pass::kBridged) {
      constexpr float kDoubt =
          0.015F;  // Of the diagonal. A track that was found further from the flow gets a second try.
      const LocalFlow local = flow_about(team, memory, track.last_pixel, diagonal(camera));
      if (track.found && norm(track.flow - local.flow) < kDoubt * diagonal(camera)) return;
      guess = {track.last_pixel + local.flow, local.d_pixel_d_last * track.last_shape, 2};
    } else {
      guess = guess_by_pose(track, facing);
    }
    if (!camera.shows(guess.pixel) || !views.targets->leave_clear(camera, guess.pixel)) return;
    const int own_level = level_for_patch(views.pyramid, guess.shape);
    if (!views.mask.allows(guess.pixel, Pyramid::scale(own_level))) return;
    for (int level = lesser(own_level + guess.levels_above, views.pyramid.count - 1); level > own_level; --level)
      guess.pixel = shift_window(team, s, views.previous, views.pyramid, level, track.last_pixel, guess.pixel);
    const PatchMatch match =
        align_patch(team, s, views.patches[team.index()], views.pyramid, guess.pixel, guess.shape, views.options);
    if (!match.found) return;
    team.once([&] {
      own.found = true;
      own.flows = track.misses == 0;
      own.flow = match.pixel - track.last_pixel;
      own.pixel = match.pixel;
      measure_motion(own);
      own.shape = match.d_pixel_d_patch;
      own.noise_px = match.noise_px.rms();
      own.spread_px = match.noise_px;
      if (views.state->tracked || pass == Pass::kLocated) own.bend = inverse(facing) * match.d_pixel_d_patch;
    });
  }

  ORRERY_HD void measure_motion(Track& track) const {
    const FrontendMemory& memory = *views.memory;
    const Vec2 slope = track.flows ? (1 / memory.step) * track.flow : views.state->pixel_velocity;
    track.acceleration = {};
    if (track.flows && track.last_flow)
      track.acceleration = (2 / (memory.step + memory.last_step)) * (slope - (1 / memory.last_step) * *track.last_flow);
    track.velocity = slope + (0.5F * memory.step) * track.acceleration;
  }

  ORRERY_HD bool takes(const Track& track) const {
    if (pass == Pass::kLocated) return !track.found && !track.orphan && views.memory->located && is_due(track);
    return track.misses == 0 && (pass == Pass::kPredicted || views.memory->step_count > 0);
  }

  ORRERY_HD Guess guess_by_pose(const Track& track, const Mat2& facing) const {
    const FrontendMemory& memory = *views.memory;
    const FrontendState& last = *views.state;
    const bool located = pass == Pass::kLocated;
    const Vec2 expected = views.expected_pixel(track, memory.map_from_camera);
    if (track.misses > 0 || (located && !last.tracked)) return {expected, facing * track.bend, 0};
    const Vec2 by_flow = track.pixel + (track.flows ? memory.step / memory.last_step : 0) * track.flow;
    if (!last.tracked) return {by_flow, track.shape, Pyramid::kMaxLevels};
    // Only the change counts, so it may be off the pose, or have a wrong depth.
    const Mat2 shape =
        facing * inverse(d_pixel_d_patch(*views.camera, track.point, last.map_from_camera)) * track.shape;
    const Vec2 by_change = expected + track.pixel - views.expected_pixel(track, last.map_from_camera);
    if (located) return track.point.known ? Guess{expected, shape, 0} : Guess{by_change, shape, 2};
    return {!last.has_position && track.flows ? by_flow : by_change, shape, Pyramid::kMaxLevels};
  }

  ORRERY_HD bool is_due(const Track& track) const {
    return track.misses <= kEagerMisses || views.memory->frames_lost > 0 ||
           (track.id + static_cast<LandmarkId>(views.memory->frames)) % 4 == 0;
  }

  ORRERY_HD static Mat2 d_pixel_d_patch(const Camera& camera, const InverseDepthPoint& point,
                                        const Rigid& map_from_camera) {
    const PixelGradients d = d_pixel_d_point(camera, point.in_camera(map_from_camera));
    const Vec2 across = d * (point.across * map_from_camera.rotation);
    const Vec2 down = d * (point.down * map_from_camera.rotation);
    return {{across.x, down.x}, {across.y, down.y}};
  }
};

/// Copies the features, and every level but the first, for the next frame to follow from.
struct KeepFrame {
  static constexpr int kThreads = 256;
  static constexpr int kTeams = 256;

  Pyramid from, to;
  const FeatureSet* features;
  FeatureSet* kept;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team) const {
    for (int i = 1; i < from.count; ++i)
      copy_share(team, to.levels[i].pixels, from.levels[i].pixels, static_cast<int>(from.levels[i].size()));
    copy_share(team, kept->features.data(), features->features.data(), features->count);
    copy_share(team, kept->descriptors.data(), features->descriptors.data(), features->count);
    if (team.index() == 0) team.once([&] { kept->count = features->count; });
  }
};

}  // namespace orrery
