// The steps by which a reconstruction is fitted to its sightings. Each uses only the views that are registered. A list
// of points holds none twice.
#pragma once

#include "bundle/bundle_adjuster.hpp"
#include "bundle/resect.hpp"
#include "reconstruction/reconstruction.hpp"

namespace orrery {

/// Places each point afresh, and keeps its old place if that fits better.
void triangulate(Reconstruction& map, const std::vector<int>& points);

/// Sets each point's `trust` and `has_depth`, and then the `inverse_depth` of these views. With `measures_noise`, the
/// map's noise is first taken from the same points.
void reweigh(Reconstruction& map, const std::vector<int>& views, const std::vector<int>& points, bool measures_noise);

/// The placed points that a view saw. It need not be registered.
std::vector<Correspondence> correspondences(const Reconstruction& map, int view);

/// What a resection may change.
BundleFreedom view_freedom(const Reconstruction& map);

struct Adjustment {
  std::vector<int> views;  ///< In order. Others that saw their points are held; if there are none, the first is.
  bool only_key = true;    ///< Points.
  bool lens = true;        ///< As far as the model frees it.
  int max_steps = 10;
  float tolerance = 2e-3F;
};

void adjust(Reconstruction& map, BundleAdjuster& adjuster, const Adjustment& adjustment);

/// So many rounds of all three steps, on all views.
void refine(Reconstruction& map, BundleAdjuster& adjuster, int rounds, bool only_key = true);

/// Rounds of `refine`, until one gains little.
void converge(Reconstruction& map, BundleAdjuster& adjuster);

}  // namespace orrery
