// Joins tracks that were broken, places that the camera returned to, and maps that meet.
#pragma once

#include "reconstruction/workshop.hpp"

namespace orrery {

/// Joins the points that are parts of one track, and ties the views that show a known place to it. If they do not
/// agree, the path between them has drifted, and that loop is closed if the rest of the map allows it.
void join_tracks(Reconstruction& map, Workshop& workshop);

/// Adds the other map's views and points, if the two share a place and agree on it. They must have one lens.
bool merge_maps(Reconstruction& map, const Reconstruction& other, Workshop& workshop);

}  // namespace orrery
