// Chooses each pixel's plane by semi-global matching (Hirschmueller, 2008), along rows and columns.
#pragma once

#include <cstring>

#include "depth/plane_sweep.hpp"

namespace orrery {

/// What is expected of a pixel before it is matched.
struct PlanePrior {
  std::uint8_t plane;
  std::uint8_t pull;    ///< The cost of each of the first `kReach` planes away from that.
  std::uint8_t ground;  ///< Nearer planes cost a little, so that what the views cannot tell hides nothing.
  std::uint8_t unused;

  static constexpr int kReach = 4;
  static constexpr int kMostPull = 5;
};

constexpr int kPaths = 4;
using PathCosts = std::array<CostVolume, kPaths>;

/// Two teams for each row, and then two for each column.
struct ScanPaths {
  static constexpr int kThreads = 32;
  static constexpr int kRun = 32;  ///< Pixels that are fetched at a time.
  static constexpr std::uint8_t kStep = 7, kNever = 200;
  static constexpr int kJump = 70, kJumpAtEdge = 16;

  /// Costs go to and from memory in such pieces.
  struct alignas(16) Piece {
    std::array<std::uint8_t, 16> bytes;

    ORRERY_HD static void copy(std::uint8_t* to, const std::uint8_t* from, int piece) {
      reinterpret_cast<Piece*>(to)[piece] = reinterpret_cast<const Piece*>(from)[piece];
    }
  };
  static constexpr int kPieces = Planes::kCount / sizeof(Piece);

  struct Scratch {
    /// A pixel's planes start at `kPad`. The first pixel is the last of the run before.
    static constexpr int kPad = 32;
    std::array<std::array<std::uint8_t, Planes::kCount + kPad>, kRun + 2> paths;
    std::array<std::array<std::uint8_t, Planes::kCount>, kRun> costs;
    std::array<PlanePrior, kRun> priors;
    std::array<std::uint8_t, kRun> jumps;
  };

  // Read.
  DepthViews views;
  CostVolume volume;
  Image<PlanePrior> priors;
  // Written.
  PathCosts paths;

  static int teams(const DepthGrid& grid) { return 2 * (grid.width + grid.height); }

  template <class Team>
  ORRERY_TEAM void operator()(Team& team, Scratch& s) const {
    constexpr int kPad = Scratch::kPad;
    const Region region = views.region();
    const bool back = team.index() % 2 == 1;
    const bool down = team.index() / 2 >= views.grid.height;
    const int line = team.index() / 2 - (down ? views.grid.height : 0);
    if (views.plan->view_count() == 0 || line >= (down ? region.width() : region.height())) return;
    const int length = down ? region.height() : region.width();
    const int step = (back ? -1 : 1) * (down ? views.grid.width : 1);
    const int corner = region.top * views.grid.width + region.left;
    const int start = corner + line * (down ? 1 : views.grid.width) - (back ? (length - 1) * step : 0);
    const CostVolume to = paths[(down ? 2 : 0) + (back ? 1 : 0)];
    const Rgba* colours = views.colour().pixels;

    team.for_each(Planes::kCount + kPad, kRun + 2, [&](int i, int k) { s.paths[k][i] = i < kPad ? kNever : 0; });
    std::uint8_t lowest = 0;
    for (int first = 0; first < length; first += kRun) {
      const int count = lesser(length - first, int{kRun});
      const auto pixel = [=](int k) { return start + (first + k) * step; };
      team.for_each(count, [&](int k) {
        const float alike = likeness(colours[pixel(k)], colours[pixel(k) - step]);
        s.jumps[k] = static_cast<std::uint8_t>(kJumpAtEdge + (kJump - kJumpAtEdge) * alike);
        s.priors[k] = priors.pixels[pixel(k)];
      });
      const bool fixed = views.plan->target_may_move;
      team.for_each(kPieces, count,
                    [&](int piece, int k) { Piece::copy(s.costs[k].data(), volume(pixel(k), 0), piece); });
      for (int k = 0; k < count; ++k) {
        const PlanePrior prior = s.priors[k];
        const std::uint8_t* before = s.paths[k].data() + kPad;
        std::uint8_t* own = s.paths[k + 1].data() + kPad;
        const auto jump = static_cast<std::uint8_t>(lowest + s.jumps[k]);
        team.for_each(Planes::kCount, [&](int plane) {
          const auto beside = static_cast<std::uint8_t>(lesser(before[plane - 1], before[plane + 1]) + kStep);
          own[plane] = static_cast<std::uint8_t>(with_prior(s.costs[k][plane], plane, prior, fixed) +
                                                 lesser(lesser(before[plane], beside), jump) - lowest);
        });
        lowest = least(team, Planes::kCount, std::uint8_t{255}, [&](int plane) { return own[plane]; });
      }
      team.for_each(kPieces, count,
                    [&](int piece, int k) { Piece::copy(to(pixel(k), 0), &s.paths[k + 1][kPad], piece); });
      team.for_each(Planes::kCount, [&](int plane) { s.paths[0][kPad + plane] = s.paths[count][kPad + plane]; });
    }
  }

