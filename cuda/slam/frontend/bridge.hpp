// Carries the tracks over a step that is too long for Lucas-Kanade, by matching the frame's features with the last's.
#pragma once

#include "slam/frontend/frontend_views.hpp"

namespace orrery {

/// One team. If many tracks were not found, it asks for those matches.
struct JudgeStep {
  static constexpr int kThreads = 512;

  FrontendViews views;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team) const {
    const auto counts = sum<Vec2>(team, kMaxTracks, [&](int i, Vec2& own) {
      const Track& track = views.tracks[i];
      if (track.id != 0 && track.misses == 0) own = own + Vec2{1, track.found ? 1.0F : 0.0F};
    });
    team.once([&] {
      const FeatureSet& last = views.memory->last_features;
      const bool broken = counts.y < views.options.min_followed_without_bridge * counts.x;
      views.memory->reference = {last.features.data(), last.descriptors.data(), broken ? last.count : 0};
    });
  }
};

/// One team. Keeps the matches whose neighbours moved as they did, which chance seldom brings about.
struct KeepCoherentMatches {
  static constexpr int kThreads = 1024;

  struct Scratch {
    std::array<FeatureStep, kMaxFeatures> steps;
    std::array<bool, kMaxFeatures> coherent;
  };

  FrontendViews views;
  const Matches* matches;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team, Scratch& s) const {
    constexpr float kNeighbourhood = 0.12F;  // Of the frame's diagonal.
    constexpr float kStrain = 0.3F;          // By which a step may differ from a neighbour's, over their distance.
    constexpr float kSlackPx = 3;
    constexpr int kLeastSupport = 3;
    FrontendMemory& memory = *views.memory;
    const int count = team.scan(
        memory.reference.count == 0 ? 0 : views.frame->count, [&](int i) { return (*matches)[i] >= 0 ? 1 : 0; },
        [&](int i, int row) {
          const Vec2 from = memory.last_features.features[(*matches)[i]].pixel;
          s.steps[row] = {from, views.frame->features[i].pixel - from};
        });
    const float reach2 = square(kNeighbourhood * diagonal(*views.camera));
    team.for_each(count, [&](int i) {
      int support = 0;
      for (int j = 0; j < count; ++j) {
        const float apart2 = squared_norm(s.steps[j].from - s.steps[i].from);
        const bool alike =
            squared_norm(s.steps[j].flow - s.steps[i].flow) < square(kSlackPx) + square(kStrain) * apart2;
        support += alike && apart2 < reach2 && apart2 > square(kSameSpot) ? 1 : 0;
      }
      s.coherent[i] = support >= kLeastSupport;
    });
    const int kept = team.scan(
        count, [&](int i) { return s.coherent[i] ? 1 : 0; }, [&](int i, int row) { memory.steps[row] = s.steps[i]; });
    team.once([&] { memory.step_count = kept; });
  }
};

/// An affine model of the flow about a pixel of the last frame.
struct LocalFlow {
  Vec2 flow;
  Mat2 d_pixel_d_last;
};

/// Fitted to the coherent matches, of which the nearest count most. There must be one.
template <class Team>
ORRERY_TEAM LocalFlow flow_about(Team& team, const FrontendMemory& memory, Vec2 pixel, float diagonal_px) {
  constexpr float kNear = 0.04F;      // Of the diagonal. Matches within it count about alike.
  constexpr float kStiffness = 0.5F;  // Against a strain that only a cluster of matches suggests.
  const float unit = kNear * diagonal_px;
  const auto sums = sum<Sums<12>>(team, memory.step_count, [&](int i, Sums<12>& own) {
    const Vec2 d = (1 / unit) * (memory.steps[i].from - pixel);
    const Vec2 f = (1 / unit) * memory.steps[i].flow;
    const float weight = square(quick_inverse(1 + squared_norm(d)));
    const std::array terms{1.0F,      d.x,       d.y,       f.x,       f.y,       d.x * d.x,
                           d.x * d.y, d.y * d.y, f.x * d.x, f.x * d.y, f.y * d.x, f.y * d.y};
    for (int k = 0; k < 12; ++k) own[k] += weight * terms[k];
  });
  const auto mean = [&](int k) { return (1 / sums[0]) * Vec2{sums[k], sums[k + 1]}; };
  const Vec2 d = mean(1);
  const Vec2 f = mean(3);
  const Mat2 spread{mean(5) - d.x * d + Vec2{kStiffness, 0}, mean(6) - d.y * d + Vec2{0, kStiffness}};
  const Mat2 strain = Mat2{mean(8) - f.x * d, mean(10) - f.y * d} * inverse(spread);
  return {unit * (f - strain * d), {strain.x + Vec2{1, 0}, strain.y + Vec2{0, 1}}};
}

}  // namespace orrery
