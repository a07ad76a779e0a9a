// Turns the rotation's keyframes into panoramas: the one that is saved, and beside the frame loop the one that the
// window shows.
#pragma once

#include <chrono>
#include <future>

#include "orrery/panorama.hpp"
#include "panorama/keyframe_pictures.hpp"
#include "rotation/rotation_map.hpp"

namespace orrery {

/// The rows of a sphere that a stitch has filled.
struct Restitch {
  int top, height;
  Coverage coverage;
};

/// A frame that is no keyframe.
struct LastFrame {
  const std::uint8_t* picture;  ///< As decoded, in device memory.
  Mat3 scene_from_camera;
};

class PanoramaBuilder {
 public:
  /// The stitcher is made when it is first needed.
  PanoramaBuilder(MakeDevice make_device, const FrameFormat& format, const KeyframeStore& keyframes);

  /// `last` is the last frame, if it belongs in the panorama: the end of a pan is seldom a keyframe. No other work may
  /// be under way.
  void blend(const RotationMap& map, const std::optional<LastFrame>& last, const PanoramaOptions& options,
             const WritePanorama& write);

  /// Runs `work`, which may call `blend`, beside the loop and after any restitch.
  std::future<Panorama> start(std::function<Panorama()> work);
  /// For the work that is beside the loop.
  void wait() const;

  static Overview overview(const RotationMap& map);

  /// Whether a restitch may start. After one, it rests for three times as long as that took.
  bool may_restitch() const { return !job_.valid() && Clock::now() >= rest_until_; }
  bool busy() const { return job_.valid(); }
  /// Starts to stitch the map on a sphere in the scene's frame, in device memory. It must not be `busy`.
  void start_restitch(RotationMap map, const ColourImage& sphere);
  /// The restitch, once, if it is done.
  std::optional<Restitch> take_restitch(bool wait);

  void reset();

 private:
  using Clock = std::chrono::steady_clock;

  /// Readies the stitcher, and the pictures of these views.
  std::vector<StitchView> views_of(const RotationMap& map, const std::optional<LastFrame>& last);

  MakeDevice make_device_;
  FrameFormat format_;
  KeyframeStore keyframes_;
  std::unique_ptr<Stitcher> stitcher_;
  std::unique_ptr<KeyframePictures> pictures_;
  std::vector<Thumbnail> thumbnails_;         ///< For each keyframe once it is needed, and then for the last frame.
  Clock::time_point rest_until_;              ///< The job's, while there is one.
  std::future<std::optional<Restitch>> job_;  ///< Last, so that it ends before what it uses.
};

}  // namespace orrery
