// All that the exports are made from.
#pragma once

#include "media/source.hpp"
#include "outputs/journal.hpp"
#include "session/contents.hpp"

namespace orrery::app {

/// What the user has chosen. A copy can go to another thread.
struct ShotSetup {
  std::string file;  ///< Of the source, if that is a clip.
  SourceInfo source;
  std::function<std::unique_ptr<Source>()> reopen;  ///< Empty unless it is one.
  std::vector<PlacedModel> models;
  DisplayOptions display;
  WorldMarks world;
  ColmapOptions colmap;
};

struct Shot {
  const ShotSetup& setup;
  const Journal& journal;
  const Solution& solution;  ///< In the world that was chosen.
};

}  // namespace orrery::app
