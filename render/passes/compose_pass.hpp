// Makes the AR view: the shadows and the content layer, bent as the lens bends the video, over the video.
#pragma once

#include "passes/content_pass.hpp"
#include "shaders.hpp"

namespace orrery::render {

class ComposePass {
 public:
  /// Unless `bent`, the content layer has the frame's size and is laid over it pixel for pixel.
  ComposePass(const Context& context, bool bent, std::size_t targets)
      : copies_(context.is_cpu()),
        program_(context, {.compute_shader = shaders::compose_comp(),
                           .variant = 4 * static_cast<std::uint32_t>(targets) + (copies_ ? 2 : 0) + (bent ? 1 : 0)}) {}

  /// `view` has the camera image's size.
  void record(const Commands& commands, Slot& slot, const ContentLayer& content, Image& view) const {
    Image& camera = slot.camera.image;
    if (copies_) {
      const vk::ImageLayout sampled = camera.layout;
      view.transition(commands, vk::ImageLayout::eTransferDstOptimal);
      copy_image(commands, camera, *view.handle, view.size);
      camera.transition(commands, sampled);
    }
    program_.bind(commands);
    program_.bind_buffer(commands, kFrameBinding, slot.frame);
    program_.bind_buffer(commands, kBoundsBinding, content.bounds);
    program_.bind_uniforms<layout::ContentBounds>(commands, layout::kFactsBinding, content.bounds);
    program_.bind_image(commands, 0, camera);
    program_.bind_image(commands, 1, content.samples);
    program_.bind_image(commands, 2, content.shadows);
    program_.bind_image(commands, 3, content.heights);
    program_.bind_image(commands, 4, slot.depth.image);
    if (!copies_) return program_.fill(commands, view);
    program_.bind_output(commands, view);
    commands.dispatchIndirect(*content.bounds.handle, offsetof(layout::ContentBounds, view_groups));
  }

 private:
  /// What content cannot touch is copied, and the shader runs on the rest. On an H100 the copy is far the slower.
  bool copies_;
  Program program_;
};

}  // namespace orrery::render
