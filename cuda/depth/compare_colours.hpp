// Compares a frame with what was expected of it, and allows for the light.
#pragma once

#include "depth/foreground_views.hpp"
#include "optim/least_squares.hpp"

namespace orrery {

/// How the brightness about a pixel varies, in the frame and as expected.
struct WindowMoments {
  float seen, expected;  ///< Deviations, in levels.
  float correlation;

  /// Of `kSide` by `kSide` pixels, `step` apart. Only those of the middle one's source count.
  template <int kSide>
  ORRERY_HD static WindowMoments about(const ColourImage& colour, const ColourImage& expected, const Region& region,
                                       int x, int y, int step) {
    constexpr float kNoise2 = 4;
    Sums<6> sums{};
    ORRERY_UNROLL
    for (int i = 0; i < kSide * kSide; ++i) {
      const int other_x = x + step * (i % kSide - kSide / 2);
      const int other_y = y + step * (i / kSide - kSide / 2);
      const bool same = channel(expected(other_x, other_y) ^ expected(x, y), 3) == 0;
      const float counts = (same ? 1.0F : 0.0F) * (region.holds(other_x, other_y) ? 1.0F : 0.0F);
      const float a = counts * static_cast<float>(luma(colour(other_x, other_y)));
      const float b = counts * static_cast<float>(luma(expected(other_x, other_y)));
      sums = sums + Sums<6>{{counts, a, b, a * a, b * b, a * b}};
    }
    const float share = quick_inverse(sums[0]);
    const auto central = [&](int product, int first, int second) {
      return share * (sums[product] - share * sums[first] * sums[second]);
    };
    const float seen = std::sqrt(greater(central(3, 1, 1), 0.0F) + kNoise2);
    const float known = std::sqrt(greater(central(4, 2, 2), 0.0F) + kNoise2);
    return {seen, known, central(5, 1, 2) * quick_inverse(seen * known)};
  }
};

/// A team for each source. It allows for the print, the light, the exposure and the white balance. Only pixels whose
/// texture is as expected count, so that a hand of one colour cannot win.
struct FitColourMaps {
  static constexpr int kThreads = 512;
  static constexpr int kSamples = 2048;

  struct Scratch {
    std::array<Rgba, kSamples> seen, expected;
    std::array<float, kSamples> weights;  ///< Negative for another source.
  };

  struct Equations {
    static constexpr bool kOnlyFloats = true;

    std::array<NormalEquations<ColourMap::kTerms>, 3> channels;

    friend ORRERY_HD Equations operator+(const Equations& a, const Equations& b) {
      return {{a.channels[0] + b.channels[0], a.channels[1] + b.channels[1], a.channels[2] + b.channels[2]}};
    }
  };

  DepthViews views;
  ForegroundViews foreground;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team, Scratch& s) const {
    constexpr int kRounds = 3;
    constexpr float kLeastTextured = 6;  // Samples.
    const int source = team.index();
    ColourMap map{};
    if (is_expected(source)) {
      team.for_each(kSamples, [&](int i) { draw_sample(source, i, s); });
      const auto miss = [&](int i) { return norm(to_rgb(s.seen[i]) - map(s.expected[i])); };
      for (int round = 0; round < kRounds; ++round) {
        map = solve(sum<Equations>(team, kSamples, [&](int i, Equations& total) {
          if (s.weights[i] < 0) return;
          const float weight = round == 0 ? s.weights[i] : (s.weights[i] + 0.1F) * robust_weight(square(miss(i) / 20));
          const Vec3 change = to_rgb(s.seen[i]) - to_rgb(s.expected[i]);
          total.channels[0].add(ColourMap::terms(s.expected[i]), change.x, weight);
          total.channels[1].add(ColourMap::terms(s.expected[i]), change.y, weight);
          total.channels[2].add(ColourMap::terms(s.expected[i]), change.z, weight);
        }));
      }
      const auto totals = sum<Sums<4>>(team, kSamples, [&](int i, Sums<4>& total) {
        if (s.weights[i] < 0) return;
        const float fits = greater(s.weights[i], robust_weight(square(miss(i) / 10)));
        total = total + Sums<4>{{1, s.weights[i], fits, fits * lesser(miss(i), 40.0F)}};
      });
      // A background that is mostly changed has been lost, as when the camera is knocked.
      const bool serves =
          source == ForegroundViews::kBackground ? totals[2] > 0.35F * totals[0] : totals[1] > kLeastTextured;
      map.miss = serves ? totals[3] / totals[2] + 1e-3F : 0;
    }
    team.once([&] { foreground.maps[source] = map; });
  }

  ORRERY_HD bool is_expected(int source) const {
    bool found = source == ForegroundViews::kBackground && views.plan->compares_background;
    for (int i = 0; i < views.plan->ground_count && source >= ForegroundViews::kFirstPicture; ++i)
      found = found || views.plan->grounds[i].picture == source - ForegroundViews::kFirstPicture;
    return found;
  }

