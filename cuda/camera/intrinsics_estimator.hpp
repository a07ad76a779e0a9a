// The one place where the focal length and the lens are decided.
//
// Four stages measure them, and send what they found to a `take` function here. In rising order of trust:
//
// - A pan: in every frame, while no target is in view and the map does not lead.
// - The panorama's adjustment: until a target has been seen, or once its turn is closed. Never while the map leads.
// - The map's bundle adjustment: once the camera has travelled. After a target, only while the estimate is in doubt.
// - A target's perspective: in every frame that shows one at a slant.
#pragma once

#include <optional>

#include "camera/focal_scale.hpp"
#include "orrery/tracking_result.hpp"

namespace orrery {

class DecisionLog;

/// What of the camera was not given.
struct CameraUnknowns {
  float focal_deviation = 0;  ///< Relative, of the first guess. Zero if the focal length is known.
  bool radial = false;        ///< k1 and k2, of a lens that has no other terms.
};

/// Deviations and steps are relative to the focal length.
struct IntrinsicsOptions {
  /// Above this deviation the focal length is in doubt: a face-on target cannot tell it, so the map must.
  float doubtful_deviation = 0.02F;
  /// A target's step up to this size is taken from the next frame on, whose patches then still lie where they are
  /// expected. A larger one is taken at once, and the frame's patches are moved.
  float max_target_step = 0.04F;
  float min_target_deviation = 0.004F;  ///< Targets bring it no lower, so that later views can still correct it.
  float closed_turn_deviation = 5e-4F;  ///< A full turn is a lever of 2 pi on the focal length.
  /// A closed turn overrules the map only if it lengthens the focal length by less than this factor. A swing at arm's
  /// length does that much; more is a walk in a circle.
  float max_swing_factor = 1.2F;
};

/// What one frame's targets say of the relative change of the focal length: `pull` over `information` is the best.
struct TargetCalibration {
  float information = 0, pull = 0;
};

/// What an adjustment of the rotation's keyframes found.
struct PanoramaCalibration {
  Camera camera;
  float focal_scale;
  bool fitted;  ///< Or else the camera is the one that it started from.
  bool closed;  ///< A full turn has met its start.
};

/// What a bundle adjustment may change of the camera.
struct CameraFreedom {
  Camera guess;
  float focal_deviation = 0;  ///< Relative, about the guess. Zero holds the focal length.
  bool radial = false;        ///< k1 and k2.

  bool calibrates() const { return focal_deviation > 0 || radial; }
};

struct CameraTravel {
  bool now = false;         ///< The camera has moved further than a pan explains.
  bool told_focal = false;  ///< It once did, and turned enough meanwhile to tell the focal length.
};

/// What the estimator asks of one job of the local mapper.
struct MapCalibrationRequest {
  CameraFreedom freedom;
  bool overruled = false;  ///< A closed turn has overruled the map.
  bool shared = false;     ///< A target has been seen, so the map must use the estimator's camera.

  /// Whether the map tells the camera better than the panorama. Not while the camera stays: the radius of a swing can
  /// make up for a wrong focal length. But a walk along a curve can pass for a swing, and the panorama's focal length
  /// would bend a sound map. So a map that has measured it yields only to a closed turn.
  bool map_leads(const CameraTravel& travel) const { return travel.now || (travel.told_focal && !overruled); }
};

/// What that job found.
struct MapCalibration {
  MapCalibrationRequest request;
  CameraTravel travel;
  std::optional<Camera> camera;  ///< If it has one of its own that the estimator does not know.
};

/// A plain value. Within a frame it is on the device, and between frames on the host.
class IntrinsicsEstimator {
 public:
  enum class Verdict { kNoChange, kTaken, kRefused };

  IntrinsicsEstimator() = default;
  IntrinsicsEstimator(const Camera& camera, const CameraUnknowns& unknowns, const IntrinsicsOptions& options);

