// Where one frame shows the picture around an anchor. Like a track, it stays true whatever is later learnt.
#pragma once

#include "reconstruction/track_point.hpp"

namespace orrery {

struct PatchSighting {
  MovingPoint centre;
  Mat2 shape;  ///< Pixels of the frame, for each of the patch.
};

}  // namespace orrery
