// The final solve: structure from motion on all of a clip's tracks.
#pragma once

#include "camera/intrinsics_estimator.hpp"
#include "reconstruction/clip_solution.hpp"
#include "reconstruction/workshop.hpp"

namespace orrery {

struct ClipPrior {
  Camera camera;  ///< As given, or the first guess.
  CameraUnknowns unknowns;
  Camera live;                     ///< As the live estimate ended. It is one start among several.
  std::vector<BundlePoint> known;  ///< Of a saved map: the first tracks, held. A map that sees them is in their frame.

  CameraModel model() const { return {camera.fx, unknowns.focal_deviation, unknowns.radial ? 2 : 0}; }
};

/// A `target` has been fitted with a lens of its own. Of that and the scene's, the one that suits both better is kept.
ClipSolution solve_clip(const ClipPrior& prior, std::optional<Reconstruction> target, Workshop& workshop);

}  // namespace orrery
