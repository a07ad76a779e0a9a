// Gives the frame its one pose: from the world's target, else from the map, else from rotation tracking.
#pragma once

#include "math/random.hpp"
#include "slam/map/map_snapshot.hpp"
#include "targets/planar/target_focal.hpp"
#include "tracker/frame_state.hpp"
#include "tracker/tracking_options.hpp"

namespace orrery {

/// Whether pixels that are two apart differ nearly as much as any two do. In a scene they differ far less.
template <class Team>
ORRERY_TEAM bool is_noise(Team& team, const GreyImage& grey, float share) {
  constexpr int kPlaces = 2048;
  const Vec2 squares = sum<Vec2>(team, kPlaces, [&](int i, Vec2& total) {
    Random random(0, i);
    const int x = random.below(grey.width - 2);
    const int y = random.below(grey.height - 2);
    const int far_x = random.below(grey.width);
    const auto miss = [&](int other) { return static_cast<float>(square(grey(x, y) - other)); };
    total = total + Vec2{miss(grey(x + 2, y + 2)), miss(grey(far_x, random.below(grey.height)))};
  });
  return squares.x > share * squares.y;
}

/// One team.
struct ChoosePose {
  static constexpr int kThreads = 32;

  // Read.
  PoseChoiceOptions options;
  const FrameState* state;
  TargetFits targets;
  const MapSnapshot* map;
  const FeatureSet* frame;
  GreyImage grey;
  bool tracks_scene;
  // Sent what the frame tells them.
  IntrinsicsEstimator* intrinsics;
  WorldFrame* world;
  // Written.
  FramePose* pose;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team) const {
    // The first frame is the origin by definition, and nothing has confirmed it.
    const bool unfounded =
        state->rotation.tracked && !state->rotation.confirmed && is_noise(team, grey, options.noise_share);
    team.once([&] {
      world->take(state->rotation, state->targets);
      choose(unfounded);
      if (state->targets.first_seen() >= 0) intrinsics->take(calibration_by_targets());
    });
  }

  ORRERY_HD void choose(bool unfounded) const {
    const RotationState& rotation = state->rotation;
    const FrontendState& slam = state->slam;
    const bool mapped = slam.tracked && slam.submap == map->submap;
    const bool turned = rotation.tracked && world->link().known && !unfounded;
    const bool had_target = pose->target.seen;
    pose->reason = LostReason::kNone;
    pose->metric = map->metric;
    pose->partly_seen = pose->by_map = false;
    if (const int target = world->target(); target >= 0 && state->targets[target].seen) {
      pose->state = TrackingState::kTarget;
      pose->map = 0;
      pose->target = state->targets[target];
      // Until the target's first frame, the map is aligned with another world.
      if (mapped && had_target && !state->plan.skipped) judge_partial_view();
      pose->inliers = pose->target.inliers;
      pose->world_from_camera = inverse(pose->target.camera_from_target);
      if (rotation.tracked && !state->plan.skipped) world->link_to(rotation, pose->world_from_camera.rotation, 0);
    } else if (mapped && (slam.has_depth || !turned)) {
      take_from_map(map->world_from_map, map->number);
    } else if (slam.tracked && slam.confirmed && !turned && world->target() < 0) {
      take_from_map({}, map->next_number);
    } else if (turned) {
      pose->state = TrackingState::kRotation;
      pose->inliers = rotation.inliers;
      if (pose->map != world->linked_map()) pose->world_from_camera.translation = {};
      pose->map = world->linked_map();
      pose->world_from_camera.rotation =
          world->link().world_from_scene(intrinsics->focal_scale()) * rotation.orientation.scene_from_camera;
    } else {
      pose->state = TrackingState::kLost;
      pose->inliers = 0;
      pose->reason = unfounded ? LostReason::kNoDetail : why_lost();
      // Rotation tracking takes a move for a turn. So once the camera has moved, it serves only while it is unbroken.
      if (map->any_depth) world->unlink();
    }
  }

  ORRERY_HD void take_from_map(const Sim3& world_from_map, int number) const {
    const FrontendState& slam = state->slam;
    const Rigid by_map = world_from_map * slam.map_from_camera;
    pose->state = slam.has_position ? TrackingState::kWorld : TrackingState::kRotation;
    pose->by_map = true;
    pose->inliers = slam.inliers;
    pose->world_from_camera.rotation = by_map.rotation;
    if (slam.has_position || number != pose->map) pose->world_from_camera.translation = by_map.translation;
    pose->map = number;
    if (slam.has_depth && state->plan.tracks_rotation) world->link_to(state->rotation, by_map.rotation, number);
  }

  /// A strip of a target fixes its own place in the frame, but the camera's only to degrees. So if the strip is where
  /// the map expects it, the target has not moved, and the map knows better.
  ORRERY_HD void judge_partial_view() const {
    const Camera& camera = state->camera();
    if (camera.shows(project_or(camera, pose->target.camera_from_target.translation, kNoPixel))) return;
    const Rigid expected = inverse(map->world_from_map * state->slam.map_from_camera);
    pose->partly_seen = looks_the_same(expected);
    if (!pose->partly_seen || !state->slam.has_position || !map->metric) return;
    pose->target.camera_from_target = expected;
    pose->target.outline(camera);
  }

  /// Whether all that shows of the world's target would lie where it does, under that pose.
  ORRERY_HD bool looks_the_same(const Rigid& camera_from_target) const {
    constexpr int kSteps = 6;
    const Camera& camera = state->camera();
    const PoseFit& measured = targets.memory[world->target()].measured;
    const Vec3 corner = corner_of(pose->target.half_size, 0);
    const auto misses = [&](Vec3 point) {
      return !(norm(normalized(camera_from_target * point) - normalized(measured.camera_from_world * point)) <
               options.max_partial_miss);
    };
    for (int i = 0; i < square(kSteps + 1); ++i) {
      const Vec2 share = (2.0F / kSteps) * to_vec2(i % (kSteps + 1), i / (kSteps + 1)) - Vec2{1, 1};
      const Vec3 point{share.x * corner.x, share.y * corner.y, 0};
      if (camera.shows(project_or(camera, measured.camera_from_world * point, kNoPixel)) && misses(point)) return false;
    }
    return !misses(measured.pivot);
  }

  ORRERY_HD LostReason why_lost() const {
    for (int i = 0; i < targets.count; ++i) {
      if (state->targets[i].mirrored) return LostReason::kMirrored;
    }
    if (state->rotation.tracked && world->target() >= 0 && !map->any_depth) return LostReason::kNoLink;
    if (state->targets.first_seen() >= 0) return LostReason::kOtherTarget;
    if (state->plan.needs_features && frame->count < options.min_features) return LostReason::kNoDetail;
    return tracks_scene ? LostReason::kUnknownView : LostReason::kNoTarget;
  }

  ORRERY_HD TargetCalibration calibration_by_targets() const {
    TargetCalibration total;
    for (int i = 0; i < targets.count && intrinsics->estimated(); ++i) {
      if (state->targets[i].seen) add_focal_evidence(targets.memory[i].measured, targets.options, total);
    }
    return total;
  }
};

}  // namespace orrery
