// The kernels around the two PnP-RANSACs that give a frame its first pose in the map.
#pragma once

#include "slam/frontend/frontend_views.hpp"

namespace orrery {

/// The first team predicts the pose, and the others ready the tracks for the frame.
struct PredictInMap {
  static constexpr int kThreads = 128;
  static constexpr int kTeams = 1 + kMaxTracks / kThreads;
  static_assert(kMaxTracks % kThreads == 0);

  FrontendViews views;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team) const {
    if (team.index() == 0) return predict(team);
    team.for_each(kThreads, [&](int i) {
      Track& track = views.tracks[(team.index() - 1) * kThreads + i];
      track.last_flow = track.found && track.flows ? std::optional(track.flow) : std::nullopt;
      track.found = false;
      track.corner = -1;
      track.last_pixel = track.pixel;
      track.last_shape = track.shape;
    });
  }

  template <class Team>
  ORRERY_TEAM void predict(Team& team) const {
    team.once([&] {
      constexpr float kLongestStep = 0.25F;  // Seconds. The last motion tells nothing of a longer gap.
      FrontendMemory& memory = *views.memory;
      const FrontendState& last = *views.state;
      memory.last_step = memory.step;
      memory.step = seconds_between(memory.seconds, *views.seconds);
      memory.seconds = *views.seconds;
      ++memory.frames;
      memory.last_id = greater(memory.last_id, views.map->saved_points);
      const float ahead = last.tracked ? lesser(memory.step, kLongestStep) : 0;
      views.set_zoom(last.zoom * std::exp(ahead * last.zoom_rate));
      memory.map_from_camera =
          last.map_from_camera * Rigid{rotation_from_vector(ahead * last.turn_rate), ahead * last.velocity};
      memory.centre = memory.map_from_camera.translation;
      memory.located = false;
      memory.ransac = *views.ransac;
      float& limit = memory.ransac.max_error_px;
      const float size = diagonal(*views.camera);
      if (!last.restructured)
        limit = last.has_position ? lesser(limit, views.options.max_error_with_depth * views.map->noise * size)
                                  : greater(limit, views.options.max_error_without_depth * size);
      memory.predicted = memory.map_from_camera;
    });
    follow_focal(team);
  }

  template <class Team>
  ORRERY_TEAM void follow_focal(Team& team) const {
    const Camera& camera = *views.camera;
    const FrontendState& last = *views.state;
    const bool turning = last.tracked && !last.has_position && !last.restructured && !views.map->has_own_camera;
    if (turning && std::abs(camera.fx - views.memory->focal) < views.options.max_focal_change * camera.fx) return;
    team.for_each(turning ? kMaxTracks : 0, [&](int i) {
      Track& track = views.tracks[i];
      if (track.id != 0 && track.misses == 0 && !track.point.known) track.take_ray(last.lens, last.map_from_camera);
    });
    team.once([&] { views.memory->focal = camera.fx; });
  }
};

/// One team. If enough tracks have a known depth, the others get no say: they may be on someone who walks by.
struct GatherFollowed {
  static constexpr int kThreads = 512;

  FrontendViews views;
  const MatchTable* table;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team) const {
    const bool trusted = views.state->tracked;  // Through a loss, a track may have gone on with something else.
    const auto sure = [&](const Track& track) { return trusted && track.point.known && track.outlier_frames == 0; };
    if (views.gather(team, *table, sure) < 2 * views.options.min_for_position)
      views.gather(team, *table, [&](const Track&) { return trusted; });
  }
};

/// One team. Takes the pose of the followed tracks. If that is weak, or lacks depth that is in view, it lists the
/// tracks to search for.
struct JudgeFollowed {
  static constexpr int kThreads = 512;

  FrontendViews views;
  const MatchTable* table;
  const PoseFit* fit;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team) const {
    FrontendMemory& memory = *views.memory;
    const Camera& camera = *views.camera;
    const FrontendOptions& options = views.options;
    const auto counts = sum<Sums<4>>(team, kMaxTracks, [&](int i, Sums<4>& own) {
      const Track& track = views.tracks[i];
      if (track.id == 0) return;
      const bool in_view = camera.shows(views.expected_pixel(track, memory.map_from_camera));
      own[0] += track.misses == 0 && in_view ? 1.0F : 0.0F;
      own[1] += track.found ? 1.0F : 0.0F;
      own[2] += track.found && track.point.known ? 1.0F : 0.0F;
      own[3] += !track.found && track.point.known && in_view ? 1.0F : 0.0F;
    });
    const float agreeing = fit->found ? fit->support.inliers / static_cast<float>(*table->count) : 0;
    const float survivors = agreeing * counts[1] / greater(counts[0], 1.0F);
    const bool follows_on = !views.state->has_position && counts[1] > 0.5F * counts[0];
    const bool located = fit->support.inliers >= static_cast<float>(options.min_inliers) &&
                         (follows_on ? agreeing > options.min_agreeing_without_depth
                                     : agreeing > options.min_agreeing && survivors > options.min_surviving);
    const bool weak = !located || survivors < options.min_surviving_without_search;
    const bool misses_depth = counts[2] < static_cast<float>(options.min_for_position) &&
                              counts[3] >= static_cast<float>(options.ample_landmarks);
    const int listed = team.scan(
        weak || misses_depth ? kMaxTracks : 0,
        [&](int i) {
          const Track& track = views.tracks[i];
          return track.id != 0 && !track.orphan && (weak || track.point.known) ? 1 : 0;
        },
        [&](int i, int row) {
          memory.descriptors[row] = views.patches[i].descriptor;
          memory.features[row] = {views.expected_pixel(views.tracks[i], memory.map_from_camera), 2};
          memory.slots[row] = i;
        });
    team.once([&] {
      memory.reference = {memory.features.data(), memory.descriptors.data(), listed};
      memory.located = located;
      memory.fit = {};
      if (located) memory.map_from_camera = views.map_from_camera(*fit);
      if (located && weak) memory.fit = *fit;
    });
  }
};

/// One team.
struct GatherSearched {
  static constexpr int kThreads = 512;

  FrontendViews views;
  const Matches* matches;
  const MatchTable* table;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team) const {
    const FrontendMemory& memory = *views.memory;
    const int count = team.scan(
        memory.reference.count == 0 ? 0 : views.frame->count, [&](int i) { return (*matches)[i] >= 0 ? 1 : 0; },
        [&](int i, int row) {
          const Feature feature = views.frame->features[i];
          table->set(row, views.point_about(views.tracks[memory.slots[(*matches)[i]]], memory.centre), feature.pixel,
                     feature.scale, *views.camera);
        });
    team.once([&] { *table->count = count; });
  }
};

/// One team. Takes the pose of the search, if that has more support than a weak one of the followed tracks.
struct JudgeSearched {
  static constexpr int kThreads = 32;

  FrontendViews views;
  const PoseFit* fit;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team) const {
    FrontendMemory& memory = *views.memory;
    team.once([&] {
      if (!fit->found ||
          fit->support.inliers < greater(static_cast<float>(views.options.min_inliers), memory.fit.support.inliers))
        return;
      memory.located = true;
      memory.map_from_camera = views.map_from_camera(*fit);
    });
  }
};

}  // namespace orrery
