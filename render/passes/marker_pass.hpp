// Draws the shared buffer's segments over the AR view in the window. Their number is read from that buffer too.
#pragma once

#include "gpu/program.hpp"
#include "layout.h"
#include "shaders.hpp"

namespace orrery::render {

class MarkerPass {
 public:
  explicit MarkerPass(const Context& context)
      : program_(context, {.vertex_shader = shaders::marker_vert(), .fragment_shader = shaders::marker_frag()}) {}

  void record(const Commands& commands, const Buffer& frame, Size source, const Rect& area) const {
    if (area.size.empty()) return;
    const layout::vec2 scale = clip_size_of_pixel(source);
    set_area(commands, area);
    program_.bind(commands);
    program_.bind_buffer(commands, kFrameBinding, frame);
    program_.push(commands,
                  layout::FlatConstants{scale, {scale[0] / 2 - 1, scale[1] / 2 - 1}, clip_size_of_pixel(area.size)});
    commands.drawIndirect(*frame.handle, offsetof(layout::SharedFrame, draw_segments), 1, 0);
  }

 private:
  Program program_;
};

}  // namespace orrery::render
