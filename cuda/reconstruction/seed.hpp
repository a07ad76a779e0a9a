// The first views of a map.
#pragma once

#include "reconstruction/fitting.hpp"
#include "reconstruction/shots.hpp"

namespace orrery {

struct ViewSpan {
  int first, last;
};

/// A few runs of views that do not overlap, and at least one: those whose tracks show most parallax first.
std::vector<ViewSpan> choose_seeds(Frames frames, const Reconstruction& shot, const GrowthOptions& options);

/// The guess, and if its focal length may be off, others about it. The last is then the `estimate`.
std::vector<BundleLens> lenses_to_try(const Camera& guess, float focal_deviation, const Camera& estimate);

/// Some of those views, solved from one start.
struct Seed {
  BundleLens lens;
  std::vector<std::pair<int, BundleView>> views;
  float misfit;
};

/// Tries every start that the footage may allow: each of the lenses with the motions of the essential matrix, of a
/// plane and of the live estimate, and with moves along each axis, which include those with reversed depths. Returns
/// the results that differ, the best first.
std::vector<Seed> solve_seeds(const Reconstruction& shot, ViewSpan span, const std::vector<BundleLens>& lenses,
                              bool lens_free);

/// For a seed that fits badly, as one does that has settled between the scene and something that moves. The points that
/// it misses one way, and those that it misses the other, are each solved by themselves, and judged by all.
std::vector<Seed> split_seed(const Reconstruction& shot, const Seed& seed);

/// The misfit that those views would reach from the poses that they have, to hold against a seed's.
float misfit_as_seed(const Reconstruction& map, ViewSpan span);

/// The motions from one view to another that their shared points allow, as `first_from_second`.
std::vector<Rigid> two_view_motions(const Reconstruction& map, int first, int second);

}  // namespace orrery
