// Hands the frame's measurements to the host, for the final solution.
#pragma once

#include "slam/frontend/frontend_views.hpp"

namespace orrery {

/// One team. Whether a track agrees with the live pose has no say.
struct RecordTracks {
  static constexpr int kThreads = 512;

  FrontendViews views;
  FoundTracks* found;  ///< In pinned memory.

  template <class Team>
  ORRERY_TEAM void operator()(Team& team) const {
    const int count = team.scan(
        kMaxTracks, [&](int i) { return views.tracks[i].found ? 1 : 0; },
        [&](int i, int row) {
          found->points[row] = {views.patches[i].track, views.tracks[i].pixel, views.tracks[i].spread_px};
        });
    const int born = team.scan(
        kMaxTracks, [&](int i) { return views.tracks[i].found && views.tracks[i].corner >= 0 ? 1 : 0; },
        [&](int i, int row) {
          const LandmarkPatch& patch = views.patches[i];
          found->looks[row] = {patch.descriptor, patch.track, patch.colour};
        });
    team.once([&] {
      found->count = count;
      found->born = born;
    });
  }
};

}  // namespace orrery
