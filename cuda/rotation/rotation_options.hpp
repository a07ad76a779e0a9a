#pragma once

namespace orrery {

/// When a rotation is believed, and when a frame becomes a keyframe. Distances are between the views' axes, in shares
/// of the frame's width or height.
struct RotationOptions {
  int min_inliers = 15;    ///< Of a rotation. Chance gives fewer. A quarter of all matches must also be near it.
  int ample_inliers = 60;  ///< With fewer, the keyframe may soon be lost, so the frame becomes the temporary one.
  int min_features = 40;   ///< Clear of all targets. A frame with fewer cannot start the panorama.
  float keyframe_spacing =
      0.22F;  ///< From all others. Each direction is then in several views, which outvote what moved.
  float sparse_keyframe_spacing = 0.45F;  ///< Once two thirds of a large store are used, so that a full sphere fits.
  /// Where the camera rests, a place gets up to `max_views` views, this far apart, while two thirds of the store are
  /// free. They too outvote what moved.
  double repeat_seconds = 0.7;
  int max_views = 3;
  int max_searched =
      32;  ///< Keyframes that a lost frame of a video is compared with. The next frame takes the next ones.
};

/// Which pairs of keyframes are believed, and when they close a turn.
struct ViewGraphOptions {
  /// A file's adjustment is taken so many tracked frames after it began, so that runs repeat. By then it is mostly
  /// done.
  int frames_per_job = 8;
  int min_pair_votes = 4;      ///< Of 256 features, for a keyframe to be matched at all.
  int min_pair_inliers = 15;   ///< Chance gives fewer.
  float max_pair_gap = 0.08F;  ///< Radians between a pair's own rotation and the map's: what parallax explains.

  int min_closing_inliers = 25;  ///< A false closure spoils the whole panorama, so it takes more than other pairs.
  float max_closing_gap = 0.2F;  ///< Radians that are left once the focal length is fitted: the drift of a full turn.
  float max_closing_focal_factor = 1.5F;  ///< More would take two lookalikes for a turn.
  /// A closure may raise the other pairs' median miss by this factor, and by `swing_strain` more if the camera is
  /// swung: parallax lengthens the open pan's focal length, so there the true one strains too.
  float max_closing_strain = 1.2F;
  float swing_strain = 0.3F;
  /// The same for the misses across the travel. Slight parallax spares those, and a wrong focal length does not.
  float max_closing_strain_across = 1.06F;
  /// And by so many pixels more if the focal length is given. That is never quite right, and its error is better spread
  /// out than left at one seam.
  float given_focal_slack_px = 2.5F;

  float min_calibrating_distance = 0.1F;  ///< Shares of the frame. Views that are closer tell nothing of the camera.
  float max_miss_with_lens = 0.95F;       ///< Of the median miss without one. Otherwise the lens is taken as ideal.
};

}  // namespace orrery
