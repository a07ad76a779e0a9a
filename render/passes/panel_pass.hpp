// Draws Dear ImGui's output. Its own Vulkan back end is not used: distributions ship that only as documentation, and
// older ones need a render pass.
#pragma once

#include "gpu/program.hpp"

struct ImDrawData;

namespace orrery::render {

class PanelPass {
 public:
  PanelPass(const Context& context, vk::Format format);

  /// Takes the font of the current ImGui context, unless it has this revision already. Not during a recording.
  void take_font(int revision);
  /// Likewise. It may be null.
  void take_picture(const std::shared_ptr<const PanelPicture>& picture);

  /// The last recording must have finished.
  void record(const Commands& commands, const ImDrawData& data, Size window);

 private:
  const Context& context_;
  Program program_;
  Image font_, picture_;
  std::shared_ptr<const PanelPicture> taken_;
  int font_revision_ = -1;
  Buffer geometry_;  ///< Vertices, then indices.
};

}  // namespace orrery::render
