#pragma once

namespace orrery {

/// When a target counts as seen, and when it is searched for. "Present" is the share of its picture's contrast in view
/// that the frame shows too.
struct TargetOptions {
  // A patch agrees with an alignment if both hold.
  float min_correlation = 0.7F;     ///< With its drawing. Other pictures seldom reach it, and blurred views still do.
  float max_patch_distance = 0.7F;  ///< From the fit, in the pixels of its pyramid level.

  /// Chance can make a few patches agree, so this many must, and one more for each `tried_per_agreeing` that were
  /// tried.
  int min_agreeing = 5;
  int tried_per_agreeing = 6;
  /// Chance gives PnP-RANSAC nearly as many. With fewer, a cluster of matches is tried.
  float min_detection_inliers = 8;
  float min_mirrored_inliers = 20;  ///< No patches vouch for a mirror image, so it needs more.

  float max_corner_deviation_px = 3;  ///< More means that too little of the target is in view.
  /// Of a target that was not seen lately. Another picture may share a part with it, such as a banner.
  float min_present_when_new = 0.4F;
  /// Nor may more of its patches show something else: they correlate less than blur, slant or noise would make them.
  float max_unlike_when_new = 0.3F;
  float unlike_correlation = 0.45F;
  float present_lead_to_move = 0.03F;   ///< A detection elsewhere must show so much more than what was followed.
  float present_lead_of_rival = 0.05F;  ///< Of two targets on one spot, the one with so much more is the one there.

  // A repeating picture matches itself a period further on. It counts only if the first holds, or it kept the second.
  float present_when_whole = 0.96F;  ///< A slip would lose a strip at one edge.
  float max_repeating_shift_px = 8;  ///< From its prediction.

  // A followed target is searched for too, since it may have slipped or been swapped, unless both hold.
  float present_when_sure = 0.85F;
  float max_present_drop = 0.04F;  ///< Since the last frame.
  /// A hand may cover a part for long. So after this many frames without a drop, only one in so many is searched.
  int frames_per_search = 4;
  int frames_of_patience = 15;  ///< A lost target is still tried at its last place, which bridges a blur or a hand.

  /// A chi-square, summed over the frames, for the other pose that shows a plane nearly the same. With less, noise
  /// would flip the target to and fro.
  float min_twin_evidence = 25;

  float max_focal_deviation = 0.1F;  ///< Relative. A view that tells it less surely is face-on, and is not asked.
  float focal_weight = 0.02F;        ///< Of one frame's information: frames that follow each other repeat their errors.
};

}  // namespace orrery
