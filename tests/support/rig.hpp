// A tracker with a simulated camera in front of it.
#pragma once

#include <cstring>
#include "camera/calibrations.hpp"
#include "support/backends.hpp"
#include "support/scenes.hpp"
#include "system/pipeline.hpp"

namespace orrery::test {

inline Target as_target(const app::Picture& picture) {
  return {"poster", picture.width, picture.height, picture.rgba, kPosterWidth};
}

struct RigConfig : TrackerOptions {
  std::vector<Target> targets;
  Tuning tuning;
  int panorama_width = 1024;

  /// From this first guess.
  void estimate_camera(const Camera& guess = small_camera()) { camera = {to_calibration(guess), 0.3F, true}; }
};

inline RigConfig config_for(const Camera& camera, std::vector<Target> targets = {}) {
  return {{.format = {camera.width, camera.height},
           .camera = CameraPrior{to_calibration(camera)},
           .mode = TrackingMode::kRotation},
          std::move(targets)};
}

/// A result, and the state that it was made from.
struct Tracked : TrackingResult {
  FrameState inner;

  bool skipped() const { return inner.plan.skipped; }
};

/// The frames come 30 a second.
inline long frame_of(const TimedPose& pose) { return std::lround(30 * pose.time); }

class Rig {
 public:
  /// `truth` is the camera that films; the tracker may be told of another.
  Rig(const Camera& truth, const RigConfig& config)
      : panorama_width(config.panorama_width),
        truth_(truth),
        tracker_(Pipeline::wrap(std::make_unique<Pipeline>(config, make_device, config.tuning))),
        frame_(tracker_.allocate_frame()) {
    for (const Target& target : config.targets) tracker_.add_target(target);
  }

  /// A chessboard is not searched for: `board_corners` are those of the first target.
  Tracked show(const app::Picture& picture, const std::vector<Vec2>& board_corners = {}) {
    std::memcpy(frame_.get(), picture.rgba.data(), picture.rgba.size() * sizeof(Rgba));
    const Frame frame{frame_.get(), frames_++ / 30.0};
    pipeline().search_markers(frame);
    pipeline().submit(frame, {board_corners});
    return {tracker_.wait(), pipeline().state()};
  }

  Tracked show(app::Film& film, const Rigid& world_from_camera) {
    return show(photograph(film, truth_, world_from_camera));
  }

  /// Its time passes, and the tracker does not get it.
  void drop_frame() { ++frames_; }

  Tracker& tracker() { return tracker_; }
  Pipeline& pipeline() { return Pipeline::of(tracker_); }
  std::vector<TimedPose> final_poses() { return tracker_.solve().poses; }
  Calibration final_camera() { return tracker_.solve(SolveFor::kCamera).camera; }

  int panorama_width;

 private:
  Camera truth_;
  Tracker tracker_;
  std::shared_ptr<std::uint8_t> frame_;
  int frames_ = 0;
};

}  // namespace orrery::test
