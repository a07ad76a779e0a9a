// Starts tracks at the best corners of the cells that have none.
#pragma once

#include "slam/frontend/align_patch.hpp"
#include "slam/frontend/frontend_views.hpp"
#include "slam/map/track_grid.hpp"

namespace orrery {

/// One team. If the pose has been lost for a while, it begins another submap with the tracks that it still follows.
struct DetectTracks {
  static constexpr int kThreads = 1024;
  static constexpr int kIndexBits = 11;
  static constexpr int kCellShift = kIndexBits + 9;
  static_assert(kMaxFeatures == 1 << kIndexBits);

  struct Scratch {
    std::array<int, TrackGrid::kMostCells> occupancy, best, chosen;
    std::array<int, kMaxFeatures> keys;
  };

  FrontendViews views;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team, Scratch& s) const {
    const TrackGrid grid = TrackGrid::of(*views.camera);
    const int features = views.frame->count;
    team.for_each(features, [&](int i) { s.keys[i] = key_of(grid, i); });
    if (!views.state->tracked) begin_submap(team, s);
    if (views.state->tracked) adopt_orphans(team);

    team.for_each(grid.count(), [&](int cell) { s.occupancy[cell] = s.best[cell] = 0; });
    team.for_each(kMaxTracks, [&](int i) {
      if (views.tracks[i].found) atomic_add(s.occupancy[grid.cell(views.tracks[i].pixel)], 1);
    });
    team.for_each(kMaxTracks, [&](int i) {  // A crowded cell is thinned over a few frames.
      Track& track = views.tracks[i];
      const bool turn = (track.id + static_cast<LandmarkId>(views.memory->frames)) % 16 == 0;
      if (track.found && turn && s.occupancy[grid.cell(track.pixel)] > views.options.max_tracks_in_cell) track = {};
    });
    team.for_each(features, [&](int i) {
      const int cell = s.keys[i] >> kCellShift;
      if (s.occupancy[cell] == 0) atomic_max(s.best[cell], s.keys[i]);
    });
    const int wanted = team.scan(
        grid.count(), [&](int cell) { return s.best[cell] > 0 ? 1 : 0; },
        [&](int cell, int rank) { s.chosen[rank] = s.best[cell] % kMaxFeatures; });
    team.scan(
        kMaxTracks, [&](int i) { return views.tracks[i].id == 0 ? 1 : 0; },
        [&](int i, int rank) {
          if (rank < wanted) views.tracks[i] = born_at(s.chosen[rank], rank);
        });
    team.once([&] { views.memory->last_id += static_cast<LandmarkId>(wanted); });
  }

  /// The cell, then the merit, then the index. Zero for a corner that is of no use.
  ORRERY_HD int key_of(const TrackGrid& grid, int i) const {
    constexpr float kWidest2 = 12;  // 74 degrees from the axis.
    const Feature feature = views.frame->features[i];
    const int level = views.pyramid.level_for(feature.scale);
    const int patch_level = level_of_patch(views, feature);
    const Vec2 on_level = rescale_pixel(feature.pixel, 1 / Pyramid::scale(patch_level));
    if (!views.pyramid.levels[patch_level].contains(on_level, 0.5F * LandmarkPatch::kSide + 2) ||
        !views.targets->leave_clear(*views.camera, feature.pixel) ||
        squared_norm(views.camera->from_pixel(feature.pixel)) > kWidest2)
      return 0;
    // A coarser corner is placed less exactly.
    const int merit = 200 + views.frame->priorities[i] - 12 * level - 24 * std::abs(level - patch_level);
    return grid.cell(feature.pixel) << kCellShift | greater(merit, 1) << kIndexBits | i;
  }

  ORRERY_HD static int level_of_patch(const FrontendViews& views, const Feature& feature) {
    return clamp(views.pyramid.level_for(feature.scale), views.patch_level(), views.patch_level() + 1);
  }

