// Filters that follow the picture's edges.
#pragma once

#include "depth/depth_views.hpp"

namespace orrery {

/// A team for each row. One step of an edge-avoiding a trous filter (Dammertz et al., 2010).
struct SpreadEvidence {
  static constexpr int kThreads = 256;

  DepthViews views;
  int step;
  Image<float> inverse_distance;
  float strictness;  ///< EvidenceImage does not pass between inverse distances that differ by one over this share.
  bool of_cover;     ///< Otherwise it is of the plane sweep. There may be neither.
  EvidenceImage from, to;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team) const {
    const float leak = of_cover ? 0.05F : 0;  // What covers may have a texture of its own.
    if (of_cover ? !views.plan->compares() : views.plan->view_count() == 0) return;
    const Region region = views.region();
    const ColourImage colour = views.colour();
    for_each_in(team, region, [&](int x, int y) {
      const float own = inverse_distance(x, y);
      const float scale = strictness * quick_inverse(own + 1e-12F);
      Vec2 total{};
      float weights = 0;
      ORRERY_UNROLL
      for (int i = 0; i < 9; ++i) {
        const int other_x = x + step * (i % 3 - 1);
        const int other_y = y + step * (i / 3 - 1);
        const float level = greater(1 - square(scale * (inverse_distance(other_x, other_y) - own)), 0.0F);
        const float alike = level * (likeness(colour(x, y), colour(other_x, other_y)) + leak);
        const float weight = region.holds(other_x, other_y) ? alike : 0;
        total = total + weight * from(other_x, other_y);
        weights += weight;
      }
      to(x, y) = quick_inverse(weights) * total;
    });
  }
};

/// A team for each row. A blank surface takes the support of pixels that match on both sides of it. One side is not
/// enough: an edge matches at the distance of the nearer of its two surfaces, which the blank one may not be.
struct BridgeBlanks {
  static constexpr int kThreads = 256;

  DepthViews views;
  int step;
  Image<float> inverse_distance;
  EvidenceImage from, to;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team) const {
    constexpr float kBend = 0.06F;  // Of the inverse distance: by so much the three may miss a plane,
    constexpr float kRise = 0.2F;   // and that may rise.
    if (views.plan->view_count() == 0) return;
    const Region region = views.region();
    const ColourImage colour = views.colour();
    for_each_in(team, region, [&](int x, int y) {
      const float own = inverse_distance(x, y);
      const float scale = quick_inverse(own + 1e-12F);
      float support = from(x, y).x;
      ORRERY_UNROLL
      for (int i = 0; i < 4; ++i) {
        const int across = step * (i % 3 - 1);
        const int down = step * (i / 3 - 1);
        const auto of = [&](int at_x, int at_y) {
          const float alike = lesser(4 * likeness(colour(x, y), colour(at_x, at_y)), 1.0F) * from(at_x, at_y).x;
          return region.holds(at_x, at_y) ? alike : 0;
        };
        const float ahead = scale * inverse_distance(x + across, y + down) - 1;
        const float behind = scale * inverse_distance(x - across, y - down) - 1;
        const float flat =
            ramp(std::abs(ahead + behind), 2 * kBend, kBend) * ramp(std::abs(ahead - behind), 2 * kRise, kRise);
        support = greater(support, flat * lesser(of(x + across, y + down), of(x - across, y - down)));
      }
      to(x, y) = {support, from(x, y).y};
    });
  }
};

/// The nearer and the farther of the surfaces about a pixel, each weighted by how like the pixel it looks. What is not
/// trusted counts as farthest.
struct SurfaceVote {
  struct Side {
    float weight;
    float trust;
    float inverse_distance, deviation;  ///< Weighted by the trust too.

    ORRERY_HD float mean_trust() const { return trust * quick_inverse(weight + 1e-20F); }
    ORRERY_HD float mean_inverse_distance() const { return inverse_distance * quick_inverse(trust + 1e-20F); }
    ORRERY_HD float mean_deviation() const { return deviation * quick_inverse(trust + 1e-20F); }
  };

