// Chooses the stored views that a frame is matched against.
#pragma once

#include "depth/depth_plan.hpp"
#include "math/sim3.hpp"

namespace orrery {

/// A stored view, as the frame's camera has it.
struct ViewOffer {
  PosedCamera camera;
  Vec3 parallax;  ///< In the grid's pixels.
  float log_px;   ///< The logarithm of its length.
  float unlike;   ///< What its turn and its zoom add to a miss of that logarithm. Large if it is of no use.

  ORRERY_HD static ViewOffer of(const std::optional<ViewPose>& stored, const ViewPose& frame, Vec3 point_in_camera,
                                const DepthGrid& grid) {
    constexpr float kUseless = 1e6F;
    if (!stored) return {{}, {}, 0, kUseless};
    const PosedCamera& now = frame.camera;
    const PosedCamera view = stored->against(frame);
    const Vec3 parallax =
        (now.lens.camera.fx / static_cast<float>(grid.factor)) * now.parallax_to(view, point_in_camera);
    const float turn = angle_between(now.world_from_camera.rotation, view.world_from_camera.rotation);
    const float zoom = std::abs(std::log(view.lens.camera.fx / now.lens.camera.fx));
    return {view, parallax, std::log(norm(parallax) + 1e-3F),
            square(turn * now.lens.camera.fx * 2.5F / diagonal(now.lens.camera)) + zoom};
  }
};

using ViewOffers = std::array<ViewOffer, kStoredViews>;

/// Near views find the right plane, and far ones make it exact. So each side gets one of each parallax, if it can.
ORRERY_HD void choose_views(const ViewOffers& offers, DepthPlan& plan) {
  constexpr std::array<float, kViewsPerSide> kWantedLogPx{2.7F, 3.4F, 1.7F};  // 15, 30 and 5.5 pixels.
  constexpr float kMostMiss = 1.1F;
  unsigned taken = 0;
  int count = 0;
  Vec3 first{};
  for (int side = 0; side < 2; ++side) {
    const int start = count;
    for (const float wanted : kWantedLogPx) {
      int best = -1;
      float least = kMostMiss;
      for (int i = 0; i < kStoredViews; ++i) {
        const float miss = std::abs(offers[i].log_px - wanted) + offers[i].unlike;
        if (miss >= least || (taken >> i & 1U) != 0 || (dot(offers[i].parallax, first) < 0) != (side == 1)) continue;
        best = i;
        least = miss;
      }
      if (best < 0) continue;
      if (count == 0) first = offers[best].parallax;
      taken |= 1U << best;
      plan.slots[count++] = best;
    }
    plan.side_counts[side] = count - start;
  }
  // One view alone matches too much by chance: to be the better side, or to be trusted at all.
  if (plan.side_counts[0] == 1 || plan.side_counts[1] == 1) plan.side_counts = {count > 1 ? count : 0, 0};
  for (int i = 1; i < plan.side_counts[0]; ++i) {
    if (offers[plan.slots[i]].log_px >= offers[plan.slots[0]].log_px) continue;
    const int nearer = plan.slots[i];
    plan.slots[i] = plan.slots[0];
    plan.slots[0] = nearer;
  }
  for (int i = 0; i < count; ++i) plan.views[i] = offers[plan.slots[i]].camera;
}

}  // namespace orrery
