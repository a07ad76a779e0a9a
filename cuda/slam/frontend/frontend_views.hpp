// What the front end's kernels share.
#pragma once

#include "features/mask.hpp"
#include "features/matching.hpp"
#include "features/pyramid.hpp"
#include "orrery/pnp.hpp"
#include "pose/refine_pose.hpp"
#include "slam/frontend/frontend_options.hpp"
#include "slam/frontend/frontend_state.hpp"
#include "slam/frontend/track.hpp"
#include "slam/map/map_snapshot.hpp"
#include "targets/target_detection.hpp"

namespace orrery {

/// A feature of the last frame, and how far it has moved.
struct FeatureStep {
  Vec2 from, flow;
};

/// What the fit of the pose reads of a track, in each of its many passes. A whole track is five times as long.
struct alignas(16) FittedTrack {
  Vec3 origin, direction;
  float inverse_depth;
  float doubt;  ///< The standard deviation of that.
  Vec2 pixel;   ///< As a global shutter would have shown it.
  float noise_px, trust;
};

/// All zero before the first frame.
struct FrontendMemory {
  // Of this frame.
  Rigid map_from_camera;  ///< As predicted, and then as far as it is known.
  Rigid predicted;
  bool located;  ///< By followed tracks or by descriptors.
  PoseFit fit;   ///< In the map's axes, about `centre`.
  Vec3 centre;
  RansacOptions ransac;   ///< For the followed tracks.
  float step, last_step;  ///< Seconds since the last frame, and before that.

  Reference reference;  ///< What the frame's features are matched with: first the last frame's, and then the tracks.
  std::array<FeatureStep, kMaxFeatures> steps;
  int step_count;
  // The tracks that are searched for by their descriptors.
  std::array<Descriptor, kMaxTracks> descriptors;
  std::array<Feature, kMaxTracks> features;
  std::array<int, kMaxTracks> slots;
  std::array<FittedTrack, kMaxTracks> fitted;

  // Of earlier frames.
  FeatureSet last_features;
  double seconds;
  float focal;  ///< That the tracks' rays were taken with.
  int frames, frames_lost;
  LandmarkId last_id;
};

/// The pointers are to device memory.
struct FrontendViews {
  // Read.
  FrontendOptions options;
  const Camera* estimated_camera;
  const Camera* camera;  ///< That of `state`.
  const TargetDetections* targets;
  const MapSnapshot* map;
  const FeatureSet* frame;
  ColourImage colour;
  Pyramid pyramid;
  Mask mask;
  const double* seconds;
  const RansacOptions* ransac;
  // Written.
  FrontendState* state;
  Pyramid previous;  ///< Of the last frame, without level 0.
  Track* tracks;
  LandmarkPatch* patches;
  FrontendMemory* memory;

  /// The finest that patches are cut from.
  ORRERY_HD int patch_level() const {
    constexpr float kLongestSide = 700;  // Pixels. At a finer level, a patch holds too little of the scene.
    return pyramid.level_for(static_cast<float>(greater(colour.width, colour.height)) / kLongestSide);
  }

  ORRERY_HD Vec2 expected_pixel(const Track& track, const Rigid& map_from_camera) const {
    return project_or(*camera, track.point.in_camera(map_from_camera), kNoPixel);
  }

  ORRERY_HD float miss_px(const Track& track, const Rigid& map_from_camera) const {
    return norm(track.instant_pixel(state->lens) - expected_pixel(track, map_from_camera));
  }

  ORRERY_HD void set_zoom(float zoom) const {
    state->zoom = zoom;
    state->lens = {map->has_own_camera ? map->lens.zoomed(zoom) : *estimated_camera, map->lens.readout};
  }

  /// By how much a track may miss: its own noise, and what the doubt in its depth makes of the camera's move.
  ORRERY_HD float deviation_px(const Track& track, Vec3 centre) const {
    const float of_guess = track.noise_px / (camera->fx * state->inverse_depth);
    const float lever = track.point.baseline_to(centre) / greater(track.point.baseline, of_guess);
    return track.noise_px * std::sqrt(1 + square(lever));
  }

  /// About `centre`, so that floats keep their precision far from the map's origin.
  ORRERY_HD Vec3 point_about(const Track& track, Vec3 centre) const {
    const float inverse_depth = greater(track.point.inverse_depth, 1e-3F * state->inverse_depth);
    return (1 / inverse_depth) * track.point.direction + (track.point.origin - centre);
  }

  /// A pose that was fitted to such points.
  ORRERY_HD Rigid map_from_camera(const PoseFit& fit) const {
    const Rigid pose = inverse(fit.camera_from_world);
    return {pose.rotation, pose.translation + memory->centre};
  }

  /// Fills the table with the tracks that are found, and for which `keep` holds. Returns their number.
  template <class Team, class Keep>
  ORRERY_TEAM int gather(Team& team, const MatchTable table, Keep keep) const {
    const int count = team.scan(
        kMaxTracks, [&](int i) { return tracks[i].found && tracks[i].has_ray() && keep(tracks[i]) ? 1 : 0; },
        [&](int i, int row) {
          table.set(row, point_about(tracks[i], memory->centre), tracks[i].instant_pixel(state->lens),
                    deviation_px(tracks[i], memory->map_from_camera.translation), *camera);
        });
    team.once([&] { *table.count = count; });
    return count;
  }
};

}  // namespace orrery
