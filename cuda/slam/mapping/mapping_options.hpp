#pragma once

#include "reconstruction/options.hpp"
#include "slam/loop/loop_options.hpp"
#include "slam/map/target_alignment.hpp"

namespace orrery {

/// When the map changes its shape. Each revision moves the pose against the scene a little, so it must be worth that.
/// Gains are factors on the misfit.
struct RevisionOptions {
  int key_points = 90;
  std::size_t min_shared = 30;  ///< Landmarks of the newest keyframe that the first of a seed saw, and a third.
  float sound_pan = 1.2F;       ///< A turn that has a lower misfit shows no travel.
  float travel_gain = 1.3F;     ///< A depth for each point takes up much of a track's drift.
  /// A slide along a wall looks like a pan through a very long lens. Beyond this factor on the guess, a pan is tested
  /// for that, and against one that may be a slide, travel need only fit as well.
  float long_lens = 1.5F;
  float min_slide = 0.1F;  ///< Of the diagonal. Over a shorter way, a phone's longest lens passes for an endless one.
  float lens_gain = 1.04F;
  /// In a map's first moments nothing rests on it yet, so any better lens is taken.
  double settling_seconds = 0.9;
  std::size_t min_keyframes_for_crop = 8;  ///< With fewer, the principal point takes up other errors.
  float regrowth_gain = 1.08F;
  /// Of the newest keyframe, or of all in a review. A zoom also takes up some of a wrong lens or a rolling shutter.
  float zoom_gain = 1.7F;
  float kept_zoom_gain = 1.15F;  ///< With less, a review drops the zoom again.
};

/// When the camera has moved further than a pan explains. Lengths are in typical depths.
struct TravelOptions {
  float min_travel = 0.03F;         ///< Of the pivot that moves least. A hand wobbles that much,
  float travel_per_radian = 0.09F;  ///< and a body that turns shifts that much more.
  float min_telling_turn = 0.3F;    ///< Radians. With less, the map cannot tell the focal length.
};

struct MappingOptions {
  RevisionOptions revision;
  ReconstructionOptions reconstruction{.models = {.fisheye = 1.02F, .readout = 1.04F}};
  TravelOptions travel;
  LoopOptions loop;
  SavedMapOptions saved;
  AlignmentOptions alignment;
  MapCapacity capacity;

  /// Of local bundle adjustment. These two bound the time of a job.
  std::size_t window_keyframes = 10;
  int window_key_points = 200;

  /// The whole submap is reviewed whenever it has grown by a quarter, up to so many keyframes. More would make the
  /// tracker wait.
  std::size_t max_reviewed_keyframes = 99;
  std::size_t max_young_keyframes = 16;    ///< With depth. Until then it may have begun wrong, and is also grown anew.
  std::size_t max_turning_keyframes = 48;  ///< Of those before the camera travels, that get a position then.
  float misfit_jump = 1.4F;                ///< A keyframe that fits so much worse than the last few calls for a repair.
};

}  // namespace orrery
