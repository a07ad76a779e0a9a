// Plays a video in a loop by another's time, and decodes each frame while the one before is shown.
#pragma once

#include <memory>
#include <string>

#include "model/model.hpp"

namespace orrery::app {

class VideoPlayer {
 public:
  /// `size` is that of its frames. If `live`, nothing waits for the decoder, and a frame may come late.
  VideoPlayer(std::string path, render::Size size, bool live);
  VideoPlayer(const VideoPlayer&) = delete;
  VideoPlayer& operator=(const VideoPlayer&) = delete;
  ~VideoPlayer();

  /// Null until there is one. A video that fails stays at its last frame, with a warning.
  std::shared_ptr<const render::Texture> frame_at(double seconds);

 private:
  struct Parts;

  std::unique_ptr<Parts> parts_;
};

}  // namespace orrery::app
