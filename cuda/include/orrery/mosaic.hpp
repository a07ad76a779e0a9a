// A mosaic from the frames of a camera that moves over a plane.
#pragma once

#include "orrery/photo_set.hpp"

namespace orrery {

/// It follows the frames, and keeps those that show something new. They are stitched as a PhotoSet.
class Mosaic {
 public:
  struct Stitched {
    PhotoGroup keyframes;
    int left_out;  ///< Keyframes that could not be joined to those.
  };
  /// Stitches the keyframes that there were when it was made, on any thread. It may outlive the mosaic. Nothing if
  /// there are none.
  using Stitch = std::function<std::optional<Stitched>(const PanoramaOptions&, const WritePanorama&)>;

  /// Gives a frame as RGBA.
  using ReadFrame = std::function<std::vector<std::uint32_t>()>;

  /// The motion is taken to be `kFlat`. Each side is from `kMinImageSide` to `kMaxImageSide`.
  Mosaic(PhotoSetOptions options, int width, int height);
  Mosaic(Mosaic&& other) noexcept;
  Mosaic& operator=(Mosaic&& other) noexcept;
  ~Mosaic();

  /// For each frame in turn. While the camera is slow, only every few are read.
  void add_frame(const ReadFrame& read);
  /// The last frame that was read becomes a keyframe too, if it shows much that is new. A `last` always does, so that
  /// the mosaic reaches as far as the camera went.
  Stitch stitch(const ReadFrame& last = nullptr);
  /// It changes whenever a new `stitch` would show more.
  int revision() const;
  /// It has `kMaxPhotos` keyframes, and takes no more.
  bool full() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace orrery
