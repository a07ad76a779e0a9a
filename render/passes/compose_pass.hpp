// Makes the AR view: the content layer, bent as the lens bends the video, over the video.
#pragma once

#include "gpu/program.hpp"
#include "layout.h"
#include "shaders.hpp"

namespace orrery::render {

class ComposePass {
 public:
  explicit ComposePass(const Context& context)
      : program_(
            context,
            {.vertex_shader = shaders::compose_vert(), .fragment_shader = shaders::compose_frag(), .blend = false}) {}

  /// `view` has the camera image's size.
  void record(const Commands& commands, const Buffer& frame, const Image& camera, const Image& content,
              Image& view) const {
    begin_rendering(commands, view.size, attach(commands, view, std::nullopt));
    program_.bind(commands);
    program_.bind_frame(commands, frame);
    program_.bind_image(commands, 1, camera);
    program_.bind_image(commands, 2, content);
    commands.draw((layout::kLensColumns - 1) * (layout::kLensRows - 1) * layout::kVerticesPerQuad, 1, 0, 0);
    commands.endRendering();
  }

 private:
  Program program_;
};

}  // namespace orrery::render
