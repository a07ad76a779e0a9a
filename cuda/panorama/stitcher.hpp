// Makes one picture of several views: evens out their light, finds the seams, and blends across them.
#pragma once

#include <memory>

#include "features/frame_format.hpp"
#include "math/image.hpp"
#include "panorama/plan.hpp"

namespace orrery {

struct StitchSource {
  const std::uint8_t* picture;  ///< As decoded, in device memory.
  Mat3 scene_from_camera;
  int slot;  ///< Its thumbnail is kept under this number, until `forget`.
};

/// Averaging the views that match takes several times as long as the rest of a drawing.
enum class Noise { kKeep, kAverage };

/// It has an executor of its own, so that it can work beside the frame. Its memory does not grow with the panorama.
class Stitcher {
 public:
  Stitcher() = default;
  Stitcher(const Stitcher&) = delete;
  Stitcher& operator=(const Stitcher&) = delete;
  virtual ~Stitcher() = default;

  /// `sources` is not empty. Their pictures must stay until the last `draw`.
  virtual Coverage prepare(const Camera& camera, const std::vector<StitchSource>& sources,
                           const Mat3& panorama_from_scene) = 0;
  /// The plan is for the same sources. `pixels` has the size of its range, on the host or on the device.
  virtual void draw(const PanoramaPlan& plan, Noise noise, Rgba* pixels) = 0;
  virtual void forget(int slot) = 0;
};

/// Defined in basic_stitcher.hpp, and compiled once for each executor.
template <class Executor>
std::unique_ptr<Stitcher> make_stitcher(const FrameFormat& format, int slots);

}  // namespace orrery
