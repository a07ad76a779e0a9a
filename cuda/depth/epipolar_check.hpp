// Finds what moves while the camera travels. If it moves along the camera's way, it matches at a wrong distance. But
// walkers and hand-held cameras bob, so in some view it matches better beside its epipolar curve than on it.
#pragma once

#include "depth/plane_sweep.hpp"
#include "optim/least_squares.hpp"

namespace orrery {

/// How well some pixels match a view. All zero if it does not see them.
struct CurveCosts {
  /// At their distance, and a step farther and nearer along the curve; then a step to each side.
  std::array<int, 5> all;

  /// A slanted edge whose distance is a little off also matches beside the curve, but as well along it.
  ORRERY_HD int on() const { return lesser(all[0], lesser(all[1], all[2])); }
  ORRERY_HD int beside() const { return lesser(all[3], all[4]); }
};

struct CellMatch {
  float inverse_distance;  ///< As measured. Zero if it has none.
  std::array<CurveCosts, kSweptViews> views;
};

/// For each swept view: whether its curves are right, so that what misses them moves.
using SoundViews = std::array<bool, kSweptViews>;

/// A team for each row of cells.
struct MatchBesideCurves {
  static constexpr int kThreads = 256;
  static constexpr float kStep = 2;  ///< In the grid's pixels: over twice what a live pose misses by.

  // Read.
  DepthViews views;
  Image<Rgba> descriptors;
  StoredViews stored;
  Image<float> inverse_distance;
  // Written.
  Image<CellMatch> cells;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team) const {
    constexpr int kCell = DepthGrid::kCell;
    const Region region = views.region();
    const int top = kCell * team.index();
    team.for_each(cells.width, views.plan->view_count(), [&](int column, int view) {
      const int left = kCell * column;
      const bool inside = region.holds(left, top) && region.holds(left + kCell - 1, top + kCell - 1);
      const float own = inside ? inverse_distance(left + kCell / 2, top + kCell / 2) : 0;
      CellMatch& cell = cells(column, team.index());
      if (view == 0) cell.inverse_distance = own;
      if (own > 0) cell.views[view] = match(left, top, view, own / views.plan->nearest);
    });
  }

  ORRERY_HD CurveCosts match(int left, int top, int view, float share) const {
    constexpr int kCell = DepthGrid::kCell;
    constexpr float kMiddle = 0.5F * (kCell - 1);
    const EpipolarCurve curve = between_nodes(views.curves[view], to_vec2(left, top) + Vec2{kMiddle, kMiddle});
    const Vec2 middle = curve.at(share);
    if (!descriptors.contains(middle, kStep + kMiddle + 1)) return {};
    const Vec2 slope = curve.slope + (2 * share) * curve.bend;
    const Vec2 along = (kStep / (norm(slope) + 1e-6F)) * slope;
    const Vec2 aside{along.y, -along.x};
    const Image<const Rgba> other{stored[views.plan->slots[view]], 2 * views.grid.width, 2 * views.grid.height};
    const auto cost = [&](Vec2 place) {
      const int first_x = round_to_int(2 * (place.x - kMiddle));
      const int first_y = round_to_int(2 * (place.y - kMiddle));
      int total = 0;
      for (int i = 0; i < kCell * kCell; ++i) {
        const Rgba seen = other(first_x + 2 * (i % kCell), first_y + 2 * (i / kCell));
        total +=
            lesser(colour_distance<4>(descriptors(left + i % kCell, top + i / kCell), seen), int{SweepPlanes::kWorst});
      }
      return total;
    };
    return {{cost(middle), cost(middle - along), cost(middle + along), cost(middle + aside), cost(middle - aside)}};
  }
};

/// A team for each view. A pose that is off still fits what it was found from, and near things then seem to move. Most
/// such poses show in the background.
struct JudgeViews {
  static constexpr int kThreads = 1024;

  // Read.
  DepthViews views;
  Image<CellMatch> cells;
  // Written.
  SoundViews* sound;

  enum Total { kCells, kLean, kRise, kTotals };