  ORRERY_HD const Camera& camera() const { return camera_; }
  /// Of that camera, against the first guess.
  ORRERY_HD float focal_scale() const { return scale_; }
  /// A camera at rest, or a target that is face-on, leaves the guess as it was.
  ORRERY_HD FocalSource source() const {
    const bool per_frame = source_ == FocalSource::kPan || source_ == FocalSource::kTarget;
    return per_frame && in_doubt() && std::abs(scale_ - 1) < 1e-3F ? FocalSource::kGuess : source_;
  }
  ORRERY_HD const CameraUnknowns& unknowns() const { return unknowns_; }
  ORRERY_HD const IntrinsicsOptions& options() const { return options_; }
  ORRERY_HD bool estimated() const { return information_ > 0; }
  ORRERY_HD float relative_information() const { return information_ * square(scale_); }
  ORRERY_HD float relative_deviation() const { return estimated() ? 1 / std::sqrt(relative_information()) : 0; }
  ORRERY_HD bool in_doubt() const {
    return estimated() && relative_information() < 1 / square(options_.doubtful_deviation);
  }
  /// A target changed the focal length by more than `max_target_step` in this frame.
  ORRERY_HD bool jumped() const { return jumped_; }
  /// As the last `MapCalibration` said.
  ORRERY_HD bool map_leads() const { return map_leads_; }
  ORRERY_HD bool camera_travels() const { return camera_travels_; }

  /// Takes up the step that the last frame's targets suggested.
  ORRERY_HD void begin_frame() {
    set_scale(next_scale_);
    jumped_ = false;
  }

  /// Before any pose of the frame is fitted: a target needs a focal length that is `ratio` times as long.
  ORRERY_HD void take_target_jump(float ratio) {
    set_scale(scale_ / ratio);
    settled_scale_ = scale_;
    jumped_ = true;
    source_ = FocalSource::kTarget;
  }

  /// At the end of each frame that shows a target.
  ORRERY_HD void take(const TargetCalibration& targets) {
    has_seen_target_ = true;
    if (!estimated()) return;
    settled_scale_ = scale_;
    if (targets.information == 0) return;
    const float most = options_.max_target_step;
    const float known = relative_information();
    const float step = targets.pull / (known + targets.information);
    settled_scale_ = next_scale_ = scale_ / (1 + clamp(step, -most, most));
    if (std::abs(step) < most && known < 1 / square(options_.min_target_deviation))
      information_ = (known + targets.information) / square(scale_);
    source_ = FocalSource::kTarget;
  }

  /// For the fit of a frame's rotation, against the camera in use. Before a target the camera tends to move, which
  /// would mislead that fit.
  ORRERY_HD FocalScalePrior pan_prior(bool target_in_view) const {
    if (!estimated() || map_leads_ || target_in_view) return {1, 0};
    return {settled_scale_ / scale_, 1 / (std::sqrt(information_) * scale_)};
  }

  /// The result of such a fit, against the first guess. The next frame's replaces it,
  ORRERY_HD void take_pan(float focal_scale) {
    set_scale(focal_scale);
    // It only refines what the panorama found.
    if (source_ != FocalSource::kPanorama && source_ != FocalSource::kClosedTurn) source_ = FocalSource::kPan;
  }

  /// unless the frame becomes a keyframe. `information` is that of its matches alone.
  ORRERY_HD void keep_pan(float information) {
    settled_scale_ = scale_;
    information_ += information / square(scale_);
  }

  /// Whether an adjustment of the panorama should fit the camera even though its turn is open.
  bool trusts_panorama() const { return !has_seen_target_ && !map_leads_; }
  /// If it is refused, the panorama must take up this camera.
  Verdict take(const PanoramaCalibration& panorama, DecisionLog& log);

  MapCalibrationRequest map_request() const;
  void take(const MapCalibration& map, DecisionLog& log);

 private:
  ORRERY_HD void set_scale(float scale) {
    camera_ = with_focal_scale(camera_, clamp_focal_scale(scale) / scale_);
    next_scale_ = scale_ = clamp_focal_scale(scale);
    camera_.fx = guess_.fx / scale_;
    camera_.fy = guess_.fy / scale_;
  }

  void set_camera(const Camera& camera, float scale, FocalSource source, DecisionLog& log);

  IntrinsicsOptions options_;
  CameraUnknowns unknowns_;
  Camera camera_;
  Camera guess_;
  float scale_ = 1;
  float next_scale_ = 1;     ///< For the next frame.
  float settled_scale_ = 1;  ///< From the measurements that are complete,
  float information_ = 0;    ///< and their information. Zero if the focal length is given.
  FocalSource source_ = FocalSource::kGiven;
  bool jumped_ = false;
  bool has_seen_target_ = false, camera_travels_ = false, map_leads_ = false, map_overruled_ = false;
};

/// As in "the focal length comes from ...".
const char* describe(FocalSource source);

}  // namespace orrery
