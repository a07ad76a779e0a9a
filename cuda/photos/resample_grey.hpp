#pragma once

#include "panorama/shrink.hpp"

namespace orrery {

/// A picture at another size, down to a third of its own.
struct ResampleGrey {
  static constexpr int kThreads = 256;

  GreyImage picture;
  Shrinking shrinking;
  float lift;  ///< The gain on the darkest levels. White stays white.
  GreyImage grey;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team) const {
    const float reach = 0.3F * greater(shrinking.factor.x - 1, 0.0F);
    for_each_pixel(team, grey.width, grey.height, [&](int x, int y) {
      const Vec2 centre = shrinking.to_frame(to_vec2(x, y));
      const auto at = [&](float across, float down) { return sample(picture, centre + Vec2{across, down}); };
      const float level = reach > 0.2F
                              ? 0.25F * (at(-reach, -reach) + at(reach, -reach) + at(-reach, reach) + at(reach, reach))
                              : at(0, 0);
      grey(x, y) = static_cast<std::uint8_t>(round_to_int(level * lift / (1 + level * (lift - 1) / 255)));
    });
  }
};

}  // namespace orrery