  /// They are spread evenly, by the R2 sequence.
  ORRERY_HD void draw_sample(int source, int i, Scratch& s) const {
    const Region& region = views.region();
    const auto along = [&](unsigned step, int length) { return static_cast<int>((step * i & 0xFFFFU) * length >> 16); };
    const int x = region.left + along(49471, region.width());
    const int y = region.top + along(37345, region.height());
    s.weights[i] = -1;
    if (foreground.source(x, y) != source) return;
    s.seen[i] = views.colour()(x, y);
    s.expected[i] = foreground.expected(x, y);
    s.weights[i] =
        ramp(WindowMoments::about<3>(views.colour(), foreground.expected, region, x, y, 2).correlation, 0.75F, 0.9F);
  }

  ORRERY_HD static ColourMap solve(Equations equations) {
    constexpr float kRidge = 0.05F;  // Towards no change, for what the colours do not span.
    ColourMap map{};
    for (int i = 0; i < ColourMap::kTerms; ++i)
      equations.channels[0].lower[NormalEquations<ColourMap::kTerms>::at(i, i)] += kRidge;
    const Factorisation<ColourMap::kTerms> factors(equations.channels[0]);
    for (int i = 0; i < 3; ++i) map.rows[i] = factors.solve(equations.channels[i].right);
    return map;
  }
};

/// A team for each row.
struct MapColours {
  static constexpr int kThreads = 256;

  DepthViews views;
  ForegroundViews foreground;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team) const {
    for_each_in(team, views.region(), [&](int x, int y) {
      const int source = foreground.source(x, y);
      if (source == ForegroundViews::kUnknown) return;
      const ColourMap& map = foreground.maps[source];
      const Vec3 shown = map(foreground.expected(x, y));
      const auto level = [](float value) { return static_cast<int>(clamp(value + 0.5F, 0.0F, 255.0F)); };
      foreground.expected(x, y) = map.miss > 0 ? pack_rgba(level(shown.x), level(shown.y), level(shown.z), source) : 0;
    });
  }
};

/// A team for each row. A shadow scales a colour and a glare adds white to it, and both leave the texture. So a pixel
/// that differs is covered only if its hue has changed, or the texture about it is gone.
struct CompareColours {
  static constexpr int kThreads = 256;

  DepthViews views;
  ForegroundViews foreground;
  EvidenceImage covered;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team) const {
    const Region region = views.region();
    const ColourImage colour = views.colour();
    if (!views.plan->compares()) return for_each_in(team, region, [&](int x, int y) { covered(x, y) = {}; });
    for_each_in(team, region, [&](int x, int y) {
      const int source = foreground.source(x, y);
      const WindowMoments window = WindowMoments::about<5>(colour, foreground.expected, region, x, y, 1);
      const Vec2 own = weigh(to_rgb(colour(x, y)), to_rgb(foreground.expected(x, y)), window,
                             foreground.maps[source].miss, foreground.smears(x, y));
      covered(x, y) = (source == ForegroundViews::kUnknown ? 0.0F : 1.0F) * own;
    });
  }

  ORRERY_HD static Vec2 weigh(Vec3 seen, Vec3 expected, const WindowMoments& window, float usual_miss, float smear) {
    const float tolerance = 8 + usual_miss + greater(0.35F * window.expected, 0.5F * smear);
    const float differs = ramp(norm(seen - expected), tolerance, 2 * tolerance);

    const auto grey = [](Vec3 rgb) { return (rgb.x + rgb.y + rgb.z) * (1.0F / 3); };
    const auto chroma = [&](Vec3 rgb) { return rgb - Vec3{grey(rgb), grey(rgb), grey(rgb)}; };
    const float most_gain = greater(grey(seen), 20.0F) / greater(grey(expected), 20.0F) * 1.2F;
    const float gain =
        clamp(dot(chroma(seen), chroma(expected)) / (squared_norm(chroma(expected)) + 1), 0.0F, most_gain);
    const float tint = 5 + 0.5F * usual_miss + 0.04F * grey(seen);
    const float other_hue = ramp(norm(chroma(seen) - gain * chroma(expected)), tint, 2 * tint);

    const float same_texture = ramp(window.correlation, 0.45F, 0.75F);
    const float burnt_out = ramp(lesser(lesser(seen.x, seen.y), seen.z), 215, 240);
    const float other_texture = greater(ramp(window.expected, 5, 12), 0.4F * ramp(window.seen, 5, 12));
    const float gone = other_texture * (1 - same_texture) * (1 - burnt_out);
    const float cause = greater(other_hue * (1 - 0.6F * same_texture), gone);
    const float light = (1 - other_hue) * greater(greater(same_texture, burnt_out), 0.1F);
    // Colours agree by chance. But a strong texture that is not there at all is covered.
    const float absent = ramp(window.expected - smear, 8, 16) * ramp(window.correlation, 0.4F, 0.1F) * (1 - burnt_out);
    return {differs * cause + (1 - differs) * 0.5F * absent, (1 - differs) * (1 - 0.8F * gone) + differs * light};
  }
};

}  // namespace orrery
