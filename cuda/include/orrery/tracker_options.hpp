// What is fixed for the life of a tracker.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "orrery/calibration.hpp"
#include "orrery/frame.hpp"
#include "orrery/saved_map.hpp"

namespace orrery {

/// What is known of the camera beforehand. With only its calibration set, all of it is.
struct CameraPrior {
  Calibration calibration;  ///< Of the frames' size.
  /// Of the focal length, relative: about 0.05 for a photo's EXIF tag. Above zero, the focal length is estimated.
  float focal_deviation = 0;
  bool estimate_distortion = false;  ///< k1 and k2, of a lens that has no other terms.

  /// A usual webcam's or phone's 65 degrees along the longer side, to 30%, and any radial distortion.
  static CameraPrior unknown(int width, int height);
};

/// Targets are tracked in every mode.
enum class TrackingMode {
  kSlam,      ///< Also the camera's rotation, and its position against a map of 3D points.
  kRotation,  ///< Also the camera's rotation, which is all that a panorama needs.
  kTargets,   ///< Nothing else.
};

enum class BackendKind {
  kAuto,  ///< CUDA, if there is a usable card.
  kCuda,  ///< Never falls back.
  kCpu,
};

/// Something that the tracker decided, and why. The words are for people, and may change.
struct Decision {
  long frame;         ///< The last that was tracked, counted from zero.
  std::string stage;  ///< `pose`, `target`, `camera`, `rotation`, `slam`, `keyframe`, `mapping`, `loop` or `solve`.
  std::string text;
};

struct TrackerOptions {
  FrameFormat format;
  std::optional<CameraPrior> camera;  ///< By default, `CameraPrior::unknown`.
  TrackingMode mode = TrackingMode::kSlam;
  BackendKind backend = BackendKind::kAuto;
  float max_error_px = 4;  ///< RANSAC's inlier threshold: four times a typical detector's noise.
  std::uint64_t seed = 0;  ///< The same frames, options and back end give the same results, unless they are `live`.
  /// Frames do not wait, so neither does the tracker: it takes the results of mapping when they are ready. Otherwise
  /// it takes them at fixed frames, and waits for them if it must.
  bool live = false;
  /// How many, if the frames are separate photos. Each is then matched against all earlier ones.
  std::optional<std::size_t> photos;
  /// For targets that may never show. Pictures are then searched for only in every sixth frame, once the map has depth
  /// without any, or once they have been gone for 30 frames while the camera is tracked. A search costs more than all
  /// of SLAM. Nor are they searched for at grazing angles, or in a mirror.
  bool search_lazily = false;
  /// Keeps each frame's tracks: about 10 kB, and less and less once they come to 256 MiB. Without them, a `Solution`
  /// has only the live camera.
  bool keep_history = true;
  /// Called on the thread that calls the tracker, which it must not call itself. It changes no result.
  std::function<void(const Decision&)> on_decision;
  /// Hears, in the same way, what share of a `solve` is done. Once it returns false, all that only refines is left out.
  std::function<bool(float)> on_progress;
  /// Empty, or a byte for each pixel, row by row. No corner is found, and no track followed, where that is zero.
  std::vector<std::uint8_t> mask;

  /// Without a target, and until another is placed, anchor 0 is put on the floor, or else on whatever is in view.
  bool automatic_anchor = false;
  /// Anchors need the map in every frame, which is otherwise skipped while a target is followed.
  bool expects_anchors = false;
  /// To start from, in `kSlam`. Its frame is the world, which no target then becomes, and its anchors are there from
  /// the start. Until its room is recognised, poses are in another frame of reference.
  std::shared_ptr<const SavedMap> saved_map;

  /// Throws std::invalid_argument, naming the cause. A tracker calls it.
  void validate() const;
};

}  // namespace orrery
