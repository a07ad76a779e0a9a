// The same adjustment by Ceres: the benchmark's peer, and the tests' oracle. It shares no code with ours.
#pragma once

#include "bundle/bundle_adjuster.hpp"

namespace orrery::app {

struct CeresRun {
  AdjustmentSummary summary;
  double ms;  ///< Of the solve, without the building of its problem.
};

/// For free positions, no zoom, and a lens with k1 and k2 alone, whose focal length and two terms are all free. Every
/// observation must have the same weight and reach. The bundle is not changed.
CeresRun adjust_by_ceres(const Bundle& bundle, const AdjustmentOptions& options, int threads);

}  // namespace orrery::app
