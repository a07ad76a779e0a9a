// Draws the shared buffer's segments over the AR view in the window. Their number is read from that buffer too.
#pragma once

#include "gpu/program.hpp"
#include "renderer.hpp"
#include "shaders.hpp"

namespace orrery::render {

class MarkerPass {
 public:
  MarkerPass(const Context& context, vk::Format format)
      : program_(
            context,
            {.vertex_shader = shaders::marker_vert(), .fragment_shader = shaders::marker_frag(), .format = format}) {}

  void record(const Commands& commands, const Buffer& frame, Size source, const WindowDrawing& window) const {
    const Rect& area = window.view;
    if (area.size.empty()) return;
    const float side = window.mirrored ? -1 : 1;
    const layout::vec2 scale = clip_size_of_pixel(source);
    const layout::vec2 pixel = clip_size_of_pixel(area.size, window.scale);
    set_area(commands, area);
    program_.bind(commands);
    program_.bind_buffer(commands, kFrameBinding, frame);
    program_.push(commands, layout::FlatConstants{{side * scale[0], scale[1]},
                                                  {side * (scale[0] / 2 - 1), scale[1] / 2 - 1},
                                                  {side * pixel[0], pixel[1]}});
    commands.drawIndirect(*frame.handle, offsetof(layout::SharedFrame, draw_segments), 1, 0);
  }

 private:
  Program program_;
};

}  // namespace orrery::render
