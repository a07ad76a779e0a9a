// Carries depth from frame to frame, and joins it with what each frame measures.
#pragma once

#include "depth/epipolar_check.hpp"
#include "depth/foreground_views.hpp"
#include "depth/semi_global.hpp"

namespace orrery {

/// A team for each row. It finds the last frame's surface along each ray.
struct RecallDepth {
  static constexpr int kThreads = 256;

  DepthViews views;
  DepthImage recalled;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team) const {
    for_each_in(team, views.region(), [&](int x, int y) {
      recalled.inverse_distance(x, y) = recalled.deviation(x, y) = recalled.trust(x, y) = 0;
      if (views.plan->follows) recall(x, y);
    });
  }

  ORRERY_HD void recall(int x, int y) const {
    const DepthPlan& plan = *views.plan;
    const DepthImage& last = views.last_depth();
    const Vec2 pixel = to_vec2(x, y);
    const EpipolarCurve curve = between_nodes(views.curves[DepthViews::kLastCurves], pixel);
    const float towards = dot(between_nodes(views.rays, pixel), (plan.now.camera.centre() - plan.last.camera.centre()) *
                                                                    plan.now.camera.world_from_camera.rotation);
    const auto last_pixel = [&](Vec2 place) {
      const Region& region = plan.last.region;
      return round_to_int(clamp(place.y, static_cast<float>(region.top), static_cast<float>(region.bottom - 1))) *
                 last.trust.width +
             round_to_int(clamp(place.x, static_cast<float>(region.left), static_cast<float>(region.right - 1)));
    };
    const float scale = 1 / plan.nearest;
    const auto seen_at = [&](float share) { return last.inverse_distance.pixels[last_pixel(curve.at(share))]; };
    // The ray may meet two of its surfaces, of which the nearer counts.
    const float first = seen_at(0.75F);
    const float second = seen_at(0.25F);
    for (const float guess : {greater(first, second), lesser(first, second)}) {
      const Vec2 there = curve.at(scale * guess);
      const int index = last_pixel(there);
      const float before = last.inverse_distance.pixels[index];
      if (squared_norm(curve.at(scale * before) - there) > square(0.4F)) continue;
      if (!views.colour().contains(there, 0) || !plan.last.region.holds(round_to_int(there.x), round_to_int(there.y)))
        return;
      const auto unlike =
          static_cast<float>(colour_distance<3>(views.colour()(x, y), sample(views.last_colour(), there)));
      recalled.inverse_distance(x, y) = before / greater(1 - towards * before, 0.5F);
      recalled.deviation(x, y) = last.deviation.pixels[index];
      recalled.trust(x, y) = last.trust.pixels[index] * ramp(unlike, 110, 50);
      return;
    }
  }
};

/// One team.
struct SowSeeds {
  static constexpr int kThreads = 1024;

  DepthViews views;
  const DepthSeeds* seeds;
  Image<int> planes;  ///< For each cell: that of its nearest landmark, or zero.

  template <class Team>
  ORRERY_TEAM void operator()(Team& team) const {
    team.for_each(static_cast<int>(planes.size()), [&](int i) { planes.pixels[i] = 0; });
    team.for_each(seeds->count, [&](int i) {
      const Vec2 pixel = views.grid.from_frame(seeds->all[i].pixel);
      if (!views.colour().contains(pixel, 0.1F)) return;
      atomic_max(planes(round_to_int(pixel.x) / DepthGrid::kCell, round_to_int(pixel.y) / DepthGrid::kCell),
                 Planes::nearest(seeds->all[i].inverse_distance / views.plan->nearest));
    });
  }
};

/// A team for each row.
struct ExpectPlanes {
  static constexpr int kThreads = 256;

  // Read.
  DepthViews views;
  DepthImage recalled;
  Image<int> seeded;
  ForegroundViews foreground;
  // Written.
  Image<PlanePrior> priors;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team) const {
    constexpr float kAboutContent = 2;  // Radii.
    const float scale = 1 / views.plan->nearest;
    for_each_in(team, views.region(), [&](int x, int y) {
      int plane = Planes::nearest(scale * recalled.inverse_distance(x, y));
      int pull = recalled.trust(x, y) > 1 ? 1 : 0;
      if (const int seed = seeded(x / DepthGrid::kCell, y / DepthGrid::kCell); seed > 0) {
        plane = seed;
        pull = 2;
      }
      if (foreground.shows_picture(x, y)) {
        plane = Planes::nearest(scale * foreground.picture_planes(x, y));
        pull = PlanePrior::kMostPull;
      }
      const GroundNode node = between_nodes(views.grounds, to_vec2(x, y));
      const int ground =
          node.aside < kAboutContent ? Planes::nearest(scale * node.inverse_distance) + 1 : Planes::kCount;
      priors(x, y) = {static_cast<std::uint8_t>(plane), static_cast<std::uint8_t>(pull),
                      static_cast<std::uint8_t>(ground), 0};
    });
  }
};

/// A team for each row.
struct FuseDepth {
  static constexpr int kThreads = 256;

  // Read.
  DepthViews views;
  DepthImage measured, recalled;
  EvidenceImage matched;
  MotionImages motions;
  ForegroundViews foreground;
  // Written.
  DepthImage fused;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team) const {
    constexpr float kFading = 0.88F;    // Of the trust, in each frame.
    constexpr float kAlone = 0.55F;     // What one frame earns, unless it is the first to look there.
    constexpr float kMostTrust = 2.5F;  // Frames repeat their errors, so many unsure ones earn only a share of it.
    const Region last = views.plan->follows ? views.plan->last.region : Region{};
    const bool swept = views.plan->view_count() > 0;
    const Image<CellMotion> motion = motions[views.plan->parity];
    for_each_in(team, views.region(), [&](int x, int y) {
      const Vec2 evidence = matched(x, y);
      const float own = measured.inverse_distance(x, y);
      const float deviation = measured.deviation(x, y);
      const float sure =
          ramp(evidence.x - 0.7F * evidence.y, 0.03F, 0.25F) * ramp(deviation / (own + 1e-12F), 0.5F, 0.25F);
      const float trust = (last.holds(x, y) ? kAlone : 1) * sure;
      const float before = recalled.inverse_distance(x, y);
      const float kept = kFading * recalled.trust(x, y) * (1 - 0.5F * ramp(evidence.y - evidence.x, 0.2F, 0.6F));
      const bool agrees =
          std::abs(own - before) < 0.06F * own + lesser(deviation + recalled.deviation(x, y), 0.1F * own);
      // The share of this frame's measurement.
      const float share = agrees ? 2 * trust / (2 * trust + kept + 1e-6F) : (kMostTrust * sure >= kept ? 1.0F : 0.0F);
      fused.inverse_distance(x, y) = before + share * (own - before);
      fused.deviation(x, y) = recalled.deviation(x, y) + share * (deviation - recalled.deviation(x, y));
      fused.trust(x, y) =
          agrees ? lesser(kept + trust, greater(kept, kMostTrust * sure)) : (share > 0 ? trust : kept - trust);
      if (swept) fused.trust(x, y) *= motion(x / DepthGrid::kCell, y / DepthGrid::kCell).stillness();
      if (fused.inverse_distance(x, y) > views.plan->nearest) fused.trust(x, y) = 0;
      if (!foreground.shows_picture(x, y) || foreground.picture_planes(x, y) > views.plan->nearest) return;
      fused.inverse_distance(x, y) = foreground.picture_planes(x, y);
      fused.deviation(x, y) = 0;
      fused.trust(x, y) = 1;
    });
  }
};

}  // namespace orrery
