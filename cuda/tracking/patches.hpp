// Measures where patches of a target really are, near where a pose puts them.
#pragma once

#include "pose/refine_pose.hpp"
#include "tracking/target_model.hpp"

namespace orrery {

struct PatchMeasurement {
  bool tried;         ///< It lay inside the frame.
  float correlation;  ///< Zero if it was not found.
  Vec2 pixel;
  float scale;  ///< Of the pyramid's level that it was found in.
};

using PatchMeasurements = std::array<PatchMeasurement, kMaxAnchors>;

/// One team for each anchor of each seed pose. It draws the patch as the pose would show it, searches for it by
/// normalised correlation, and aligns it to a fraction of a pixel, whatever the gain and offset of its brightness.
struct AlignPatches {
  static constexpr int kThreads = 128;
  static constexpr int kSide = 16;
  static constexpr int kArea = kSide * kSide;
  static constexpr int kDrawnSide = kSide + 2;  // With a border for the gradient.
  static constexpr int kCoarseRadius = 5;
  static constexpr int kFineRadius = 2;
  static constexpr int kWindowSide = 32;
  static constexpr int kWindowMargin = (kWindowSide - kSide) / 2;
  /// The coarse search looks at the level in which the target is at least this many pixels across.
  static constexpr float kCoarseTargetSize = 80;
  static constexpr float kMinCorrelation = 0.7F;

  struct Scratch {
    std::array<float, std::size_t{kDrawnSide} * kDrawnSide> drawn;
    std::array<float, kArea> patch, gradient_x, gradient_y;  // The patch has a mean of zero.
    std::array<std::int16_t, kArea> rounded;
    std::array<std::uint8_t, std::size_t{kWindowSide} * kWindowSide> window;
  };

  Pyramid frame;
  const Camera* camera;
  const TargetModel* targets;
  const PoseFit* seeds;
  int seeds_per_target;
  bool coarse;
  PatchMeasurements* measurements;  ///< For each seed.

  template <class Team>
  ORRERY_TEAM void operator()(Team& team, Scratch& s) const {
    const int seed = team.index() / kMaxAnchors;
    const int anchor = team.index() % kMaxAnchors;
    const TargetModel& target = targets[seed / seeds_per_target];
    PatchMeasurement measurement{};
    if (seeds[seed].found && anchor < target.anchor_count)
      measurement = measure(team, s, target, seeds[seed].camera_from_world, target.anchors[anchor]);
    team.once([&] { measurements[seed][anchor] = measurement; });
  }

  template <class Team>
  ORRERY_TEAM PatchMeasurement measure(Team& team, Scratch& s, const TargetModel& target,
                                       const Rigid& camera_from_target, Vec2 anchor) const {
    const Vec3 point = camera_from_target * target.point_in_target(anchor);
    const std::optional<Vec2> pixel = project(*camera, point);
    if (!pixel) return {};
    const PixelGradients d = d_pixel_d_point(*camera, point);
    const Vec3 dx = target.metres_per_pixel * (d.x * camera_from_target.rotation);
    const Vec3 dy = target.metres_per_pixel * (d.y * camera_from_target.rotation);
    const Mat2 d_pixel_d_picture{{dx.x, dx.y}, {dy.x, dy.y}};
    if (!(determinant(d_pixel_d_picture) > 0)) return {};  // Seen from behind.

    const GreyImage& picture = target.pyramid.levels[0];
    const float zoom = std::sqrt(determinant(d_pixel_d_picture));
    const float size = zoom * std::sqrt(static_cast<float>(picture.size()));
    const int level = frame.level_for(greater(zoom, coarse ? size / kCoarseTargetSize : 0.0F));
    const float scale = Pyramid::scale(level);
    const Mat2 d_picture_d_level = inverse(Mat2{(1 / scale) * d_pixel_d_picture.x, (1 / scale) * d_pixel_d_picture.y});
    const float reach = 0.5F * kSide * greater(norm(d_picture_d_level.x), norm(d_picture_d_level.y));
    const Vec2 expected = rescale_pixel(*pixel, 1 / scale);
    if (!picture.contains(anchor, reach) || !frame.levels[level].contains(expected, 0.5F * kSide + 1)) return {};

    // The patch is drawn on the frame's own grid, so that a right seed needs no interpolation of the frame.
    const int left = floor_to_int(expected.x) - kSide / 2 + 1;
    const int top = floor_to_int(expected.y) - kSide / 2 + 1;
    const int picture_level = level_for_area(target.pyramid, d_picture_d_level);
    team.for_each(kDrawnSide, kDrawnSide, [&](int x, int y) {
      const Vec2 centre = anchor + d_picture_d_level * (to_vec2(left + x - 1, top + y - 1) - expected);
      s.drawn[y * kDrawnSide + x] = sample_area(target.pyramid, picture_level, centre, d_picture_d_level);
    });
    const GreyImage image = frame.levels[level];
    team.for_each(kWindowSide, kWindowSide, [&](int x, int y) {
      s.window[y * kWindowSide + x] = image.clamped(left - kWindowMargin + x, top - kWindowMargin + y);
    });
    centre_patch(team, s);
    Vec2 shift = search(team, s, coarse ? kCoarseRadius : kFineRadius);
    const float correlation = align(team, s, shift);
    return {true, correlation >= kMinCorrelation ? correlation : 0.0F, *pixel + scale * shift, scale};
  }