  template <class Team>
  ORRERY_TEAM void operator()(Team& team) const {
    constexpr float kBackground = 0.7F;  // Of the content's inverse distance.
    constexpr int kChance = 20;          // Of a cell's costs.
    constexpr float kLeastCells = 8;
    // Of the costs' rise to both sides. It is about a quarter of a pixel, and near things may miss by three times that.
    constexpr float kMostLean = 0.1F;
    const DepthPlan& plan = *views.plan;
    const int view = team.index();
    const float far = kBackground * plan.nearest * Planes::share(static_cast<float>(plan.focus_plane));
    const int count = view < plan.view_count() ? static_cast<int>(cells.size()) : 0;
    const auto totals = sum<Sums<kTotals>>(team, count, [&](int i, Sums<kTotals>& own) {
      const CellMatch& cell = cells.pixels[i];
      if (cell.inverse_distance == 0 || cell.inverse_distance > far) return;
      const CurveCosts& costs = cell.views[view];
      // Blank, or not matched at all.
      if (2 * greater(costs.all[3], costs.all[4]) <= 3 * lesser(costs.on(), costs.beside()) + kChance) return;
      own[kCells] += 1;
      own[kLean] += static_cast<float>(costs.all[3] - costs.all[4]);
      own[kRise] += static_cast<float>(costs.all[3] + costs.all[4] - 2 * costs.on());
    });
    team.once(
        [&] { (*sound)[view] = totals[kCells] >= kLeastCells && std::abs(totals[kLean]) < kMostLean * totals[kRise]; });
  }
};

struct CellMotion {
  float inverse_distance;
  float evidence;  ///< That the surface there moves, from 0 to 1.

  /// What is left of the trust in it.
  ORRERY_HD float stillness() const { return ramp(evidence, 0.6F, 0.1F); }
};

/// Of this frame and the last, by the plan's parity.
using MotionImages = std::array<Image<CellMotion>, 2>;

/// A team for each row of cells. It judges each with those about it that are as far away.
struct JudgeMotion {
  static constexpr int kThreads = 768;
  static constexpr float kOneSurface = 0.1F;  ///< The share by which its inverse distances may differ.

  struct Scratch {
    std::array<std::array<float, DepthGrid::kLongestSide / DepthGrid::kCell>, kSweptViews> evidence;
  };

  // Read.
  DepthViews views;
  Image<CellMatch> cells;
  const SoundViews* sound;
  // Written: this frame's.
  MotionImages motions;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team, Scratch& s) const {
    const DepthPlan& plan = *views.plan;
    const int row = team.index();
    team.for_each(cells.width, plan.view_count(), [&](int column, int view) {
      s.evidence[view][column] =
          (*sound)[view] && cells(column, row).inverse_distance > 0 ? measure(column, row, view) : 0;
    });
    team.for_each(cells.width, [&](int column) {
      CellMotion own{};
      if (plan.view_count() == 0) {
        if (plan.follows) own = motions[1 - plan.parity](column, row);  // For the next sweep.
      } else if (const float inverse_distance = cells(column, row).inverse_distance; inverse_distance > 0) {
        own = {inverse_distance, recall(column, row)};
        for (int view = 0; view < plan.view_count(); ++view)
          own.evidence = greater(s.evidence[view][column], own.evidence);
      }
      motions[plan.parity](column, row) = own;
    });
  }

  ORRERY_HD float measure(int column, int row, int view) const {
    constexpr int kReach = 2;       // Cells.
    constexpr float kChance = 400;  // Added to each sum of costs, so that a few cells or blank ones prove nothing.
    const float own = cells(column, row).inverse_distance;
    CurveCosts sums{};
    for (int y = greater(row - kReach, 0); y <= lesser(row + kReach, cells.height - 1); ++y) {
      ORRERY_UNROLL
      for (int step = -kReach; step <= kReach; ++step) {
        const int x = clamp(column + step, 0, cells.width - 1);
        const CellMatch& other = cells(x, y);
        const int counts = x == column + step && std::abs(other.inverse_distance - own) <= kOneSurface * own ? 1 : 0;
        for (std::size_t k = 0; k < sums.all.size(); ++k) sums.all[k] += counts * other.views[view].all[k];
      }
    }
    return ramp((static_cast<float>(sums.beside()) + kChance) / (static_cast<float>(sums.on()) + kChance), 0.9F, 0.65F);
  }

  /// For some frames of each step, what moves keeps to its curves.
  ORRERY_HD float recall(int column, int row) const {
    constexpr int kCell = DepthGrid::kCell;
    constexpr float kFading = 0.05F;  // In each frame.
    const DepthPlan& plan = *views.plan;
    const float own = cells(column, row).inverse_distance;
    const Vec2 middle = kCell * (to_vec2(column, row) + Vec2{0.5F, 0.5F});
    const Vec2 there = between_nodes(views.curves[DepthViews::kLastCurves], middle).at(own / plan.nearest);
    if (!plan.follows || !views.colour().contains(there, 0)) return 0;
    const CellMotion last =
        motions[1 - plan.parity](static_cast<int>(there.x) / kCell, static_cast<int>(there.y) / kCell);
    return std::abs(last.inverse_distance - own) < kOneSurface * own ? last.evidence - kFading : 0;
  }
};

}  // namespace orrery
