// A mosaic from the frames of a camera that moves over a plane.
#pragma once

#include "orrery/photo_set.hpp"

namespace orrery {

/// It follows the frames, and keeps those that show something new. They are stitched as a PhotoSet.
class Mosaic {
 public:
  /// Stitches the keyframes that there were when it was made, on any thread. It may outlive the mosaic. Returns how
  /// many of them could not be joined to the rest, or nothing if there are none at all.
  using Stitch = std::function<std::optional<int>(const PanoramaOptions&, const WritePanorama&)>;

  /// The motion is taken to be `kFlat`. Each side is from `kMinImageSide` to `kMaxImageSide`.
  Mosaic(PhotoSetOptions options, int width, int height);
  Mosaic(Mosaic&& other) noexcept;
  Mosaic& operator=(Mosaic&& other) noexcept;
  ~Mosaic();

  /// For each frame in turn. While the camera is slow, only every few are read, as RGBA.
  void add_frame(const std::function<std::vector<std::uint32_t>()>& read);
  /// The last frame that was read becomes a keyframe too, if it shows anything new.
  Stitch stitch();
  /// It changes whenever a new `stitch` would show more.
  int revision() const;
  /// It has `kMaxPhotos` keyframes, and takes no more.
  bool full() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace orrery