  ORRERY_HD static std::uint8_t with_prior(std::uint8_t cost, int plane, PlanePrior prior, bool may_be_fixed) {
    constexpr std::uint8_t kAboveGround = 2;
    const auto own = static_cast<std::uint8_t>(plane);
    const auto away = static_cast<std::uint8_t>(greater(own, prior.plane) - lesser(own, prior.plane));
    const auto pulled = static_cast<std::uint8_t>(prior.pull * lesser(away, std::uint8_t{PlanePrior::kReach}));
    const std::uint8_t matched = own == 0 && !may_be_fixed ? std::uint8_t{SweepPlanes::kWorst} : cost;
    return static_cast<std::uint8_t>(matched + pulled + (own > prior.ground ? kAboveGround : 0));
  }
};

/// A team for each row.
struct ChoosePlanes {
  static constexpr int kThreads = 256;

  // Read.
  DepthViews views;
  CostVolume volume;
  PathCosts paths;
  // Written.
  DepthImage measured;    ///< All but its trust.
  EvidenceImage matched;  ///< That the views bear the distance out.

  template <class Team>
  ORRERY_TEAM void operator()(Team& team) const {
    const bool swept = views.plan->view_count() > 0;
    for_each_in(team, views.region(), [&](int x, int y) {
      if (swept) return choose(x, y);
      measured.inverse_distance(x, y) = measured.deviation(x, y) = 0;
      matched(x, y) = {};
    });
  }

  using PlaneBytes = std::array<std::uint8_t, Planes::kCount>;

  /// In wide loads, since on CUDA neighbouring threads read far apart.
  ORRERY_HD static PlaneBytes load(const CostVolume& from, int x, int y) {
    struct alignas(16) Aligned {
      PlaneBytes bytes;
    };
    Aligned own;
    memcpy(&own, __builtin_assume_aligned(from(x, y), alignof(Aligned)), sizeof(own));
    return own.bytes;
  }

  ORRERY_HD void choose(int x, int y) const {
    constexpr int kPlausible = 16;  // Above the least sum.
    constexpr int kRivalGap = 5;    // Planes.
    std::array<std::uint16_t, Planes::kCount> keys{};
    for (const CostVolume& path : paths) {
      const PlaneBytes own = load(path, x, y);
      for (int plane = 0; plane < Planes::kCount; ++plane) keys[plane] += own[plane] * Planes::kCount;
    }
    const PlaneBytes costs = load(volume, x, y);
    std::uint16_t best = 0xFFFF;
    std::uint16_t total = 0;
    for (int plane = 0; plane < Planes::kCount; ++plane) {
      best = lesser(best, static_cast<std::uint16_t>(keys[plane] + plane));
      total += costs[plane];
    }
    const int plane = best % Planes::kCount;
    const auto limit = static_cast<std::uint16_t>(best - plane + kPlausible * Planes::kCount);
    std::uint16_t farthest = Planes::kCount;
    for (int other = 0; other < Planes::kCount; ++other)
      farthest = lesser(farthest, static_cast<std::uint16_t>(keys[other] < limit ? other : Planes::kCount));

    const auto cost = [&](int at) { return static_cast<float>(volume(x, y)[clamp(at, 1, Planes::kCount - 1)]); };
    const float rise = greater(cost(plane - 1), cost(plane + 1)) - cost(plane);
    const float offset = rise > 0 ? clamp(0.5F * (cost(plane - 1) - cost(plane + 1)) / rise, -0.5F, 0.5F) : 0;
    const float share = greater(Planes::share(static_cast<float>(plane) + offset), 0.0F);
    const float least_share = Planes::share(static_cast<float>(farthest) + offset - 0.3F);
    measured.inverse_distance(x, y) = views.plan->nearest * share;
    measured.deviation(x, y) = views.plan->nearest * (share - least_share);

    // A blank surface matches at every distance, a pattern at several, and what moves at none. A farther rival is the
    // one that matters, since it would hide less.
    const auto last_rival = static_cast<std::uint8_t>(greater(plane - kRivalGap, 0));
    std::uint8_t rival = 255;
    for (int other = 0; other < Planes::kCount; ++other)
      rival = lesser(rival, static_cast<std::uint8_t>(other - 1) < last_rival ? costs[other] : std::uint8_t{255});
    const float usual = static_cast<float>(total) * (1.0F / Planes::kCount);
    const float stands_out = ramp(cost(plane) / (usual + 1), 0.7F, 0.45F) * ramp(usual - cost(plane), 2, 6) *
                             ramp(static_cast<float>(rival) - 1.2F * cost(plane), 0, 3);
    matched(x, y) = farthest == 0 ? Vec2{0, 1} : Vec2{stands_out, (1 - stands_out) * ramp(cost(plane), 16, 28)};
  }
};

}  // namespace orrery
