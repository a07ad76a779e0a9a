// Where the map lies in the world, and its size in metres, as views of the world's target tell.
//
// The map holds nothing that lies on a target, so a target that is moved cannot bend it. It only moves the world.
#pragma once

#include <vector>

#include "slam/map/sparse_map.hpp"

namespace orrery {

struct AlignmentOptions {
  // The target stood still through some views if, under one Sim3, both hold in each.
  float max_target_shift = 0.006F;  ///< Of its distance.
  float max_target_turn = 0.03F;    ///< Radians.
  float min_travel = 0.02F;         ///< Of the camera, over the target's distance. Less tells no scale.
  /// A measured scale may be this many times the guess. A target that is moved before a camera at rest would fit a map
  /// of no size.
  float max_scale_factor = 20;
  /// The logarithm of a change of scale that is believed from less travel than the last measurement had. A target that
  /// went along with the camera for a moment can give any scale.
  float max_scale_change = 0.1F;
  float max_corner_miss = 0.003F;  ///< Of the frame's diagonal. More means that the target was moved.
};

/// One frame's pose against both the map and the target.
struct PosePair {
  Rigid map_from_camera;
  TargetView target;
  int scale_group;  ///< As in a KeyframePose.
};

struct AlignmentFit {
  Sim3 world_from_map;
  /// How far the camera moved while the target stood still, over the target's distance. Zero if too little to tell
  /// the scale.
  float travel = 0;
};

/// Uses the pairs from the first on, for as long as the target stood still. `scale` serves if they do not tell it.
AlignmentFit fit_alignment(const std::vector<PosePair>& pairs, float scale, const AlignmentOptions& options);

/// For a scale that was measured otherwise.
AlignmentOptions with_given_scale(AlignmentOptions options);

/// With the target as near as a typical landmark.
float guess_scale(const TargetView& target, float inverse_depth);

/// The one with this scale that gives the camera this pose.
Sim3 alignment_through(const Rigid& map_from_camera, const Rigid& world_from_camera, float scale);

/// In its own frame.
std::array<Vec3, 4> corners_of(const TargetView& target);

/// Whether the alignment puts the target's corners where they were seen.
bool explains(const Sim3& world_from_map, const PosePair& pair, const Camera& camera, const AlignmentOptions& options);

}  // namespace orrery
