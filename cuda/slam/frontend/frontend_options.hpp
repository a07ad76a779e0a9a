#pragma once

namespace orrery {

/// When the front end has a pose, and which tracks it keeps.
struct FrontendOptions {
  int min_inliers = 15;       ///< Chance gives fewer.
  int min_for_position = 12;  ///< Landmarks of known depth that tell where the camera is, and not only where it looks.
  int ample_landmarks =
      40;  ///< With so many proven ones, young tracks get no say: they may be on someone who walks by.

  // RANSAC's threshold for the followed tracks, in the frame's diagonals.
  float max_error_with_depth = 0.0015F;    ///< Times the map's noise.
  float max_error_without_depth = 0.015F;  ///< Guessed depths miss by the whole parallax.

  // After a cut some patches still fit something, and a caption fits as ever. So a pose needs these shares
  float min_agreeing = 0.3F;    ///< of the tracks that were found,
  float min_surviving = 0.12F;  ///< and of those that were expected.
  /// But if most were found and they have no depth, there was no cut: few agree only because their depths are guesses.
  float min_agreeing_without_depth = 0.1F;
  float min_surviving_without_search = 0.35F;  ///< With less, the tracks are searched for by their descriptors too.
  float min_agreeing_when_sound = 0.7F;        ///< With less, the frame has `many_outliers`.

  // A track is found if its patch explains this share of the variance of what is seen, which chance seldom does,
  float min_explained = 0.6F;
  float max_patch_shift = 3;  ///< within so many of its pixels of the start. Further off, it is another corner.
  float max_track_error = 8;  ///< In units of its noise. It is kept between 0.3 and 1 times RANSAC's threshold.
  /// Of the last frame's tracks. If fewer are found, the step is bridged by matching the two frames' features.
  float min_followed_without_bridge = 0.75F;
  // Frames for which a track that is not found is kept.
  int frames_of_patience = 3;
  int frames_of_patience_when_mapped = 40;  ///< It may be hidden for a moment, or just outside the frame.
  /// For which one may miss the pose before it goes on as a new landmark. The mapper must see it, since the map may be
  /// wrong.
  int frames_as_outlier = 6;

  float zoom_deviation = 0.003F;  ///< Relative, of a frame's zoom from the predicted one.

  /// Relative. Until the map has depth, the focal length is the pan's, which swings widely if the camera moves ahead.
  /// Rays that were taken with one that is further off would fit no pose, and are taken anew.
  float max_focal_change = 0.1F;

  int max_tracks_in_cell = 2;
  int min_corners = 60;  ///< To begin a submap.
  /// Lost frames with that many, before a submap with depth is given up. Until then its tracks are searched for.
  int frames_before_new_submap = 5;
};

}  // namespace orrery
