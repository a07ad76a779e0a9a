// The kernels that take a step of bundle adjustment, and measure the cost.
#pragma once

#include "bundle/tiles.hpp"
#include "exec/team.hpp"

namespace orrery {

/// For each point, each view and the lens.
struct TakeStep {
  static constexpr int kThreads = 64;

  BundleStructure structure;
  const float* solution;
  const Slab* slabs;
  const Mat3* inverse_factors;
  BundleEstimate from, to;

  ORRERY_HD int items() const { return structure.points + structure.views + 1; }

  template <class Team>
  ORRERY_TEAM void operator()(Team& team) const {
    const int first = team.index() * kThreads;
    team.for_each(lesser(kThreads, items() - first), [&](int i) {
      const int view = first + i - structure.points;
      if (view < 0) {
        step_point(first + i);
      } else if (view == structure.views) {
        *to.lens =
            stepped(*from.lens, solution + structure.pattern.border() * kBand + kBorderShift + GradientRow::kLens,
                    structure.freedom);
      } else {
        const int column = structure.view_column[view];
        to.views[view] =
            column < 0 ? from.views[view] : stepped(from.views[view], solution + column, structure.freedom);
      }
    });
  }

  ORRERY_HD void step_point(int index) const {
    to.points[index] = from.points[index];
    if (from.points[index].held) return;
    constexpr int kLanes = 8;  // Separate sums, so that the loop vectorises.
    std::array<std::array<float, kLanes>, 3> sums{};
    for (int slab = structure.slab_begin[index]; slab < structure.slab_begin[index + 1]; ++slab) {
      const float* own = solution + structure.slab_band[slab] * kBand;
      for (int k = 0; k < 3; ++k) {
        for (int j = 0; j < kBand; j += kLanes) {
          for (int lane = 0; lane < kLanes; ++lane)
            sums[k][lane] -= slabs[slab].values[k * kBand + j + lane] * own[j + lane];
        }
      }
    }
    Vec3 pull{};
    for (int lane = 0; lane < kLanes; ++lane) pull = pull + Vec3{sums[0][lane], sums[1][lane], sums[2][lane]};
    to.points[index] = stepped(from.points[index], pull * inverse_factors[index]);
  }
};

/// Each team sums a part of the cost: of the observations, and then of the priors on points, zooms and the lens.
struct MeasureCost {
  static constexpr int kThreads = 256;

  BundleStructure structure;
  BundleEstimate estimate;
  float* parts;

  ORRERY_HD int items() const {
    return structure.observation_count + structure.points + structure.views + BundleFreedom::kLensColumns;
  }

  template <class Team>
  ORRERY_TEAM void operator()(Team& team) const {
    const int first = team.index() * kThreads;
    const BundleLens lens = *estimate.lens;
    const auto part = sum<float>(team, lesser(kThreads, items() - first),
                                 [&](int i, float& total) { total += cost_of(lens, first + i); });
    team.once([&] { parts[team.index()] = part; });
  }

  ORRERY_HD float cost_of(const BundleLens& lens, int item) const {
    if (item < structure.observation_count) {
      const BundleObservation& seen = structure.observations[item];
      return Reprojection(lens, estimate.views[seen.view], estimate.points[seen.point], seen).cost();
    }
    item -= structure.observation_count;
    if (item < structure.points) {
      const BundlePoint& point = estimate.points[item];
      return square(point.depth_weight * (point.inverse_depth - point.likely_inverse_depth));
    }
    item -= structure.points;
    if (item < structure.views) {
      const BundleView* view = estimate.views + item;
      return item > 0 && structure.freedom.zooms ? square(view->zoom_stiffness * std::log(view->zoom / view[-1].zoom))
                                                 : 0;
    }
    const int term = structure.freedom.lens_term(item - structure.views);
    const LensPrior prior = structure.freedom.lens[term];
    return square(prior.weight * (lens.terms()[term] - prior.mean));
  }
};

}  // namespace orrery
