// Finds the pixels that do not show what is known to be there: a target's picture, or the remembered background.
#pragma once

#include "depth/depth_views.hpp"
#include "optim/least_squares.hpp"

namespace orrery {

/// A target's picture in colour, with its halvings.
struct KnownPicture {
  static constexpr int kLevels = 6;

  std::array<ColourImage, kLevels> levels;
  Vec2 half_size;
};

/// How the camera shows an expected colour.
struct ColourMap {
  static constexpr int kTerms = 5;

  std::array<std::array<float, kTerms>, 3> rows;
  float miss;  ///< Typical, in levels. Zero if too little fits for it to be of use.

  ORRERY_HD static std::array<float, kTerms> terms(Rgba colour) {
    const Vec3 own = (1.0F / 128) * to_rgb(colour) - Vec3{1, 1, 1};
    return {own.x, own.y, own.z, 1, square((own.x + own.y + own.z) * (1.0F / 3))};
  }

  ORRERY_HD Vec3 operator()(Rgba colour) const {
    const std::array<float, kTerms> own = terms(colour);
    Vec3 shown = to_rgb(colour);
    for (int i = 0; i < kTerms; ++i) shown = shown + own[i] * Vec3{rows[0][i], rows[1][i], rows[2][i]};
    return shown;
  }
};

/// The pointers are to device memory.
struct ForegroundViews {
  // The alpha of an expected colour says where it is from: nowhere, the background, or a target by its index.
  static constexpr int kUnknown = 0, kBackground = 1, kFirstPicture = 2;
  static constexpr int kSources = kFirstPicture + kMaxTargets;
  // The alpha of the background: how often a pixel was carried on under something; or that it shows a target; or that
  // it has changed since the background before, and may show something that moves.
  static constexpr int kMostCarries = 50, kOfTarget = 254, kUnsettled = 255;

  const KnownPicture* pictures;
  std::array<ColourImage, 2> backgrounds;
  ColourImage expected;
  Image<float> picture_planes;  ///< The inverse distance, where a picture is expected.
  Image<float> smears;          ///< The levels by which more motion blur could change that.
  ColourMap* maps;              ///< For each source.
  Evidence covered;             ///< That something is in front of what is expected.

  ORRERY_HD int source(int x, int y) const { return channel(expected(x, y), 3); }
  ORRERY_HD bool is_covered(int x, int y) const { return covered(x, y).x > covered(x, y).y + 0.02F; }
  ORRERY_HD bool shows_picture(int x, int y) const {
    return source(x, y) >= kFirstPicture && covered(x, y).y > 4 * covered(x, y).x + 0.3F;
  }
};

ORRERY_HD Rgba with_alpha(Rgba colour, int alpha) { return (colour & 0xFFFFFF) | pack_rgba(0, 0, 0, alpha); }

/// The background, as this frame would show it at a pixel.
struct Remembered {
  Rgba colour;   ///< Between its pixels,
  Rgba nearest;  ///< and of one of them, with its alpha.

  /// `inverse_distance` is zero if it is not known.
  ORRERY_HD static Remembered at(const DepthViews& views, const ForegroundViews& foreground, int x, int y,
                                 float inverse_distance) {
    const DepthPlan& plan = *views.plan;
    const ColourImage& background = foreground.backgrounds[plan.background_parity];
    const Vec2 pixel = to_vec2(x, y);
    if (inverse_distance == 0) inverse_distance = between_nodes(views.grounds, pixel).inverse_distance;
    Vec2 there = between_nodes(views.curves[DepthViews::kBackgroundCurves], pixel)
                     .at(lesser(inverse_distance / plan.nearest, 1.0F));
    Rgba colour = sample(background, there);
    // A target that is moved before a fixed camera takes the world along, and leaves the background where it was.
    const Rgba seen = views.colour()(x, y);
    if (plan.target_may_move && colour_distance<3>(seen, background(x, y)) < colour_distance<3>(seen, colour)) {
      there = pixel;
      colour = background(x, y);
    }
    if (!background.contains(there, 0)) return {0, with_alpha(0, ForegroundViews::kUnsettled)};
    return {colour, background.clamped(round_to_int(there.x), round_to_int(there.y))};
  }

  ORRERY_HD int state() const { return channel(nearest, 3); }
};

/// A team for each row.
struct ExpectColours {
  static constexpr int kThreads = 256;

  struct Expected {
    Rgba colour;
    float inverse_distance, smear;
  };

  DepthViews views;
  DepthImage recalled;
  ForegroundViews foreground;

