// Made-up bundles, for the benchmark and the tests.
#pragma once

#include "bundle/bundle.hpp"

namespace orrery::app {

/// A walk along a winding path, looking ahead and to the side, whose views are as far apart as a solve's.
struct WalkRecipe {
  int views = 50;
  int points_per_view = 400;  ///< About. A point is seen in 3 to 20 views.
  float noise_px = 0.5F;
  float outlier_share = 0.03F;
  BundleLens lens{Camera::from_field_of_view(1920, 1080, 1.2F)};
  float zoom_step = 0;  ///< Of its logarithm, from view to view.
  bool travels = true;
};

/// As it truly is. The first view is held.
Bundle make_walk(const WalkRecipe& recipe, std::uint64_t seed);

/// With its views, its points and its focal length as far off as growing a map leaves them: some pixels.
Bundle disturbed(Bundle bundle, const BundleFreedom& freedom, std::uint64_t seed);

}  // namespace orrery::app
