// Incremental structure from motion: from a seed, views are added on both sides, one at a time.
#pragma once

#include "reconstruction/seed.hpp"
#include "reconstruction/workshop.hpp"

namespace orrery {

/// The shot, with the seed's views and those between them registered.
Reconstruction plant(Reconstruction shot, const Seed& seed, Workshop& workshop);

/// Adds views within `limits`. On each side it stops at the first that does not fit.
void grow(Reconstruction& map, ViewSpan limits, Workshop& workshop);

/// Where the camera only turned for a while, the map may go on with its depths reversed. So if the newest view fits
/// badly, the last few are solved afresh as a seed. Returns whether that was plainly better, and was taken.
bool reseed(Reconstruction& map, int newest, int side, Workshop& workshop);

/// Whether enough of the points that it shares with other views fit its pose.
bool view_fits(const Reconstruction& map, int view, const GrowthOptions& options);

}  // namespace orrery