  template <class Team>
  ORRERY_TEAM void operator()(Team& team) const {
    const DepthPlan& plan = *views.plan;
    for_each_in(team, views.region(), [&](int x, int y) {
      Expected expected{};
      for (int i = 0; i < plan.ground_count && plan.picture_count > 0; ++i) {
        if (plan.grounds[i].picture >= 0) draw_picture(plan.grounds[i], to_vec2(x, y), expected);
      }
      if (plan.compares_background && expected.inverse_distance == 0) expected.colour = remember(x, y);
      foreground.expected(x, y) = expected.colour;
      foreground.picture_planes(x, y) = expected.inverse_distance;
      foreground.smears(x, y) = expected.smear;
    });
  }

  ORRERY_HD Rgba remember(int x, int y) const {
    const Remembered old = Remembered::at(views, foreground, x, y, recalled.trusted(x, y));
    // A target that is seen is no longer there.
    const bool stale = old.state() == ForegroundViews::kOfTarget && views.plan->picture_count > 0;
    return stale || old.state() == ForegroundViews::kUnsettled ? 0
                                                               : with_alpha(old.colour, ForegroundViews::kBackground);
  }

  /// If it is the nearest so far. It is blurred as the frame is.
  ORRERY_HD void draw_picture(const Ground& ground, Vec2 pixel, Expected& expected) const {
    constexpr int kTaps = 6;
    constexpr float kLongestExposure = 0.033F;
    constexpr float kRim = 1.5F;  // Pixels at its edge, which may show what is around it.
    const KnownPicture& picture = foreground.pictures[ground.picture];
    const float shrink = 1 / static_cast<float>(views.grid.factor);
    const Vec2 instant =
        pixel - (shrink * views.plan->now.camera.lens.delay_of(views.grid.to_frame(pixel))) * ground.velocity;
    const Mat3 turn = inverse(ground.camera_from_target.rotation);
    const Vec3 eye = -1.0F * (turn * ground.camera_from_target.translation);
    const auto hit = [&](Vec3 ray) {
      const Vec3 along = turn * ray;
      return Vec2{eye.x, eye.y} - (eye.z / along.z) * Vec2{along.x, along.y};
    };
    const Vec3 ray = between_nodes(views.rays, instant);
    const float inverse_distance = ground.inverse_distance(normalized(ray)) / ground.unit;
    const Vec2 centre = hit(ray);
    const Vec2 inside = picture.half_size - Vec2{std::abs(centre.x), std::abs(centre.y)};
    if (!(inverse_distance > expected.inverse_distance && inside.x > 0 && inside.y > 0)) return;
    expected = {0, inverse_distance, 0};
    const Vec2 across = hit(between_nodes(views.rays, instant + Vec2{1, 0})) - centre;
    const Vec2 down = hit(between_nodes(views.rays, instant + Vec2{0, 1})) - centre;
    const Vec2 streak = shrink * (ground.streak.x * across + ground.streak.y * down);
    const auto rim = [&](float Vec2::*axis) {
      return kRim * (std::abs(across.*axis) + std::abs(down.*axis)) + 0.5F * std::abs(streak.*axis);
    };
    if (!(inside.x > rim(&Vec2::x) && inside.y > rim(&Vec2::y))) return;

    const float footprint = greater(std::sqrt(std::abs(determinant(Mat2{across, down}))), norm(streak) / kTaps);
    int level = 0;
    while (level + 1 < KnownPicture::kLevels &&
           footprint * static_cast<float>(picture.levels[level + 1].width) > 2 * picture.half_size.x)
      ++level;
    const ColourImage& image = picture.levels[level];
    const auto colour_at = [&](Vec2 offset) {
      const Vec2 point = centre + offset + picture.half_size;
      return to_rgb(sample(image, Vec2{point.x * static_cast<float>(image.width) / (2 * picture.half_size.x) - 0.5F,
                                       point.y * static_cast<float>(image.height) / (2 * picture.half_size.y) - 0.5F}));
    };
    Vec3 mean{};
    for (int i = 0; i < kTaps; ++i) {
      const Vec2 within = 0.33F * static_cast<float>(i % 3 - 1) * across + (i % 2 == 0 ? -0.25F : 0.25F) * down;
      mean = mean + (1.0F / kTaps) * colour_at(within + ((static_cast<float>(i) + 0.5F) / kTaps - 0.5F) * streak);
    }
    const Vector3<int> levels = cast<int>(mean);
    expected.colour = pack_rgba(levels.x, levels.y, levels.z, ForegroundViews::kFirstPicture + ground.picture);
    // The exposure is known only roughly.
    const Vec2 longest = (kLongestExposure * shrink) * ground.velocity;
    for (int i = 0; i < 4 && squared_norm(longest) > 4; ++i) {
      const Vec2 offset = (static_cast<float>(i) - 1.5F) / 3 * longest;
      expected.smear = greater(expected.smear, norm(colour_at(offset.x * across + offset.y * down) - mean));
    }
  }
};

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
  static constexpr int kThreads = 256;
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
  Evidence covered;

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
