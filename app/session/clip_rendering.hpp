// The second pass over a file: it draws the frames by their final solution.
#pragma once

#include <functional>

#include "outputs/outputs.hpp"
#include "session/contents.hpp"
#include "session/engine.hpp"
#include "session/solved_clip.hpp"

namespace orrery::app {

/// A copy can go to another thread.
struct ClipRendering {
  RunOptions options;
  Setup setup;
  std::vector<PlacedModel> models;
  bool shadows, occlusion;
  std::size_t first = 0, last = SIZE_MAX;  ///< Frames.

  /// Gives them to `outputs`, and finishes those. `goes_on` hears the share that is done, and may end it early. With an
  /// engine that came `before`, it draws on that one's device. Returns the number of frames.
  std::size_t run(const SolvedClip& clip, Outputs& outputs, const std::function<bool(float)>& goes_on,
                  const Engine* before = nullptr) const;
};

}  // namespace orrery::app
