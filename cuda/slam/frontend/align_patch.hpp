// Finds a small piece of one image in another.
#pragma once

#include "features/pyramid.hpp"
#include "slam/frontend/frontend_options.hpp"
#include "slam/frontend/track.hpp"

namespace orrery {

/// Rows are a power of two long, and sums run down the columns first, so that the CPU's loops vectorise.
struct alignas(32) PatchScratch {
  static constexpr int kRow = LandmarkPatch::kSide;
  using Plane = std::array<float, std::size_t{kRow} * (kRow + 1)>;

  Plane known, slope_x, slope_y, seen, down;
  std::array<std::uint32_t, std::size_t{kRow} * kRow> quads;  ///< Where four pixels are, and then their levels.
  std::array<std::array<float, kRow>, 7> columns;
};

/// Leaves the sum of `terms(x, y)` down each column in the scratch.
template <int kWidth, int kHeight, int kTerms, class Team, class Terms>
ORRERY_TEAM void sum_columns(Team& team, PatchScratch& s, Terms terms) {
  team.for_each(kWidth, [&](int x) {
    Sums<kTerms> column{};
    for (int y = 0; y < kHeight; ++y) column = column + Sums<kTerms>{terms(x, y)};
    for (int k = 0; k < kTerms; ++k) s.columns[k][x] = column[k];
  });
}

template <int kSide, int kTerms, class Team, class Terms>
ORRERY_TEAM Sums<kTerms> sum_square(Team& team, PatchScratch& s, Terms terms) {
  sum_columns<kSide, kSide, kTerms>(team, s, terms);
  return sum<Sums<kTerms>>(team, kSide, [&](int x, Sums<kTerms>& total) {
    for (int k = 0; k < kTerms; ++k) total[k] += s.columns[k][x];
  });
}

/// `kSide` squared samples, a pixel apart.
template <int kSide, class Team>
ORRERY_TEAM void sample_square(Team& team, const GreyImage image, Vec2 top_left, PatchScratch::Plane& samples) {
  constexpr int kRow = PatchScratch::kRow;
  const int left = floor_to_int(top_left.x);
  const int top = floor_to_int(top_left.y);
  constexpr int kWidth = kSide <= 8 ? 8 : kRow;
  if (left < 0 || top < 0 || left + kWidth >= image.width || top + kSide >= image.height)
    return team.for_each(kSide, kSide,
                         [&](int x, int y) { samples[y * kRow + x] = sample(image, top_left + to_vec2(x, y)); });
  const Vec2 fraction = top_left - to_vec2(left, top);
  team.for_each(kWidth, kSide, [&](int x, int y) {
    const std::uint8_t* g = &image(left, top + y);
    samples[y * kRow + x] = bilinear(g[x], g[x + 1], g[x + image.width], g[x + image.width + 1], fraction);
  });
}

/// Lucas and Kanade's steps on one level, for the window that was at `from` in `before`, starting at `to`.
template <class Team>
ORRERY_TEAM Vec2 shift_window(Team& team, PatchScratch& s, const Pyramid& before, const Pyramid& now, int level,
                              Vec2 from, Vec2 to) {
  constexpr int kRow = PatchScratch::kRow;
  constexpr int kWindow = 8;
  constexpr int kSteps = 5;
  constexpr float kDamping = 100;  // Grey levels per pixel, squared. A blank window stays where it is.
  constexpr float kHalf = 0.5F * (kWindow - 1);
  const float shrink = 1 / Pyramid::scale(level);
  sample_square<kWindow + 2>(team, before.levels[level], rescale_pixel(from, shrink) - Vec2{kHalf + 1, kHalf + 1},
                             s.known);
  team.for_each(kWindow, kWindow, [&](int x, int y) {
    const int i = (y + 1) * kRow + x + 1;
    s.slope_x[y * kRow + x] = 0.5F * (s.known[i + 1] - s.known[i - 1]);
    s.slope_y[y * kRow + x] = 0.5F * (s.known[i + kRow] - s.known[i - kRow]);
  });
  // The unknowns are the shift and an offset of the brightness.
  NormalEquations<3> equations{sum_square<kWindow, 6>(team, s, [&](int x, int y) {
    const Vec2 slope{s.slope_x[y * kRow + x], s.slope_y[y * kRow + x]};
    return std::array{slope.x * slope.x, slope.y * slope.x, slope.y * slope.y, slope.x, slope.y, 1.0F};
  })};
  for (int k = 0; k < 2; ++k) equations.lower[NormalEquations<3>::at(k, k)] += kDamping;
  const Factorisation<3> factors(equations);

  Vec2 p = rescale_pixel(to, shrink);
  for (int step = 0; step < kSteps; ++step) {
    sample_square<kWindow>(team, now.levels[level], p - Vec2{kHalf, kHalf}, s.seen);
    const std::array<float, 3> move = factors.solve(sum_square<kWindow, 3>(team, s, [&](int x, int y) {
      const float miss = s.known[(y + 1) * kRow + x + 1] - s.seen[y * kRow + x];
      return std::array{miss * s.slope_x[y * kRow + x], miss * s.slope_y[y * kRow + x], miss};
    }));
    p = p + Vec2{clamp(move[0], -2.0F, 2.0F), clamp(move[1], -2.0F, 2.0F)};
    if (square(move[0]) + square(move[1]) < square(0.3F)) break;
  }
  return rescale_pixel(p, Pyramid::scale(level));
}

/// Where four pixels of that size meet, so that a patch there needs no resampling.
ORRERY_HD Vec2 patch_centre_near(Vec2 pixel, float size) {
  const Vec2 near = rescale_pixel(pixel, 1 / size);
  return rescale_pixel({std::floor(near.x) + 0.5F, std::floor(near.y) + 0.5F}, size);
}

/// From its pixels, it sets what else `align_patch` needs.
template <class Team>
ORRERY_TEAM void prepare_patch(Team& team, LandmarkPatch& patch) {
  const int total = sum<int>(team, LandmarkPatch::kPixels, [&](int i, int& own) {
    own += patch.grey[(i / LandmarkPatch::kInner + 1) * LandmarkPatch::kSide + i % LandmarkPatch::kInner + 1];
  });
  team.once([&] { patch.mean = static_cast<float>(total) / LandmarkPatch::kPixels; });
  using Equations = NormalEquations<LandmarkPatch::kParameters>;
  const auto equations =
      sum<Equations>(team, LandmarkPatch::kPixels, [&](int i, Equations& own) { own.add(patch.basis(i), 0, 1); });
  team.once([&] { patch.equations = equations; });
}

/// About such a centre.
template <class Team>
ORRERY_TEAM void cut_patch(Team& team, const Pyramid& pyramid, int level, Vec2 pixel, LandmarkPatch& patch) {
  const Vec2 centre = rescale_pixel(pixel, 1 / Pyramid::scale(level));
  copy_window(team, pyramid.levels[level], floor_to_int(centre.x) + 1 - LandmarkPatch::kSide / 2,
              floor_to_int(centre.y) + 1 - LandmarkPatch::kSide / 2, LandmarkPatch::kSide, LandmarkPatch::kSide,
              patch.grey.data());
  prepare_patch(team, patch);
}

struct PatchMatch {
  bool found;
  Vec2 pixel;
  Mat2 d_pixel_d_patch;
  Spread noise_px;
};

/// Whose pixels are nearest in size to the patch's.
ORRERY_HD int level_for_patch(const Pyramid& pyramid, const Mat2& d_pixel_d_patch) {
  return pyramid.level_for(1.3F * std::sqrt(std::abs(determinant(d_pixel_d_patch))));
}

/// Whether the patch is inside the image, and neither much larger than its pixels, nor smaller, nor very thin.
ORRERY_HD bool patch_fits(const GreyImage& image, Vec2 centre, const Mat2& warp) {
  const float area = determinant(warp);
  if (!(area > 0.3F && area < 4 && squared_norm(warp.x) + squared_norm(warp.y) < 3 * area)) return false;
  const Vec2 room = image.distance_inside(centre);
  const auto reach = [](Vec2 row) {
    return 0.5F * (LandmarkPatch::kInner - 1) * (std::abs(row.x) + std::abs(row.y)) + 0.6F;
  };
  return room.x > reach(warp.x) && room.y > reach(warp.y);
}

ORRERY_HD std::uint32_t two_bytes(const std::uint8_t* first) { return first[0] | std::uint32_t{first[1]} << 8; }

/// The products of what the image shows under the warp with each of the look's basis, and then with itself.
template <class Team>
ORRERY_TEAM Sums<LandmarkPatch::kParameters + 1> correlate_patch(Team& team, PatchScratch& s, float mean,
                                                                 const GreyImage image, Vec2 centre, const Mat2& warp) {
  constexpr int kRow = PatchScratch::kRow;
  const Vec2 corner = centre + warp * LandmarkPatch::offset(0, 0);
  // In three loops, of which the CPU vectorises all but the loads.
  constexpr int kPlaces = LandmarkPatch::kInner * kRow;
  team.for_each(kPlaces, [&](int i) {
    const Vec2 p = corner + warp * to_vec2(lesser(i % kRow, LandmarkPatch::kInner - 1), i / kRow);
    const int left = static_cast<int>(p.x);
    const int top = static_cast<int>(p.y);
    s.quads[i] = top * image.width + left;
    s.seen[i] = p.x - static_cast<float>(left);
    s.down[i] = p.y - static_cast<float>(top);
  });
  team.for_each(LandmarkPatch::kInner, LandmarkPatch::kInner, [&](int x, int y) {
    const std::uint8_t* g = image.pixels + s.quads[y * kRow + x];
    s.quads[y * kRow + x] = two_bytes(g) | two_bytes(g + image.width) << 16;
  });
  team.for_each(kPlaces, [&](int i) {
    const auto grey = [&](int k) { return static_cast<float>(channel(s.quads[i], k)); };
    s.seen[i] = bilinear(grey(0), grey(1), grey(2), grey(3), {s.seen[i], s.down[i]}) - mean;
  });
  sum_columns<kRow, LandmarkPatch::kInner, 7>(team, s, [&](int x, int y) {
    const int i = y * kRow + x;
    const float seen = s.seen[i];
    const float down = LandmarkPatch::offset(0, y).y;
    const Vec2 slope = seen * Vec2{s.slope_x[i], s.slope_y[i]};
    return std::array{slope.x, slope.y, slope.x * down, slope.y * down, s.known[i] * seen, seen, seen * seen};
  });
  using Totals = Sums<LandmarkPatch::kParameters + 1>;
  return sum<Totals>(team, LandmarkPatch::kInner, [&](int x, Totals& own) {
    const auto c = [&](int k) { return s.columns[k][x]; };
    const float across = LandmarkPatch::offset(x, 0).x;
    own = own + Totals{{c(0), c(1), across * c(0), c(2), across * c(1), c(3), c(4), c(5), c(6)}};
  });
}

/// Inverse compositional alignment (Baker and Matthews, 2004) of an affine warp, with gain and offset. The shape is
/// held softly to the expected one.
template <class Team>
ORRERY_TEAM PatchMatch align_patch(Team& team, PatchScratch& s, const LandmarkPatch& patch, const Pyramid& pyramid,
                                   Vec2 pixel, const Mat2& expected, const FrontendOptions& options) {
  constexpr int kRow = PatchScratch::kRow;
  constexpr int kSteps = 8;
  constexpr int kGain = 6;
  constexpr float kStiffness = 2e5F;    // The weight that holds the shape, in grey levels squared.
  constexpr float kLeastNoise = 0.05F;  // Pixels of the patch: what interpolation alone leaves.
  using Equations = NormalEquations<LandmarkPatch::kParameters>;
  const int level = level_for_patch(pyramid, expected);
  const float shrink = 1 / Pyramid::scale(level);
  Equations equations = patch.equations;
  for (int k = 2; k < kGain; ++k) equations.lower[Equations::at(k, k)] += kStiffness;
  const Factorisation<LandmarkPatch::kParameters> factors(equations);
  const float contrast = equations.lower[Equations::at(kGain, kGain)];
  const Mat2 patch_from_pixel = inverse(expected);
  team.for_each(LandmarkPatch::kInner * kRow, [&](int i) {  // The last two columns are never used.
    const std::uint8_t* g = patch.grey.data();
    const int at = i + kRow + 1;
    s.slope_x[i] = 0.5F * static_cast<float>(g[at + 1] - g[at - 1]);
    s.slope_y[i] = 0.5F * static_cast<float>(g[at + kRow] - g[at - kRow]);
    s.known[i] = static_cast<float>(g[at]) - patch.mean;
  });

  PatchMatch match{false, pixel, expected};
  float gain = 1;
  for (int step = 0; step < kSteps; ++step) {
    const Mat2 warp{shrink * match.d_pixel_d_patch.x, shrink * match.d_pixel_d_patch.y};
    const Vec2 centre = rescale_pixel(match.pixel, shrink);
    if (!patch_fits(pyramid.levels[level], centre, warp)) return {};
    auto right = correlate_patch(team, s, patch.mean, pyramid.levels[level], centre, warp);
    const float variance = right[LandmarkPatch::kParameters] - square(right[kGain + 1]) / LandmarkPatch::kPixels;
    const float explained = square(right[kGain]) / contrast;
    const Mat2 bent = patch_from_pixel * match.d_pixel_d_patch;
    const std::array<float, 4> strain{bent.x.x - 1, bent.x.y, bent.y.x, bent.y.y - 1};
    for (int k = 0; k < 4; ++k) right[2 + k] += kStiffness * gain * strain[k];
    const std::array<float, LandmarkPatch::kParameters> x = factors.solve(right);
    gain = greater(x[kGain], 0.5F * std::sqrt(variance / contrast));
    if (!(gain > 0.1F)) return {};

    match.d_pixel_d_patch =
        match.d_pixel_d_patch * inverse(Mat2{{1 + x[2] / gain, x[3] / gain}, {x[4] / gain, 1 + x[5] / gain}});
    const Vec2 move{x[0] / gain, x[1] / gain};
    match.pixel = match.pixel - match.d_pixel_d_patch * move;
    if (!(norm(patch_from_pixel * (match.pixel - pixel)) < options.max_patch_shift)) return {};
    if (squared_norm(move) > square(step < kSteps - 1 ? 0.04F : 0.15F)) continue;

    // Neighbouring pixels share their errors, so four count as one.
    const float error2 = 4 * greater(variance - explained, 0.0F) / (LandmarkPatch::kPixels * square(gain));
    const auto across = factors.inverse_column(0);
    const Mat2 in_patch{{error2 * across[0] + square(kLeastNoise), error2 * across[1]},
                        {error2 * across[1], error2 * factors.inverse_column(1)[1] + square(kLeastNoise)}};
    const Mat2& d = match.d_pixel_d_patch;
    match.noise_px = Spread::of(d * in_patch * Mat2{{d.x.x, d.y.x}, {d.x.y, d.y.y}});
    match.found = right[kGain] > 0 && explained > options.min_explained * variance;
    break;
  }
  return match;
}

}  // namespace orrery
