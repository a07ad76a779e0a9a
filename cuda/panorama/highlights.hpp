// How bright the scene is where every view of it is clipped.
#pragma once

#include "panorama/layers.hpp"

namespace orrery {

/// For each cell of the grid, the levels that stand for a clipped colour. They run on smoothly from the measured ones
/// around, are never less than the views tell, and far from any measurement are `white`. Since all views share them, no
/// seam shows in what is clipped. The layers' clipped colours are set to them.
std::vector<Vec3> find_ceilings(std::vector<Layer>& layers, const SeamGrid& grid, float white);

}  // namespace orrery
