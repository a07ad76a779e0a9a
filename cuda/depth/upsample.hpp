// Enlarges the depth to the frame's size, with the frame's own edges.
#pragma once

#include "depth/edge_filters.hpp"
#include "interop/pixel_sink.hpp"
#include "layout.h"
#include "optim/least_squares.hpp"

namespace orrery {

/// A team for each row of the grid. The texels are as `layout::RealDepth` describes.
struct UpsampleDepth {
  static constexpr int kThreads = 1024;

  enum class Place : std::uint8_t {
    kSmooth,
    kLowEdge,  ///< Both its sides are at the ground or beyond, so its exact place shows in no drawing.
    kEdge,
  };

  struct Scratch {
    std::array<Place, DepthGrid::kLongestSide> places;
  };

  DepthViews views;
  DepthImage shown;
  ColourImage frame;
  bool soft;  ///< For drawing: at an edge, the near surface may hide a part of a pixel.
  PixelSink sink;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team, Scratch& s) const {
    const Region region = views.region();
    const int row = region.top + team.index();
    if (row >= region.bottom) return;
    for_each_in(team, region, [&](int x, int y) { s.places[x] = place_of(region, x, y); });
    const int factor = views.grid.factor;
    const float shrink = 1 / static_cast<float>(factor);
    const float scale = 1 / views.plan->nearest;
    const int top = factor * row;
    team.for_each(region.width(), lesser(factor, frame.height - top), [&](int i, int k) {
      const int column = region.left + i;
      const int first = factor * column;
      const int end = lesser(first + factor, frame.width);
      const int y = top + k;
      if (s.places[column] == Place::kEdge) {
        for (int x = first; x < end; ++x)
          sink.store(x, y, at_edge(views.grid.from_frame(to_vec2(x, y)), column, row, frame(x, y)));
        return;
      }
      const Image<float>& own = shown.inverse_distance;
      const Vec2 slope = (s.places[column] == Place::kSmooth ? 0.5F : 0.0F) *
                         Vec2{own(column + 1, row) - own(column - 1, row), own(column, row + 1) - own(column, row - 1)};
      const Rgba rest = pack_rest(scale * shown.deviation(column, row), DepthImage::opacity(shown.trust(column, row)));
      const float start =
          own(column, row) + dot(slope, views.grid.from_frame(to_vec2(first, y)) - to_vec2(column, row));
      for (int x = first; x < end; ++x)
        sink.store(x, y, rest | pack_level(scale * (start + static_cast<float>(x - first) * shrink * slope.x)));
    });
  }

  ORRERY_HD Place place_of(const Region& region, int x, int y) const {
    constexpr float kSmooth = 0.05F;
    const auto value = [&](int at_x, int at_y) {
      return DepthImage::opacity(shown.trust(at_x, at_y)) * shown.inverse_distance(at_x, at_y);
    };
    int rough = 0;
    float highest = 0;
    ORRERY_UNROLL
    for (int i = 0; i < 9; ++i) {
      const int other_x = x + i % 3 - 1;
      const int other_y = y + i / 3 - 1;
      rough += std::abs(value(other_x, other_y) - value(x, y)) > kSmooth * value(x, y) ? 1 : 0;
      highest = greater(highest, region.holds(other_x, other_y) ? value(other_x, other_y) : 0);
      rough += region.holds(other_x, other_y) ? 0 : 1;
    }
    if (rough == 0) return Place::kSmooth;
    return soft && highest <= between_nodes(views.grounds, to_vec2(x, y)).inverse_distance ? Place::kLowEdge
                                                                                           : Place::kEdge;
  }

  /// A joint bilateral upsampling (Kopf et al., 2007) that chooses a surface, where a mean would invent one.
  ORRERY_HD Rgba at_edge(Vec2 place, int column, int row, Rgba colour) const {
    const Vec2 corner = place - to_vec2(column - 1, row - 1);
    const SurfaceVote vote = SurfaceVote::among<3>(
        shown, views.colour(), views.region(), column - 1, row - 1, 1, colour, [&](int x, int y, float alike) {
          return (alike + 1e-3F) * robust_weight(squared_norm(to_vec2(x, y) - corner));
        });
    // The edge is soft, unless what is behind it may hide content too.
    const bool far_hides =
        DepthImage::opacity(vote.far.mean_trust()) > 0 &&
        vote.far.mean_inverse_distance() >
            greater(1.1F * between_nodes(views.grounds, place).inverse_distance, 0.25F * views.plan->nearest);
    const float coverage = !soft || vote.one_surface || far_hides ? 0 : ramp(vote.near_share(), 0.25F, 0.65F);
    const SurfaceVote::Side side = coverage > 0 ? vote.near : vote.winner();
    return pack_level(side.mean_inverse_distance() / views.plan->nearest) |
           pack_rest(side.mean_deviation() / views.plan->nearest,
                     (coverage > 0 ? coverage : 1) * DepthImage::opacity(side.mean_trust()));
  }

  // Both take shares of the plan's `nearest`.
  ORRERY_HD static Rgba pack_level(float share) {
    return share > 1.5F ? layout::kInFront : static_cast<int>(clamp(share, 0.0F, 1.0F) * (layout::kInFront - 1) + 0.5F);
  }

  ORRERY_HD static Rgba pack_rest(float doubt, float opacity) {
    const auto byte = [](float value) { return static_cast<int>(255 * clamp(value, 0.0F, 1.0F) + 0.5F); };
    return pack_rgba(0, 0, byte(doubt * (1 / layout::kMostDoubt)), byte(opacity));
  }
};

}  // namespace orrery
