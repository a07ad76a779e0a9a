// Draws the camera's trail and its ellipsoids in the window, from the shared buffer.
#pragma once

#include "gpu/program.hpp"
#include "shaders.hpp"

namespace orrery::render {

class TrailPass {
 public:
  TrailPass(const Context& context, vk::Format format)
      : program_(context,
                 {.vertex_shader = shaders::trail_vert(), .fragment_shader = shaders::trail_frag(), .format = format}) {
  }

  /// From the units of the view to clip space.
  static layout::vec2 clip_scale(Size size) {
    constexpr float kFilled = 0.7F;  // The rest is for the ellipsoids.
    const layout::vec2 pixel = clip_size_of_pixel(size);
    const float radius = kFilled / std::max(2 * pixel[0], pixel[1]);
    return {radius * pixel[0], radius * pixel[1]};
  }

  void record(const Commands& commands, const Buffer& frame, const Rect& area, float scale) const {
    if (area.size.empty()) return;
    set_area(commands, area);
    program_.bind(commands);
    program_.bind_buffer(commands, kFrameBinding, frame);
    program_.push(commands, layout::FlatConstants{clip_scale(area.size), {}, clip_size_of_pixel(area.size, scale)});
    commands.draw(layout::kTrailQuads * layout::kVerticesPerQuad, 1, 0, 0);
  }

 private:
  Program program_;
};

}  // namespace orrery::render
