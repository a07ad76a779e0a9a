// Draws what a frame would show if nothing covered its targets or its background.
#pragma once

#include "depth/foreground_views.hpp"

namespace orrery {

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

}  // namespace orrery
