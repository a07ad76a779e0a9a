// Draws Dear ImGui's output. Its own Vulkan back end is not used: distributions ship that only as documentation, and
// older ones need a render pass.
#pragma once

#include "gpu/program.hpp"

struct ImDrawData;

namespace orrery::render {

class PanelPass {
 public:
  /// Takes the font of the current ImGui context.
  explicit PanelPass(const Context& context);

  /// The last recording must have finished.
  void record(const Commands& commands, const ImDrawData& data, Size window);

 private:
  const Context& context_;
  Program program_;
  Image font_;
  Buffer geometry_;  ///< Vertices, then indices.
};

}  // namespace orrery::render
