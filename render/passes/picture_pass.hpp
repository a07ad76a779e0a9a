// Draws an image into a rectangle of the window.
#pragma once

#include "gpu/program.hpp"
#include "layout.h"
#include "shaders.hpp"

namespace orrery::render {

class PicturePass {
 public:
  explicit PicturePass(const Context& context)
      : program_(context, {.vertex_shader = shaders::picture_vert(), .fragment_shader = shaders::picture_frag()}) {}

  void record(const Commands& commands, const Image& image, const Rect& area) const {
    if (area.size.empty() || image.size.empty()) return;
    set_area(commands, area);
    program_.bind(commands);
    program_.bind_image(commands, 1, image);
    commands.draw(layout::kVerticesPerQuad, 1, 0, 0);
  }

 private:
  Program program_;
};

}  // namespace orrery::render
