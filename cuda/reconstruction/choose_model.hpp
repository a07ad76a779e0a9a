// Tries richer and poorer models of the camera on a map, and keeps those that its tracks support.
#pragma once

#include "reconstruction/workshop.hpp"

namespace orrery {

/// A rolling shutter, and a fisheye if the model frees the distortion.
void try_shutter_and_fisheye(Reconstruction& map, Workshop& workshop);

/// Those, and a zoom if the model frees the focal length.
void try_richer_lenses(Reconstruction& map, Workshop& workshop);

/// A slide along a flat wall looks like a pan through an endlessly long lens. Whether a pan with this misfit may be
/// one, since `misfit_through` such a lens is as low.
bool may_be_slide(const Reconstruction& pan, float misfit,
                  const std::function<float(const BundleLens&)>& misfit_through);

/// A camera that only turns. `live` is the estimate that tracking ended with.
void try_pan(Reconstruction& map, const Camera& live, Workshop& workshop);

/// A principal point that is not the frame's centre, unless a calibration gives the lens.
void try_crop(Reconstruction& map, Workshop& workshop);

/// With its median focal length in every view.
Reconstruction without_zoom(Reconstruction map);

/// Drops each part of the lens's model that the map fits as well without. If the focal length is such a part, it is
/// held at the guess.
void try_plainer_lenses(Reconstruction& map, Workshop& workshop);

/// Gives the map this lens, and holds it. If its focal length may differ and the tracks say so, the views' zoom tells
/// it.
void adopt_lens(Reconstruction& map, const BundleLens& lens, bool focal_may_differ, Workshop& workshop);

/// For a map whose focal length is held: another, if the tracks plainly ask for it. The search starts at `rival`.
std::optional<float> contradicting_focal(const Reconstruction& map, Reconstruction rival, const ModelOptions& options,
                                         Workshop& workshop);

}  // namespace orrery
