// The thresholds of the final solve. Lengths in the picture are shares of its diagonal.
#pragma once

#include <cstddef>

namespace orrery {

/// A frame becomes a view of the bundle once any of these holds against the last view.
struct ViewOptions {
  float min_shared = 0.75F;     ///< Fewer of that view's tracks are left.
  float max_flow = 0.06F;       ///< The median track has moved further,
  float max_parallax = 0.002F;  ///< or misses the best homography by more.
  int max_frames = 10;          ///< So many frames have passed,
  float min_flow = 0.002F;      ///< unless it has not even moved so far.

  int min_tracks = 8;       ///< That two frames of one shot share. Five give a pose, and the rest confirm it.
  int max_skipped = 12;     ///< Frames that share fewer, such as those of a flash, within a shot.
  int max_gap = 3;          ///< Views that a point may be missing from. After more, drift may lie between.
  int max_sightings = 120;  ///< Of one point. The time of an adjustment grows with their square.
  int key_points = 90;      ///< That join two views while the map grows. The rest wait for the last adjustments.
  /// Of a shot's points, unless its key points have more. Each rival is a copy of them.
  std::size_t max_shot_sightings = 1'500'000;

  // A caption or a logo stays in its place while the picture moves.
  float max_overlay_flow = 0.0015F;
  float min_flow_behind_overlay = 0.05F;
};

struct GrowthOptions {
  int max_seed_views = 30;       ///< From the first view of the seed to its last.
  float min_seed_shared = 0.4F;  ///< Of the first view's points, in the last.
  int window = 5;                ///< The newest views, which are adjusted with each new one.
  float growth = 1.4F;           ///< All are adjusted, with the lens, whenever they have grown by this factor.
  // A view belongs to the map if so many of the points that it shares with it fit, and such a share of the rest.
  // Some dozens of tracks cross a cut by chance, and a pose can be found for about eight of any.
  int min_inliers = 8;
  float min_inlier_share = 0.25F;
  int min_control_points = 15;  ///< Of a saved map, that place a view in it.
};

/// A richer model is taken if the misfit falls by more than this factor. More unknowns always fit a little better.
struct ModelOptions {
  float travel = 1.3F;  ///< A depth for each point takes up much of a track's drift.
  float focal = 1.01F;
  float distortion = 1.01F;
  float fisheye = 1.01F;
  float readout = 1.02F;
  float zoom = 1.15F;
  float centre = 1.05F;
  float own_focal = 1.05F;       ///< For a shot other than the longest.
  float contradiction = 1.02F;   ///< For a focal length other than the given one, which is only reported,
  float max_focal_miss = 0.05F;  ///< and only if it differs by more than this share.
  float regrowth = 1.25F;  ///< After such a gain the map is also grown anew, since the poorer model may have bent it.
  /// Closing a loop may raise the misfit of some views by this factor. More means that the place only looks like the
  /// other.
  float loop = 1.15F;
};

/// What it takes to recognise a place, in links between its points.
struct RecognitionOptions {
  int min_votes;      ///< By their looks.
  int min_agreeing;   ///< Of those, on one pose.
  int min_confirmed;  ///< Once that pose has said where to look.
};

struct ReconstructionOptions {
  ViewOptions views;
  GrowthOptions growth;
  ModelOptions models;
  RecognitionOptions anywhere{15, 8, 30};
  RecognitionOptions where_expected{8, 5, 16};  ///< A wrong link could there do little harm.
  /// A print is never quite flat, nor quite the shape of its picture, and a richer lens would take that up.
  ModelOptions target_models{
      .focal = 1.1F, .distortion = 1.2F, .fisheye = 1.1F, .readout = 1.2F, .zoom = 2, .contradiction = 2};
};

}  // namespace orrery
