// How well each pixel matches the stored views at each distance (Collins, 1996).
#pragma once

#include "depth/depth_views.hpp"

namespace orrery {

/// A byte for each plane of each pixel.
struct CostVolume {
  std::uint8_t* costs;
  int width;

  static CostVolume make(const DepthGrid& grid, Arena& arena) {
    return {arena.make<std::uint8_t>(static_cast<std::size_t>(grid.width) * grid.height * Planes::kCount), grid.width};
  }

  ORRERY_HD std::uint8_t* operator()(int x, int y) const {
    return costs + static_cast<std::ptrdiff_t>(y * width + x) * Planes::kCount;
  }
};

/// So many pixels of a row are one team's.
struct PixelRun {
  static constexpr int kLength = 32;

  int left, y, count;

  static int teams(const DepthGrid& grid) { return divide_up(grid.width, kLength) * grid.height; }

  /// With no pixels if the plan has no work for the team.
  ORRERY_HD static PixelRun of(int team, const DepthViews& views) {
    const Region& region = views.region();
    const int across = divide_up(views.grid.width, kLength);
    const int left = region.left + kLength * (team % across);
    const int y = region.top + team / across;
    return {left, y, y < region.bottom && views.plan->view_count() > 0 ? clamp(region.right - left, 0, kLength) : 0};
  }
};

/// A point that the views to one side do not see is seen from the other, so the better side counts (Kang, Szeliski and
/// Chai, 2001).
struct SweepPlanes {
  static constexpr int kThreads = 256;
  static constexpr int kWorst = 48;   ///< Of one view.
  static constexpr int kWhole = 240;  ///< The weights of a side's views add up to this.

  struct Scratch {
    std::array<float, Planes::kCount> shares;
    std::array<Rgba, PixelRun::kLength> own;
    std::array<std::array<EpipolarCurve, PixelRun::kLength>, kSweptViews> curves;  ///< In the stored views' pixels.
    std::array<std::array<int, PixelRun::kLength>, kSweptViews> sees, weights;
    std::array<int, PixelRun::kLength> unseen;
    std::array<std::array<int, PixelRun::kLength * Planes::kCount>, 2> sums;
  };

  // Read.
  DepthViews views;
  Image<Rgba> descriptors;
  std::array<const Rgba*, kStoredViews> stored;
  // Written.
  CostVolume volume;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team, Scratch& s) const {
    const PixelRun run = PixelRun::of(team.index(), views);
    if (run.count == 0) return;
    const DepthPlan& plan = *views.plan;
    team.for_each(Planes::kCount, [&](int plane) { s.shares[plane] = Planes::share(static_cast<float>(plane)); });
    team.for_each(run.count, plan.view_count(), [&](int i, int view) { trace(run, i, view, s); });
    team.for_each(run.count, [&](int i) { s.own[i] = descriptors(run.left + i, run.y); });
    team.for_each(run.count, plan.view_count(), [&](int i, int view) {
      const int seeing = seeing_views(s, i, view < plan.side_counts[0] ? 0 : 1);
      s.weights[view][i] = s.sees[view][i] * kWhole / greater(seeing, 1);
    });
    for (int side = 0; side < 2; ++side) {
      team.for_each(run.count, [&](int i) { s.unseen[i] = seeing_views(s, i, side) > 0 ? 0 : kWhole * kWorst; });
      team.for_each(Planes::kCount, run.count,
                    [&](int plane, int i) { s.sums[side][i * Planes::kCount + plane] = s.unseen[i]; });
    }
    for (int view = 0; view < plan.view_count(); ++view) match(team, run, view, s);
    std::uint8_t* to = volume(run.left, run.y);
    team.for_each(run.count * Planes::kCount, [&](int i) {
      to[i] = static_cast<std::uint8_t>((lesser(s.sums[0][i], s.sums[1][i]) * (0x10000 / kWhole) + 0x8000) >> 16);
    });
  }

  ORRERY_HD int seeing_views(const Scratch& s, int i, int side) const {
    const int first = side * views.plan->side_counts[0];
    int count = 0;
    for (int view = first; view < first + views.plan->side_counts[side]; ++view) count += s.sees[view][i];
    return count;
  }

  ORRERY_HD void trace(const PixelRun& run, int i, int view, Scratch& s) const {
    const EpipolarCurve curve = between_nodes(views.curves[view], to_vec2(run.left + i, run.y));
    s.curves[view][i] = 2 * curve + EpipolarCurve{{0.5F, 0.5F}, {}, {}};
    s.sees[view][i] = descriptors.contains(curve.at(0.2F), 1) && descriptors.contains(curve.at(0.5F), 1) ? 1 : 0;
  }

  template <class Team>
  ORRERY_TEAM void match(Team& team, const PixelRun& run, int view, Scratch& s) const {
    const Rgba* other = stored[views.plan->slots[view]];
    const int width = 2 * views.grid.width;
    const Vec2 last = to_vec2(width - 2, 2 * views.grid.height - 2);
    int* sums = s.sums[view < views.plan->side_counts[0] ? 0 : 1].data();
    const int left = run.left;
    const int row = 2 * run.y * width;
    team.for_each(Planes::kCount, run.count, [&](int plane, int i) {
      const Vec2 p = s.curves[view][i].at(s.shares[plane]);
      const int place = static_cast<int>(clamp(p.y, 0.0F, last.y)) * width + static_cast<int>(clamp(p.x, 0.0F, last.x));
      const int cost = colour_distance<4>(s.own[i], other[plane == 0 ? row + 2 * (left + i) : place]);
      sums[i * Planes::kCount + plane] += s.weights[view][i] * lesser(cost, int{kWorst});
    });
  }
};

/// The mean over three by three pixels.
struct AggregateCosts {
  static constexpr int kThreads = 256;

  DepthViews views;
  CostVolume from, to;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team) const {
    const PixelRun run = PixelRun::of(team.index(), views);
    if (run.count == 0) return;
    const Region region = views.region();
    const int above = greater(run.y - 1, region.top);
    const int below = lesser(run.y + 1, region.bottom - 1);
    team.for_each(Planes::kCount, run.count, [&](int plane, int i) {
      const int x = run.left + i;
      const auto column = [&](int at) {
        return from(at, above)[plane] + from(at, run.y)[plane] + from(at, below)[plane];
      };
      const auto total = static_cast<std::uint16_t>(column(greater(x - 1, region.left)) + column(x) +
                                                    column(lesser(x + 1, region.right - 1)));
      to(x, run.y)[plane] = static_cast<std::uint8_t>(static_cast<std::uint16_t>(total * 57 + 256) >> 9);
    });
  }
};

}  // namespace orrery
