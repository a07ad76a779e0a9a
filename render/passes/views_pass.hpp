// Lays the AR view and the panorama into the window.
#pragma once

#include "gpu/program.hpp"
#include "gpu/slot_ring.hpp"
#include "shaders.hpp"

namespace orrery::render {

class ViewsPass {
 public:
  ViewsPass(const Context& context, vk::Format format)
      : opaque_(context, options(format, Blend::kReplace)),
        blended_(context, options(format, Blend::kOver)),
        depth_(context, options(format, Blend::kReplace, shaders::depth_frag())) {}

  void record_view(const Commands& commands, const Image& view, const Rect& area, bool mirrored) const {
    draw(commands, opaque_, view, area, whole(mirrored));
  }

  void record_depth(const Commands& commands, const Slot& slot, const Rect& area, bool mirrored) const {
    depth_.bind_buffer(commands, kFrameBinding, slot.frame);
    depth_.bind_image(commands, 1, slot.depth.image);
    draw(commands, depth_, slot.camera.image, area, whole(mirrored));
  }

  /// Only the top left `used` of the image.
  void record_panorama(const Commands& commands, const Image& panorama, Size used, const Rect& area) const {
    if (used.empty()) return;
    // Enlarged, it must stop short of the texels that were not written.
    const float inset = used == area.size ? 0 : 0.5F;
    const auto share = [&](int part, int whole) {
      return (static_cast<float>(part) - inset) / static_cast<float>(whole);
    };
    draw(commands, blended_, panorama, area,
         {{share(used.width, panorama.size.width), share(used.height, panorama.size.height)}, {}, {}});
  }

 private:
  static layout::FlatConstants whole(bool mirrored) {
    return {{mirrored ? -1.0F : 1.0F, 1}, {mirrored ? 1.0F : 0.0F, 0}, {}};
  }

  static ProgramOptions options(vk::Format format, Blend blend,
                                std::span<const std::byte> shader = shaders::view_frag()) {
    return {.vertex_shader = shaders::view_vert(), .fragment_shader = shader, .format = format, .blend = blend};
  }

  static void draw(const Commands& commands, const Program& program, const Image& image, const Rect& area,
                   const layout::FlatConstants& part) {
    if (area.size.empty()) return;
    set_area(commands, area);
    program.bind(commands);
    program.bind_image(commands, 0, image);
    program.push(commands, part);
    commands.draw(layout::kVerticesPerQuad, 1, 0, 0);
  }

  Program opaque_, blended_, depth_;
};

}  // namespace orrery::render