  template <class Team>
  ORRERY_TEAM static void centre_patch(Team& team, Scratch& s) {
    const auto drawn_at = [&](int i) { return &s.drawn[(i / kSide + 1) * kDrawnSide + i % kSide + 1]; };
    const float mean = sum<float>(team, kArea, [&](int i, float& total) { total += *drawn_at(i); }) / kArea;
    team.for_each(kArea, [&](int i) {
      const float* drawn = drawn_at(i);
      s.patch[i] = drawn[0] - mean;
      s.rounded[i] = static_cast<std::int16_t>(round_to_int(16 * s.patch[i]));
      s.gradient_x[i] = 0.5F * (drawn[1] - drawn[-1]);
      s.gradient_y[i] = 0.5F * (drawn[kDrawnSide] - drawn[-kDrawnSide]);
    });
  }

  /// The whole-pixel shift with the best correlation.
  template <class Team>
  ORRERY_TEAM static Vec2 search(Team& team, const Scratch& s, int radius) {
    const int side = 2 * radius + 1;
    const int best = cheapest(team, side * side, [&](int place) {
      const std::uint8_t* corner =
          &s.window[(kWindowMargin - radius + place / side) * kWindowSide + kWindowMargin - radius + place % side];
      int product = 0;
      int total = 0;
      int total2 = 0;
      for (int y = 0; y < kSide; ++y) {
        for (int x = 0; x < kSide; ++x) {
          const std::int16_t value = corner[y * kWindowSide + x];
          product += value * s.rounded[y * kSide + x];
          total += value;
          total2 += value * value;
        }
      }
      const float spread = static_cast<float>(total2) - square(static_cast<float>(total)) / kArea;
      return (1 << 30) - round_to_int(64 * static_cast<float>(product) / std::sqrt(spread + kArea));
    });
    return to_vec2(best % side - radius, best / side - radius);
  }

  /// Lucas-Kanade with the patch's gradients, less their parts along the patch and along a constant, which a change of
  /// brightness could mimic. Improves `shift`, and returns the correlation there, or zero if the patch cannot be
  /// placed.
  template <class Team>
  ORRERY_TEAM static float align(Team& team, Scratch& s, Vec2& shift) {
    constexpr int kMaxSteps = 5;
    constexpr float kMinDetail = 1.0F * kArea;  // Squared gradient in the weakest direction.
    const auto m = sum<Sums<8>>(team, kArea, [&](int i, Sums<8>& total) {
      const float p = s.patch[i];
      const float x = s.gradient_x[i];
      const float y = s.gradient_y[i];
      total = total + Sums<8>{{p * p, x, y, x * p, y * p, x * x, x * y, y * y}};
    });
    const float energy = m[0];
    const Vec2 mean = (1.0F / kArea) * Vec2{m[1], m[2]};
    const Vec2 along = (1 / energy) * Vec2{m[3], m[4]};
    const float xy = m[6] - m[1] * mean.y - m[3] * along.y;
    const Mat2 hessian{{m[5] - m[1] * mean.x - m[3] * along.x, xy}, {xy, m[7] - m[2] * mean.y - m[4] * along.y}};
    if (!(least_eigenvalue(hessian.x.x, xy, hessian.y.y) > kMinDetail)) return 0;

    const Vec2 start = shift;
    float correlation = 0;
    for (int step = 0; step < kMaxSteps; ++step) {
      const Footing f = Footing::at(shift + to_vec2(kWindowMargin, kWindowMargin), kWindowSide, kWindowSide);
      const std::uint8_t* corner = &s.window[f.y0 * kWindowSide + f.x0];
      const auto t = sum<Sums<5>>(team, kArea, [&](int i, Sums<5>& total) {
        const std::uint8_t* p = &corner[i / kSide * kWindowSide + i % kSide];
        const float v = bilinear(p[0], p[1], p[kWindowSide], p[kWindowSide + 1], f.fraction) - 128;
        total = total + Sums<5>{{v, v * v, v * s.patch[i], v * s.gradient_x[i], v * s.gradient_y[i]}};
      });
      correlation = t[2] / std::sqrt(energy * (t[1] - t[0] * t[0] / kArea + 1));
      if (!(correlation > 0.5F * kMinCorrelation)) return 0;
      const Vec2 change = (energy / t[2]) * (inverse(hessian) * (Vec2{t[3], t[4]} - t[0] * mean - t[2] * along));
      shift = shift - change;
      if (!(norm(shift - start) < 1.5F)) return 0;
      if (norm(change) < 0.02F) break;
    }
    return correlation;
  }
};

/// Fills `table` with each anchor's best measurement among the seeds, and returns how many anchors were looked for.
template <class Team>
ORRERY_TEAM int gather_patches(Team& team, const TargetModel& target, const Camera& camera,
                               const PatchMeasurements* measurements, int seeds, const MatchTable& table) {
  constexpr float kNoise = 0.5F;  // A patch is placed better than a corner is.
  const auto best = [&](int anchor) {
    PatchMeasurement chosen = measurements[0][anchor];
    for (int i = 1; i < seeds; ++i) {
      if (!chosen.tried || measurements[i][anchor].correlation > chosen.correlation) chosen = measurements[i][anchor];
    }
    return chosen;
  };
  const int count = team.scan(
      target.anchor_count, [&](int anchor) { return best(anchor).correlation > 0 ? 1 : 0; },
      [&](int anchor, int row) {
        const PatchMeasurement found = best(anchor);
        table.set(row, target.point_in_target(target.anchors[anchor]), found.pixel, kNoise * found.scale, camera);
      });
  team.once([&] { *table.count = count; });
  return sum<int>(team, target.anchor_count, [&](int anchor, int& total) { total += best(anchor).tried ? 1 : 0; });
}

}  // namespace orrery
