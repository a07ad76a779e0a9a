// Makes the AR view: the content layer, bent as the lens bends the video, over the video.
#pragma once

#include "passes/content_pass.hpp"
#include "shaders.hpp"

namespace orrery::render {

class ComposePass {
 public:
  /// Unless `bent`, the content layer has the frame's size and is laid over it pixel for pixel.
  ComposePass(const Context& context, bool bent)
      : program_(context, {.compute_shader = shaders::compose_comp(), .variant = bent}) {}

  /// `view` has the camera image's size.
  void record(const Commands& commands, const Buffer& frame, const Image& camera, const ContentLayer& content,
              Image& view) const {
    program_.bind(commands);
    program_.bind_buffer(commands, kFrameBinding, frame);
    program_.bind_buffer(commands, kBoundsBinding, content.bounds);
    program_.bind_image(commands, 1, camera);
    program_.bind_image(commands, 2, content.samples);
    program_.fill(commands, view);
  }

 private:
  Program program_;
};

}  // namespace orrery::render
