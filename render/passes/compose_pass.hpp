// Makes the AR view: the shadows and the content layer, bent as the lens bends the video, over the video.
#pragma once

#include "passes/content_pass.hpp"
#include "shaders.hpp"

namespace orrery::render {

class ComposePass {
 public:
  /// Unless `bent`, the content layer has the frame's size and is laid over it pixel for pixel.
  ComposePass(const Context& context, bool bent, std::size_t targets)
      : program_(context, {.compute_shader = shaders::compose_comp(),
                           .variant = 2 * static_cast<std::uint32_t>(targets) + (bent ? 1 : 0)}) {}

  /// `view` has the camera image's size. Most of it is only a copy.
  void record(const Commands& commands, const Buffer& frame, Image& camera, const ContentLayer& content,
              Image& view) const {
    const vk::ImageLayout sampled = camera.layout;
    view.transition(commands, vk::ImageLayout::eTransferDstOptimal);
    copy_image(commands, camera, *view.handle, view.size);
    camera.transition(commands, sampled);
    program_.bind(commands);
    program_.bind_buffer(commands, kFrameBinding, frame);
    program_.bind_buffer(commands, kBoundsBinding, content.bounds);
    program_.bind_uniforms<layout::ContentBounds>(commands, layout::kFactsBinding, content.bounds);
    program_.bind_image(commands, 0, camera);
    program_.bind_image(commands, 1, content.samples);
    program_.bind_image(commands, 2, content.shadows);
    program_.bind_output(commands, view);
    commands.dispatchIndirect(*content.bounds.handle, offsetof(layout::ContentBounds, view_groups));
  }

 private:
  Program program_;
};

}  // namespace orrery::render
