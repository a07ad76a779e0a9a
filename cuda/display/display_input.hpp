// What the host sends with each frame that is shown.
#pragma once

#include "display/content_frame.hpp"
#include "display/live_panorama.hpp"

namespace orrery {

enum class FrameWork {
  kTrack,
  kRefresh,  ///< The last frame is shown again. It adds to neither the light, the panorama nor the trail.
  kShow,     ///< A new frame is shown with its content alone.
};

struct DepthInput {
  long number = 0;  ///< Counts the frames, but not their refreshes.
  ViewPoses views;
};

struct DisplayInput {
  DisplaySettings settings;
  LivePanoramaInput panorama;
  DepthInput depth;
  bool anchors_chosen = false;  ///< And not automatic.
  bool solved = false;
  ContentFrame content;  ///< If it is.
};

}  // namespace orrery
