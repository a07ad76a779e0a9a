#pragma once

#include "slam/loop/loop_options.hpp"
#include "slam/map/target_alignment.hpp"

namespace orrery {

/// When two keyframes give a submap its depth. Started too early, it is bent; too late, and the shared landmarks are
/// gone.
struct InitialisationOptions {
  std::size_t min_shared = 30;        ///< Landmarks that both saw, and at least a third of the newest's.
  std::size_t min_triangulated = 25;  ///< Of those, with parallax under the best motion; and at least a third.
  /// In the frame's diagonals: what most landmarks miss the best pure rotation by. Less could be noise, or the lens.
  float min_parallax = 0.002F;
  float parallax_per_miss = 4;  ///< The best motion must leave so many times less.
  // A plane allows two motions. So the start waits while another costs nearly as little, and heads another way,
  float rival_cost_factor = 1.25F;
  float same_heading_cosine = 0.94F;  ///< Of 20 degrees.
  float ample_parallax_factor = 7;    ///< but only until there is so many times `min_parallax`.
};

/// When the camera has moved further than a pan explains. Lengths are in typical depths.
struct TravelOptions {
  float min_travel = 0.03F;         ///< Of the pivot that moves least. A hand wobbles that much,
  float travel_per_radian = 0.09F;  ///< and a body that turns shifts that much more.
  float min_telling_turn = 0.3F;    ///< Radians. With less, the map cannot tell the focal length.
};

struct MappingOptions {
  InitialisationOptions initialisation;
  TravelOptions travel;
  LoopOptions loop;
  AlignmentOptions alignment;
  MapCapacity capacity;

  /// Of local bundle adjustment. These two bound the time of a job.
  std::size_t window_keyframes = 10;
  int window_landmarks = 400;  ///< Of each keyframe.
  /// The camera is fitted with the whole submap, whenever that has grown by a quarter and has between so many
  /// keyframes. Fewer tell too little, and more would make the tracker wait.
  std::size_t min_calibrating_keyframes = 5;
  std::size_t max_calibrating_keyframes = 99;

  // A camera that slides along a wall passes for a pan through a very long lens, and a map that starts from that focal
  // length never finds the true one. So a second map is started from the first guess,
  float rival_focal_factor = 1.3F;  ///< if the focal length in use is so far from it,
  int rival_keyframes = 16;         ///< for so long,
  float rival_miss_factor = 1.25F;  ///< and taken unless it fits so much worse.
};

}  // namespace orrery
