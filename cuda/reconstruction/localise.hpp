// Gives every frame its own pose, from its own tracks.
#pragma once

#include "bundle/resect.hpp"
#include "reconstruction/clip_solution.hpp"
#include "reconstruction/workshop.hpp"

namespace orrery {

/// A frame's tracks that are points of the views on either side of it, with their trust. `points` gets the index of
/// each. The frame must lie between the map's first view and its last.
std::vector<Correspondence> match_frame(const Reconstruction& map, Frames frames, int frame, std::vector<int>& points);

/// Resects the frames from the map's first view to its last that have no pose yet.
void localise_frames(const Reconstruction& map, int index, Workshop& workshop,
                     std::vector<std::optional<SolvedFrame>>& solved);

}  // namespace orrery