  template <class Team>
  ORRERY_TEAM void begin_submap(Team& team, const Scratch& s) const {
    FrontendMemory& memory = *views.memory;
    const int corners = sum<int>(team, views.frame->count, [&](int i, int& total) { total += s.keys[i] > 0 ? 1 : 0; });
    team.once(
        [&] { memory.frames_lost = greater(memory.frames_lost + (corners >= views.options.min_corners ? 1 : 0), 1); });
    if (corners < views.options.min_corners ||
        (views.state->has_depth && memory.frames_lost < views.options.frames_before_new_submap))
      return;
    team.for_each(kMaxTracks, [&](int i) {
      views.tracks[i].orphan = true;
      if (!views.tracks[i].found) views.tracks[i] = {};
    });
    const int followed = sum<int>(team, kMaxTracks, [&](int i, int& total) { total += views.tracks[i].found ? 1 : 0; });
    team.once([&] {
      const FrontendState last = *views.state;
      *views.state = {.tracked = true,
                      .submap = views.map->next_submap,
                      .confirmed = 2 * followed >= views.options.min_corners,
                      .lens = last.lens,
                      .zoom = last.zoom};
      memory.frames_lost = 0;
    });
  }

  template <class Team>
  ORRERY_TEAM void adopt_orphans(Team& team) const {
    const int count = team.scan(
        kMaxTracks, [&](int i) { return views.tracks[i].orphan && views.tracks[i].found ? 1 : 0; },
        [&](int i, int rank) {
          const Track old = views.tracks[i];
          Track& track = views.tracks[i] = new_landmark(old.seen(), old.shape, rank);
          track.flow = old.flow;
          track.flows = old.flows;
        });
    team.once([&] { views.memory->last_id += static_cast<LandmarkId>(count); });
  }

  ORRERY_HD Track born_at(int corner, int rank) const {
    const Feature feature = views.frame->features[corner];
    const float size = Pyramid::scale(level_of_patch(views, feature));
    const Vec2 pixel = patch_centre_near(feature.pixel, size);
    Track track = new_landmark({{0, pixel, {0.1F * size}}, views.state->pixel_velocity}, {{size, 0}, {0, size}}, rank);
    track.corner = corner;
    track.orphan = !views.state->tracked;
    return track;
  }

  ORRERY_HD Track new_landmark(const MovingPoint& seen, const Mat2& shape, int rank) const {
    const FrontendState& state = *views.state;
    InverseDepthPoint point{.origin = state.map_from_camera.translation, .inverse_depth = state.inverse_depth};
    point.set_patch(*views.camera, state.map_from_camera.rotation, seen.before(state.lens.delay_of(seen.pixel)), shape);
    return {.id = greater<LandmarkId>(views.memory->last_id + static_cast<LandmarkId>(rank) + 1, 1),
            .point = point,
            .pixel = seen.pixel,
            .noise_px = seen.noise_px.rms(),
            .spread_px = seen.noise_px,
            .velocity = seen.flow,
            .acceleration = seen.acceleration,
            .trust = 1,
            .shape = shape,
            .bend = {{1, 0}, {0, 1}},
            .corner = -1,
            .found = true};
  }
};

/// One team for each track. A new one gets its patch, and the depth of its nearest neighbour as a guess.
struct CutPatches {
  static constexpr int kThreads = 64;

  FrontendViews views;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team) const {
    Track& track = views.tracks[team.index()];
    if (!track.found || track.corner < 0) return;
    LandmarkPatch& patch = views.patches[team.index()];
    const int level = DetectTracks::level_of_patch(views, views.frame->features[track.corner]);
    cut_patch(team, views.pyramid, level, track.pixel, patch);
    const auto has_depth = [&](int i) { return views.tracks[i].point.known && views.tracks[i].agrees(); };
    const int nearest = cheapest(team, kMaxTracks, [&](int i) {
      return has_depth(i) ? float_bits(squared_norm(views.tracks[i].pixel - track.pixel)) : INT32_MAX;
    });
    team.once([&] {
      patch.track = track.id;
      patch.size = Pyramid::scale(level);
      patch.descriptor = views.frame->descriptors[track.corner];
      patch.colour = sample(views.colour, track.pixel);
      if (has_depth(nearest) && !track.orphan)
        track.point.inverse_depth = views.tracks[nearest].point.inverse_depth_to(track.point.origin);
    });
  }
};

}  // namespace orrery
