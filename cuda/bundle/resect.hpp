// The two halves of a bundle adjustment, each by itself: a view from known points, and a point from known views.
#pragma once

#include <span>

#include "bundle/bundle.hpp"

namespace orrery {

/// An observation, with its point.
struct Correspondence {
  BundlePoint point;
  BundleObservation seen;
};

/// From a start that may be far off: the loss is at first as wide as the median miss. If the zoom is free, its
/// `zoom_stiffness` holds it to the start's. The lens is held.
BundleView resect(const BundleLens& lens, BundleView view, std::span<const Correspondence> matches,
                  BundleFreedom freedom, int max_steps);

/// An observation, with its view.
struct Sight {
  const BundleView* view;
  BundleObservation seen;
};

/// Returns the cost that it reached.
float intersect(const BundleLens& lens, BundlePoint& point, std::span<const Sight> sights, int steps);

}  // namespace orrery
