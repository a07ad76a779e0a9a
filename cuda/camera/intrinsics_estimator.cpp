#include "camera/intrinsics_estimator.hpp"

#include <algorithm>
#include <array>

#include "exec/decision_log.hpp"

namespace orrery {

IntrinsicsEstimator::IntrinsicsEstimator(const Camera& camera, const CameraUnknowns& unknowns,
                                         const IntrinsicsOptions& options)
    : options_(options), unknowns_(unknowns), camera_(camera), guess_(camera) {
  if (unknowns.focal_deviation == 0) return;
  information_ = 1 / square(unknowns.focal_deviation);
  source_ = FocalSource::kGuess;
}

IntrinsicsEstimator::Verdict IntrinsicsEstimator::take(const PanoramaCalibration& panorama, DecisionLog& log) {
  if (panorama.closed && !camera_travels_ && panorama.camera.fx < options_.max_swing_factor * camera_.fx) {
    if (map_leads_) log.add("camera", "the map no longer leads: the panorama has closed a turn on the spot");
    map_leads_ = false;
    map_overruled_ = true;
  }
  // A target may have appeared since the adjustment began.
  if (map_leads_ || (panorama.fitted && !panorama.closed && !trusts_panorama())) {
    if (panorama.fitted) {
      log.add("camera", "refused the panorama's focal length of ", panorama.camera.fx,
              " px: ", map_leads_ ? "the map leads" : "a target has been seen");
    }
    return Verdict::kRefused;
  }
  if (!panorama.fitted) return Verdict::kNoChange;
  set_camera(panorama.camera, panorama.focal_scale, panorama.closed ? FocalSource::kClosedTurn : FocalSource::kPanorama,
             log);
  if (panorama.closed && estimated())
    information_ = std::max(information_, 1 / square(options_.closed_turn_deviation * scale_));
  return Verdict::kTaken;
}

MapCalibrationRequest IntrinsicsEstimator::map_request() const {
  // A slanted target tells the focal length better than the map.
  if (has_seen_target_ && !in_doubt()) return {{guess_}, map_overruled_, true};
  return {{guess_, unknowns_.focal_deviation, unknowns_.radial && !has_seen_target_}, map_overruled_, has_seen_target_};
}

void IntrinsicsEstimator::take(const MapCalibration& map, DecisionLog& log) {
  const bool wanted = map_request().freedom.calibrates();  // A target may have told it since the job began.
  const bool leads = map.request.map_leads(map.travel);
  if (wanted && leads != map_leads_) {
    log.add("camera", leads ? "the map leads: the camera has travelled further than a pan explains"
                            : "the map no longer leads: a pan explains the camera's travel");
  }
  map_leads_ = leads;
  camera_travels_ = map.travel.now;
  if (!map.camera || !leads) return;
  const Camera& camera = *map.camera;
  const float scale = guess_.fx / camera.fx;
  const auto refuse = [&](const char* cause) {
    log.add("camera", "refused the map's focal length of ", camera.fx, " px: ", cause);
  };
  if (!wanted) return refuse("a target has told it meanwhile");
  if (clamp_focal_scale(scale) != scale) return refuse("it is too far from the first guess");
  if (folds_in_frame(camera)) return refuse("its lens folds within the frame");
  set_camera(camera, scale, FocalSource::kMap, log);
}

void IntrinsicsEstimator::set_camera(const Camera& camera, float scale, FocalSource source, DecisionLog& log) {
  if (estimated() || unknowns_.radial)
    log.add("camera", "took a focal length of ", camera.fx, " px and a k1 of ", camera.lens.k1, " from ",
            describe(source));
  camera_ = camera;
  scale_ = next_scale_ = settled_scale_ = scale;
  if (estimated()) source_ = source;
}

const char* describe(FocalSource source) {
  constexpr std::array kNames{"the calibration",
                              "a guess",
                              "a pan",
                              "the panorama's adjustment",
                              "a closed turn",
                              "a target's perspective",
                              "the map's bundle adjustment"};
  return kNames.at(static_cast<std::size_t>(source));
}

}  // namespace orrery
