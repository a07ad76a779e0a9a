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

/// The descriptors in each slot of the store, at every half pixel.
using StoredViews = std::array<Rgba*, kStoredViews>;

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

/// What the views to one side do not see is seen from the other, so the better side counts (Kang, Szeliski and Chai,
/// 2001). What lies just beside a near thing may be seen only by the nearest view. So for the planes that hide nothing,
/// that one counts as a third side.
struct SweepPlanes {
  static constexpr int kThreads = 256;
  static constexpr int kWorst = 48;   ///< Of one view.
  static constexpr int kWhole = 240;  ///< The weights of a side's views add up to this.
  static constexpr int kAlone = 2;    ///< What a side of one view adds to its costs.

  template <class T>
  using ForRun = std::array<T, PixelRun::kLength>;

  struct Scratch {
    std::array<float, Planes::kCount> shares;
    ForRun<Rgba> own;
    std::array<ForRun<EpipolarCurve>, kSweptViews> curves;  ///< In the stored views' pixels.
    std::array<ForRun<int>, kSweptViews> sees, weights;
    std::array<ForRun<int>, 2> starts;
    std::array<ForRun<std::array<int, Planes::kCount>>, 3> sums;
  };

  // Read.
  DepthViews views;
  Image<Rgba> descriptors;
  StoredViews stored;
  // Written.
  CostVolume volume;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team, Scratch& s) const {
    const PixelRun run = PixelRun::of(team.index(), views);
    if (run.count == 0) return;
    const DepthPlan& plan = *views.plan;
    team.for_each(Planes::kCount, [&](int plane) { s.shares[plane] = Planes::share(static_cast<float>(plane)); });
    team.for_each(run.count, plan.view_count(), [&](int i, int view) { trace(run, i, view, s); });
    team.for_each(run.count, [&](int i) { weigh(run, i, s); });
    for (int side = 0; side < 2; ++side)
      team.for_each(Planes::kCount, run.count, [&](int plane, int i) { s.sums[side][i][plane] = s.starts[side][i]; });
    for (int view = 0; view < plan.view_count(); ++view) {
      match(team, run, view, s);
      if (view == 0) stand_alone(team, run, s);
    }
    if (plan.target_may_move) team.for_each(run.count, [&](int i) { match_in_place(run, i, s); });
    std::uint8_t* to = volume(run.left, run.y);
    team.for_each(Planes::kCount, run.count, [&](int plane, int i) {
      const int least = lesser(lesser(s.sums[0][i][plane], s.sums[1][i][plane]), s.sums[2][i][plane]);
      to[i * Planes::kCount + plane] = static_cast<std::uint8_t>((least * (0x10000 / kWhole) + 0x8000) >> 16);
    });
  }

  ORRERY_HD int side_of(int view) const { return view < views.plan->side_counts[0] ? 0 : 1; }

  ORRERY_HD void trace(const PixelRun& run, int i, int view, Scratch& s) const {
    const EpipolarCurve curve = between_nodes(views.curves[view], to_vec2(run.left + i, run.y));
    s.curves[view][i] = 2 * curve + EpipolarCurve{{0.5F, 0.5F}, {}, {}};
    s.sees[view][i] = descriptors.contains(curve.at(0.2F), 1) && descriptors.contains(curve.at(0.5F), 1) ? 1 : 0;
  }

  ORRERY_HD void weigh(const PixelRun& run, int i, Scratch& s) const {
    const int count = views.plan->view_count();
    int first = 0;
    int second = 0;
    for (int view = 0; view < count; ++view) (side_of(view) == 0 ? first : second) += s.sees[view][i];
    const int of_first = kWhole / greater(first, 1);
    const int of_second = kWhole / greater(second, 1);
    for (int view = 0; view < count; ++view)
      s.weights[view][i] = s.sees[view][i] * (side_of(view) == 0 ? of_first : of_second);
    const auto start = [](int seeing) { return kWhole * (seeing == 0 ? kWorst : (seeing == 1 ? kAlone : 0)); };
    s.starts[0][i] = start(first);
    s.starts[1][i] = start(second);
    s.own[i] = descriptors(run.left + i, run.y);
  }

  template <class Team>
  ORRERY_TEAM void match(Team& team, const PixelRun& run, int view, Scratch& s) const {
    const Rgba* other = stored[views.plan->slots[view]];
    const int width = 2 * views.grid.width;
    const Vec2 last = to_vec2(width - 2, 2 * views.grid.height - 2);
    const int side = side_of(view);
    team.for_each(Planes::kCount, run.count, [=, &s](int plane, int i) {
      const Vec2 p = s.curves[view][i].at(s.shares[plane]);
      const int place = static_cast<int>(clamp(p.y, 0.0F, last.y)) * width + static_cast<int>(clamp(p.x, 0.0F, last.x));
      s.sums[side][i][plane] += s.weights[view][i] * lesser(colour_distance<4>(s.own[i], other[place]), int{kWorst});
    });
  }

  /// While the first side's sums are the first view's.
  template <class Team>
  ORRERY_TEAM void stand_alone(Team& team, const PixelRun& run, Scratch& s) const {
    const int last = views.plan->focus_plane;
    team.for_each(Planes::kCount, run.count, [=, &s](int plane, int i) {
      const int weight = s.weights[0][i];
      const float scale = static_cast<float>(kWhole) / static_cast<float>(greater(weight, 1));
      const int alone =
          static_cast<int>(scale * static_cast<float>(s.sums[0][i][plane] - s.starts[0][i])) + kWhole * kAlone;
      s.sums[2][i][plane] = plane <= (weight > 0 ? last : -1) ? alone : kWhole * kWorst;
    });
  }

  /// Plane 0.
  ORRERY_HD void match_in_place(const PixelRun& run, int i, Scratch& s) const {
    const int place = 4 * run.y * views.grid.width + 2 * (run.left + i);
    s.sums[0][i][0] = s.starts[0][i];
    s.sums[1][i][0] = s.starts[1][i];
    for (int view = 0; view < views.plan->view_count(); ++view) {
      const int cost = colour_distance<4>(s.own[i], stored[views.plan->slots[view]][place]);
      s.sums[side_of(view)][i][0] += s.weights[view][i] * lesser(cost, int{kWorst});
      if (view == 0) s.sums[2][i][0] = kWhole * (lesser(cost, kWorst - kAlone) + kAlone);
    }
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