  Side near, far;
  bool one_surface;

  ORRERY_HD float near_share() const { return near.weight * quick_inverse(near.weight + far.weight + 1e-20F); }

  ORRERY_HD Side winner() const {
    const float of_near = one_surface || near.weight > far.weight ? 1 : 0;
    const float of_far = one_surface || !(near.weight > far.weight) ? 1 : 0;
    return {of_near * near.weight + of_far * far.weight, of_near * near.trust + of_far * far.trust,
            of_near * near.inverse_distance + of_far * far.inverse_distance,
            of_near * near.deviation + of_far * far.deviation};
  }

  /// Among `kSide` by `kSide` pixels from (left, top), `step` apart. `weigh(column, row, likeness)` weighs each.
  template <int kSide, class Weigh>
  ORRERY_HD static SurfaceVote among(const DepthImage& depth, const ColourImage& colours, const Region& region,
                                     int left, int top, int step, Rgba colour, Weigh weigh) {
    constexpr float kLeastTrust = 0.2F;
    constexpr float kOneSurface = 0.08F;  // The share by which its inverse distances may differ.
    const auto value = [&](int x, int y) {
      const float own = depth.inverse_distance(x, y);
      return depth.trust(x, y) > kLeastTrust ? own : 0;
    };
    float low = 1e30F;
    float high = 0;
    ORRERY_UNROLL
    for (int i = 0; i < kSide * kSide; ++i) {
      const int x = left + step * (i % kSide);
      const int y = top + step * (i / kSide);
      const float own = value(x, y);
      low = lesser(low, region.holds(x, y) ? own : 1e30F);
      high = greater(high, region.holds(x, y) ? own : 0);
    }
    SurfaceVote vote{{}, {}, high - low <= kOneSurface * high};
    ORRERY_UNROLL
    for (int i = 0; i < kSide * kSide; ++i) {
      const int x = left + step * (i % kSide);
      const int y = top + step * (i / kSide);
      const float alike = weigh(i % kSide, i / kSide, likeness(colour, colours(x, y)));
      const float weight = region.holds(x, y) ? alike : 0;
      const auto add = [&](Side& side, float own) {
        const float trust = own * depth.trust(x, y);
        side = {side.weight + own, side.trust + trust, side.inverse_distance + trust * depth.inverse_distance(x, y),
                side.deviation + trust * depth.deviation(x, y)};
      };
      const float of_near = value(x, y) > 0.5F * (low + high) ? weight : 0;
      add(vote.near, of_near);
      add(vote.far, weight - of_near);
    }
    return vote;
  }
};

/// A team for each row. It removes specks, and moves the edges of the depth to those of the picture.
struct SnapToEdges {
  static constexpr int kThreads = 256;

  DepthViews views;  ///< This frame's depth is written.
  DepthImage fused;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team) const {
    constexpr int kSide = 5;
    constexpr int kStep = 2;
    constexpr float kAtEdge = 0.04F;   // The least relative deviation there: all votes come from one side of a slope.
    constexpr float kUnlike = 0.015F;  // The least weight. In a texture, a few far pixels are alike by chance.
    constexpr int kHalf = kStep * (kSide / 2);
    const Region region = views.region();
    const ColourImage colour = views.colour();
    const DepthImage to = views.depth();
    for_each_in(team, region, [&](int x, int y) {
      const SurfaceVote vote =
          SurfaceVote::among<kSide>(fused, colour, region, x - kHalf, y - kHalf, kStep, colour(x, y),
                                    [](int, int, float alike) { return alike + kUnlike; });
      const SurfaceVote::Side won = vote.winner();
      to.inverse_distance(x, y) = won.mean_inverse_distance();
      to.deviation(x, y) =
          greater(won.mean_deviation(), (vote.one_surface ? 0 : kAtEdge) * won.mean_inverse_distance());
      to.trust(x, y) = won.mean_trust();
    });
  }
};

}  // namespace orrery
